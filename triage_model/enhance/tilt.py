"""Find how far a camera was tilted, from horizons and verticals."""

import numpy as np
from PIL import Image

from triage_model.enhance.networks import run_network
from triage_model.enhance.scenery import CELL_PX, Scenery, see_scenery
from triage_model.pictures import Floats

STEP_DEGREES = 0.5
LEANS_DEGREES = np.arange(-20, 20.1, STEP_DEGREES)
"""Clockwise."""
CELL_COUNT = 16
"""Along each side of a grid that is stretched over the photo."""

# Under the first nobody sees a tilt, and over the second the slant was meant.
_LEVELLED_DEGREES = (1.25, 10)
_MIN_CERTAINTY = 0.5
# Before looking, this share is spread over all leans, and the rest is level to within a degree.
_TILTED_SHARE = 0.55
_LEVEL_SPREAD_DEGREES = 0.7
_CERTAINTY_REACH_STEPS = 2

_AREA_PX = 384 * 384
_MIN_EDGE_LEVELS = 1.2
_VOTE_REACH_STEPS = 8
_OFFSET_BIN_PX = 2
_LINE_LENGTHS_PX = (8, 25)
KIND_COUNT = 1 + len(_LINE_LENGTHS_PX)
"""Of evidence: any edge, and lines of over each length."""


def tilt_degrees(photo: Image.Image) -> float:
    """How far clockwise the photo leans. 0 if it is level, slanted on purpose, or gives no clue."""
    lines, scenery = line_evidence(photo)[None], scenery_on_grid(photo)
    [[log_likelihoods]] = run_network("tilt", lines=lines, **scenery._asdict())
    return decide_tilt(log_likelihoods)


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


def scenery_on_grid(photo: Image.Image) -> Scenery:
    side_px = CELL_COUNT * CELL_PX
    return see_scenery(np.asarray(photo.resize((side_px, side_px), Image.Resampling.BILINEAR)))


def line_evidence(photo: Image.Image) -> Floats:
    """How much straight line each cell of the photo has at each lean.

    It is shaped (upright or lying, kind of evidence, row, column, lean).
    """
    scale = (_AREA_PX / (photo.width * photo.height)) ** 0.5
    size = (max(round(photo.width * scale), 32), max(round(photo.height * scale), 32))
    grey = photo.convert("L").resize(size, Image.Resampling.BICUBIC)
    down, across = map(np.asarray, np.gradient(_blur(np.asarray(grey, np.float32), 2)))
    # The structure tensor gives an edge's direction far more exactly than one gradient does.
    spread, shear = _blur(across**2 - down**2, 3), _blur(2 * across * down, 3)
    upright = _vote(across, spread, shear)
    # Transposing turns horizontals into verticals that lean the other way.
    lying = _vote(down.T, -spread.T, shear.T).swapaxes(1, 2)[..., ::-1]
    return np.stack([upright, lying], dtype=np.float32)


def _vote(across: Floats, spread: Floats, shear: Floats) -> np.ndarray:
    """Each point of a near-vertical edge votes for the lines through it, at leans near its own."""
    (height, width), lean_count = across.shape, len(LEANS_DEGREES)
    y, x, own = _edge_points(across, spread, shear)
    steps = np.rint(own).astype(int)[:, None] + np.arange(-_VOTE_REACH_STEPS, _VOTE_REACH_STEPS + 1)
    weights = np.tanh(np.abs(across[y, x]) / 4)[:, None] * ((steps >= 0) & (steps < lean_count))
    misfits, steps = (steps.astype(np.float32) - own[:, None]) ** 2, steps.clip(0, lean_count - 1)
    kinds = [weights * np.exp(-misfits / 4) / 10]

    shifts = (y - height / 2)[:, None] * np.tan(np.radians(LEANS_DEGREES))[steps]
    offsets = (x[:, None] + shifts).clip(0, width - 1) / _OFFSET_BIN_PX
    bin_count, whole = width // _OFFSET_BIN_PX + 2, offsets.astype(int)
    bins, weights = steps * bin_count + whole, weights * np.exp(-misfits / 50)
    votes = ((bins, weights * (1 + whole - offsets)), (bins + 1, weights * (offsets - whole)))
    lines = np.add(*(np.bincount(at.ravel(), w.ravel(), lean_count * bin_count) for at, w in votes))
    peaks = _peaks(lines.reshape(lean_count, bin_count)).ravel()
    for length_px in _LINE_LENGTHS_PX:
        excess = np.maximum(peaks - length_px, 0) / (lines + 1e-6)
        kinds.append(np.add(*(w * excess[at] for at, w in votes)))

    cells = y * CELL_COUNT // height * CELL_COUNT + x * CELL_COUNT // width
    places = (cells[:, None] * lean_count + steps).ravel()
    totals = [np.bincount(places, kind.ravel(), CELL_COUNT**2 * lean_count) for kind in kinds]
    return np.reshape(totals, (KIND_COUNT, CELL_COUNT, CELL_COUNT, lean_count))


def _edge_points(across: Floats, spread: Floats, shear: Floats) -> list[np.ndarray]:
    """The row, the column and the lean in steps of each point on a near-vertical edge."""
    strength = np.abs(across)
    left, middle, right = strength[4:-4, 3:-5], strength[4:-4, 4:-4], strength[4:-4, 5:-3]
    is_ridge = (middle > left) & (middle >= right) & (middle > _MIN_EDGE_LEVELS)
    y, x = np.add(np.nonzero(is_ridge & (spread[4:-4, 4:-4] > 0)), 4)
    own = (np.degrees(np.arctan2(shear[y, x], spread[y, x]) / 2) - LEANS_DEGREES[0]) / STEP_DEGREES
    is_near = (own > -_VOTE_REACH_STEPS) & (own < len(LEANS_DEGREES) + _VOTE_REACH_STEPS)
    return [y[is_near], x[is_near], own[is_near].astype(np.float32)]


def _peaks(lines: np.ndarray) -> np.ndarray:
    """A long line also supports its neighbouring leans, though less. Those become 0."""
    lean_count, bin_count = lines.shape
    around = np.pad(lines, ((2, 2), (1, 1)))
    around = np.max([around[:, n : n + bin_count] for n in range(3)], axis=0)
    highest = np.max([around[n : n + lean_count] for n in range(5)], axis=0)
    return np.where(lines >= 0.9 * highest, lines, 0)


def _blur(values: Floats, count: int) -> Floats:
    for _ in range(2 * count):
        padded = np.concatenate([values[:1], values, values[-1:]])
        values = ((padded[:-2] + padded[2:]) / 4 + values / 2).T
    return values
