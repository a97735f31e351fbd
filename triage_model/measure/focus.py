"""Focus at the finest scale, which the model's small copy of a photo cannot show."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from PIL import Image

from triage_model.pictures import SOURCE_PIXELS, Floats

_LINE_COUNT = 160
_EDGE_REACH_PX = 4
# Steps smaller than this are mostly noise and shading.
_EDGE_LEVELS = 16
_CENTRE_SPREAD = 0.25
_BORDER_WEIGHT = 0.1
_AREA_PX = 1_300_000
_VIEW_SIDE = 8
# Edges differ from one view to the next, whatever the focus.
_SAME_VIEW_CORRELATIONS = (0.7, 0.9)
# Beyond this the model sees the blur for itself.
_MAX_SOFTNESS = 0.3


@dataclass(frozen=True)
class Focus:
    """Means over the edges of a picture, in levels of 255. The middle counts for most."""

    view: Floats
    """The picture, tiny, as a unit vector."""
    bend_levels: float
    """How abruptly edges turn from one pixel to the next."""
    step_levels: float
    """How high they are, over a reach that a slight blur leaves alone."""
    noise_levels: float
    """The bend where there is no edge."""


def measure_focus(picture: Image.Image) -> Focus | None:
    """None for a picture so small that the model sees all that there is."""
    width, height = picture.size
    if width * height < 2 * SOURCE_PIXELS or min(width, height) < _LINE_COUNT:
        return None
    # Lines are brought to one scale, so that photos of any size can be compared.
    scale = math.sqrt(_AREA_PX / (width * height))
    rows, columns = (
        picture.resize(size, Image.Resampling.NEAREST).convert("L")
        for size in ((width, _LINE_COUNT), (_LINE_COUNT, height))
    )
    across = rows.resize((round(scale * width), _LINE_COUNT), Image.Resampling.LANCZOS)
    down = columns.resize((_LINE_COUNT, round(scale * height)), Image.Resampling.LANCZOS)
    edges = [_along(np.asarray(across, np.float32)), _along(np.asarray(down, np.float32).T)]
    view = np.asarray(rows.resize((_VIEW_SIDE,) * 2, Image.Resampling.BOX), np.float32).ravel()
    view = (view - view.mean()) / (view.std() + 1e-3) / _VIEW_SIDE
    return Focus(view, *np.mean(edges, axis=0).tolist())


def softness(series: Sequence[Focus | None]) -> np.ndarray:
    """The log sharpness that each photo lacks, beside the sharpest photo of the same view."""
    lacks = np.zeros(len(series))
    if known := {row: focus for row, focus in enumerate(series) if focus}:
        usual_noise_levels = 2 * min(focus.noise_levels for focus in known.values()) + 1
        sharpness = np.array([_log_sharpness(one, usual_noise_levels) for one in known.values()])
        views = np.stack([focus.view for focus in known.values()]).astype(np.float64)
        is_same = np.interp(views @ views.T, _SAME_VIEW_CORRELATIONS, (0, 1))
        gaps = np.minimum(sharpness - sharpness[:, None], _MAX_SOFTNESS)
        lacks[list(known)] = (is_same * gaps).max(axis=1)
    return lacks


def _log_sharpness(focus: Focus, usual_noise_levels: float) -> float:
    # Noise bends lines too, and must not pass for sharpness.
    noise_energy = focus.noise_levels**2 * (focus.noise_levels > usual_noise_levels)
    bend_levels = math.sqrt(max(focus.bend_levels**2 - 3 * noise_energy, 0))
    return math.log((bend_levels + 0.01) / (focus.step_levels + 0.01))


def _along(lines: np.ndarray) -> tuple[float, float, float]:
    reach = _EDGE_REACH_PX
    steps = np.abs(lines[:, 2 * reach :] - lines[:, : -2 * reach])
    bends = np.abs(np.diff(lines, 2, axis=1))[:, reach - 1 : 1 - reach]
    down, across = (
        np.exp(-0.5 * (np.linspace(-0.5, 0.5, length, dtype=np.float32) / _CENTRE_SPREAD) ** 2)
        for length in steps.shape
    )
    weights = (down[:, None] * across + _BORDER_WEIGHT) * steps**2 / (steps**2 + _EDGE_LEVELS**2)
    total = float(weights.sum()) + 1
    stretches = bends[:, : bends.shape[1] // 64 * 64].reshape(-1, 64).mean(axis=1)
    return (
        float((weights * bends).sum()) / total,
        float((weights * steps).sum()) / total,
        float(np.quantile(stretches, 0.2)),
    )
