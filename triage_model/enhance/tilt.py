"""Find how far a camera was tilted, from horizons and verticals."""

import numpy as np
from PIL import Image

from triage_model.enhance.networks import run_network
from triage_model.pictures import Floats

STEP_DEGREES = 0.5
LEANS_DEGREES = np.arange(-20, 20.1, STEP_DEGREES)
"""Clockwise."""

# Under the first nobody sees a tilt, and over the second the slant was meant.
_LEVELLED_DEGREES = (1.25, 10)
_MIN_CERTAINTY = 0.42
# Before looking, this share is spread over all leans, and the rest is level to within a degree.
_TILTED_SHARE = 0.6
_LEVEL_SPREAD_DEGREES = 0.7
_CERTAINTY_REACH_STEPS = 2

_AREA_PX = 384 * 384
_MIN_EDGE_LEVELS = 1.2
_VOTE_REACH_STEPS = 8
_OFFSET_BIN_PX = 2
_LINE_LENGTHS_PX = (8, 20, 50)
# How much more a line at the picture's edge leans than one in its middle, as parallels converge.
_CONVERGENCE_STEPS = (2, 4, 7, 11, 16)


def tilt_degrees(photo: Image.Image) -> float:
    """How far clockwise the photo leans. 0 if it is level, slanted on purpose, or gives no clue."""
    return decide_tilt(run_network("tilt", lines=line_evidence(photo)[None])[0])


def decide_tilt(log_likelihoods: Floats) -> float:
    level = np.exp(-0.5 * (LEANS_DEGREES / _LEVEL_SPREAD_DEGREES) ** 2)
    prior = (1 - _TILTED_SHARE) * level / level.sum() + _TILTED_SHARE / len(level)
    chances = prior * np.exp(log_likelihoods - log_likelihoods.max())
    chances /= chances.sum()
    window = np.ones(2 * _CERTAINTY_REACH_STEPS + 1)
    certainties = np.convolve(chances, window, "same")
    best = certainties.argmax()
    degrees = np.convolve(chances * LEANS_DEGREES, window, "same")[best] / certainties[best]
    is_slip = _LEVELLED_DEGREES[0] <= abs(degrees) <= _LEVELLED_DEGREES[1]
    return round(float(degrees), 2) if is_slip and certainties[best] >= _MIN_CERTAINTY else 0.0


def line_evidence(photo: Image.Image) -> Floats:
    """For each lean, how much straight line has it, shaped (kind of evidence, lean).

    A mirrored photo gives the same rows reversed.
    """
    scale = (_AREA_PX / (photo.width * photo.height)) ** 0.5
    size = (max(round(photo.width * scale), 32), max(round(photo.height * scale), 32))
    grey = photo.convert("L").resize(size, Image.Resampling.BICUBIC)
    down, across = map(np.asarray, np.gradient(_blur(np.asarray(grey, np.float32), 2)))
    # The structure tensor gives an edge's direction far more exactly than one gradient does.
    spread, shear = _blur(across**2 - down**2, 3), _blur(2 * across * down, 3)
    upright = _summarise(*_vote(across, spread, shear))
    # Transposing turns horizontals into verticals that lean the other way.
    lying = _summarise(*_vote(down.T, -spread.T, shear.T))[:, ::-1]
    return np.asarray(np.log1p(np.concatenate([upright, lying]) / 10), np.float32)


def _vote(across: Floats, spread: Floats, shear: Floats) -> tuple[np.ndarray, np.ndarray]:
    """The length of near-vertical edge at each lean, and on each line by lean and offset."""
    height, width = across.shape
    strength = np.abs(across)
    left, middle, right = strength[4:-4, 3:-5], strength[4:-4, 4:-4], strength[4:-4, 5:-3]
    is_ridge = (middle > left) & (middle >= right) & (middle > _MIN_EDGE_LEVELS)
    y, x = np.add(np.nonzero(is_ridge & (spread[4:-4, 4:-4] > 0)), 4)
    own = (np.degrees(np.arctan2(shear[y, x], spread[y, x]) / 2) - LEANS_DEGREES[0]) / STEP_DEGREES
    steps = np.rint(own).astype(int)[:, None] + np.arange(-_VOTE_REACH_STEPS, _VOTE_REACH_STEPS + 1)
    point, column = np.nonzero((steps >= 0) & (steps < len(LEANS_DEGREES)))
    steps, x, y = steps[point, column], x[point], y[point]
    weights, misfits = np.tanh(strength[y, x] / 4), (steps - own[point]) ** 2
    edges = np.bincount(steps, weights * np.exp(-misfits / 4), len(LEANS_DEGREES))
    weights = weights * np.exp(-misfits / 50)
    offsets = (x + (y - height / 2) * np.tan(np.radians(LEANS_DEGREES))[steps]).clip(0, width - 1)
    bin_count = width // _OFFSET_BIN_PX + 2
    whole, part = np.divmod(offsets / _OFFSET_BIN_PX, 1)
    cells = steps * bin_count + whole.astype(int)
    lines = sum(
        np.bincount(cells + side, weights * share, len(LEANS_DEGREES) * bin_count)
        for side, share in enumerate((1 - part, part))
    )
    return edges, np.reshape(lines, (len(LEANS_DEGREES), bin_count))


def _summarise(edges: np.ndarray, lines: np.ndarray) -> np.ndarray:
    lean_count, bin_count = lines.shape
    # A long line also supports its neighbouring leans, though less.
    around = np.pad(lines, ((2, 2), (1, 1)))
    around = np.max([around[:, n : n + bin_count] for n in range(3)], axis=0)
    peaks = lines * (lines >= 0.9 * np.max([around[n : n + lean_count] for n in range(5)], axis=0))
    lengths = [np.maximum(peaks - length_px, 0) for length_px in _LINE_LENGTHS_PX]
    strips = np.stack([part.sum(axis=1) for part in np.array_split(lengths[0], 9, axis=1)])
    thirds = strips.reshape(3, 3, -1).sum(axis=1)
    converging = []
    for reach in (*_CONVERGENCE_STEPS, *np.negative(_CONVERGENCE_STEPS)):
        steps = np.arange(lean_count)
        moved = [
            np.interp(steps + shift, steps, strip, 0, 0)
            for strip, shift in zip(strips, np.linspace(-reach, reach, 9), strict=True)
        ]
        converging.append(np.sqrt(moved).sum(axis=0) ** 2 / 3)
    return np.stack(
        [
            edges / 10,
            lines.max(axis=1),
            *(length.sum(axis=1) for length in lengths),
            thirds[1],
            np.minimum(thirds[0], thirds[2]),
            np.sqrt(strips).sum(axis=0) ** 2 / 3,
            *np.reshape(converging, (2, -1, lean_count)).max(axis=1),
        ]
    )


def _blur(values: Floats, count: int) -> Floats:
    for _ in range(2 * count):
        padded = np.concatenate([values[:1], values, values[-1:]])
        values = ((padded[:-2] + padded[2:]) / 4 + values / 2).T
    return values
