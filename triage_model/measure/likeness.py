"""Whether two frames of one video show the same scene."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from PIL import Image

from triage_model.pictures import Floats, Pixels
from triage_model.runtime.judge import Assessment

_LEVEL_COUNT = 6
_LEVELS = np.arange(_LEVEL_COUNT, dtype=np.float32)
_SAMPLED_SIDE_PX, _LAYOUT_SIDE_PX = 48, 16
# Likeness at which frames may be of one scene, and at which they surely are.
_SAME_SUBSTANCE = (0.6, 0.92)
_SAME_LAYOUT = (0.33, 0.7)


@dataclass(frozen=True)
class Look:
    """Two unit vectors."""

    substance: Floats
    """What the picture shows, and its colours. It survives movement."""
    layout: Floats
    """Where it is light and dark. It survives blur and a wrong exposure."""

    @classmethod
    def of(cls, picture: Pixels, assessment: Assessment) -> Self:
        whole = Image.fromarray(picture)
        small = whole.resize((_SAMPLED_SIDE_PX,) * 2, Image.Resampling.NEAREST)
        levels = np.asarray(small, np.float32).reshape(-1, 3, 1) / 255 * (_LEVEL_COUNT - 1)
        # Shared between neighbouring bins, so that a slight change of light changes little.
        red, green, blue = np.maximum(1 - abs(levels - _LEVELS), 0).swapaxes(0, 1)
        counts = (red[:, :, None] * green[:, None]).reshape(len(red), -1).T @ blue
        parts = [np.sqrt(counts.ravel() / len(red))]
        if assessment.content is not None:
            parts.append(assessment.content)
        grey = whole.convert("L").resize((_LAYOUT_SIDE_PX,) * 2, Image.Resampling.BOX)
        # Steps, since most pictures share a light top or black bars.
        steps = np.concatenate([np.diff(np.asarray(grey, float), axis=a).ravel() for a in (0, 1)])
        return cls(unit_vector(np.concatenate(parts)), unit_vector(np.cbrt(steps)))


def same_scene(looks: Sequence[Look]) -> np.ndarray:
    """For each pair, from 0 for different scenes to 1 for the same."""
    substances = np.stack([look.substance for look in looks])
    layouts = np.stack([look.layout for look in looks])
    by_substance = np.interp(substances @ substances.T, _SAME_SUBSTANCE, (0, 1))
    by_layout = np.interp(layouts @ layouts.T, _SAME_LAYOUT, (0, 1))
    return np.asarray(np.maximum(by_substance, by_layout))


def unit_vector(vector: np.ndarray) -> Floats:
    return np.asarray(vector / (np.linalg.norm(vector) + 1e-6), np.float32)
