"""Focus at the finest scale, which the model's small copy of a photo cannot show."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from PIL import Image

from triage_model.pictures import SOURCE_PIXELS

_LINE_COUNT = 160
_EDGE_REACH_PX = 4
# Steps smaller than this are mostly noise and shading.
_EDGE_LEVELS = 16
_CENTRE_SPREAD = 0.25
_BORDER_WEIGHT = 0.1
# Log-odds lost for each unit of log sharpness, and at most.
_PENALTY_GAIN = 8
_MAX_PENALTY = 2.5
VISIBLE_PENALTY = 0.5


@dataclass(frozen=True)
class Focus:
    """Means over the edges of a picture, in levels of 255. The middle counts for most."""

    pixel_count: int
    bend_levels: float
    """How abruptly edges turn from one pixel to the next."""
    step_levels: float
    """How high they are, over a reach that a slight blur leaves alone."""
    noise_levels: float
    """The bend where there is no edge."""


def measure_focus(picture: Image.Image) -> Focus | None:
    """None for a picture so small that the model sees all that there is."""
    pixel_count = picture.width * picture.height
    if pixel_count < 2 * SOURCE_PIXELS or min(picture.size) < _LINE_COUNT:
        return None
    rows, columns = (
        np.asarray(picture.resize(size, Image.Resampling.NEAREST).convert("L"), np.float32)
        for size in ((picture.width, _LINE_COUNT), (_LINE_COUNT, picture.height))
    )
    return Focus(pixel_count, *np.mean([_along(rows), _along(columns.T)], axis=0).tolist())


def focus_penalties(series: Sequence[Focus | None]) -> list[float]:
    """What each photo loses, in log-odds, to the sharpest photo of its own size."""
    by_size: dict[int, dict[int, Focus]] = defaultdict(dict)
    for row, focus in enumerate(series):
        if focus:
            by_size[focus.pixel_count][row] = focus
    penalties = [0.0] * len(series)
    for alike in by_size.values():
        usual_noise_levels = 2 * min(focus.noise_levels for focus in alike.values()) + 1
        sharpness = {row: _log_sharpness(focus, usual_noise_levels) for row, focus in alike.items()}
        sharpest = max(sharpness.values())
        for row, value in sharpness.items():
            penalties[row] = min(_PENALTY_GAIN * (sharpest - value), _MAX_PENALTY)
    return penalties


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
