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
_SAME_LAYOUT, _SAME_GRAPHIC = (0.33, 0.7), (0.8, 0.92)
# A camera's picture is never so flat unless it is burnt out or black, which is damage.
_GRAPHIC_SHARE, _GRAPHIC_DAMAGE = 0.6, 0.4


@dataclass(frozen=True)
class Look:
    substance: Floats
    """A unit vector of what the picture shows, and its colours. It survives movement."""
    layout: Floats
    """A unit vector of where it is light and dark. It survives blur and a wrong exposure."""
    is_graphic: bool = False
    """Mostly one flat colour, as a slide or a screen is. All of those share their substance."""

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
        # Black does not count, since it may be the bars beside an upright video.
        flat_share = np.mean((levels[1:] == levels[:-1]).all(axis=1) & levels[1:].any(axis=1))
        is_graphic = bool(flat_share >= _GRAPHIC_SHARE and assessment.damage <= _GRAPHIC_DAMAGE)
        return cls(unit_vector(np.concatenate(parts)), unit_vector(np.cbrt(steps)), is_graphic)


def same_scene(looks: Sequence[Look]) -> np.ndarray:
    """For each pair, from 0 for different scenes to 1 for the same."""
    substances = np.stack([look.substance for look in looks])
    layouts = np.stack([look.layout for look in looks])
    by_substance = np.interp(substances @ substances.T, _SAME_SUBSTANCE, (0, 1))
    by_layout, as_graphics = (
        np.interp(layouts @ layouts.T, bounds, (0, 1)) for bounds in (_SAME_LAYOUT, _SAME_GRAPHIC)
    )
    is_graphic = np.array([look.is_graphic for look in looks])
    return np.where(is_graphic & is_graphic[:, None], as_graphics, np.fmax(by_substance, by_layout))


def unit_vector(vector: np.ndarray) -> Floats:
    return np.asarray(vector / (np.linalg.norm(vector) + 1e-6), np.float32)
