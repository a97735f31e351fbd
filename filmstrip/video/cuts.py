"""Find where shots begin, from a tiny copy of every frame."""

import itertools
from collections.abc import Callable, Iterator
from concurrent.futures import Executor

import numpy as np

from filmstrip.video.footage import Footage

_SAMPLED_SIZE = (96, 54)
_POOLING = 3
_COLOUR_BITS = 3
# A flash lasts no longer than this many frames, and the picture is then as it was.
_FLASH_FRAMES = 2
_CONTEXT_FRAMES = 5
_MIN_CHANGE = 0.1
_MIN_RATIO = 2.2
_BLACK_LEVEL = 10
_MIN_SHOT_S = 0.3
_PROGRESS_FRAMES = 120


def find_cuts(
    footage: Footage, frames: range, pool: Executor, on_progress: Callable[[float], None]
) -> list[int]:
    """The first frame of each shot after the first: after a hard cut, or a dip to black."""
    starts = footage.index.group_starts
    edges = [frames.start, *starts[(starts > frames.start) & (starts < frames.stop)], frames.stop]
    groups = [range(*pair) for pair in itertools.pairwise(map(int, edges))]
    thread_count = max(footage.thread_count // len(groups), 1)
    # A few groups at a time, so that their pictures never add up.
    tinies = (
        tiny
        for first in range(0, len(groups), 64)
        for group in pool.map(
            lambda g: _tiny_frames(footage, g, thread_count), groups[first : first + 64]
        )
        for tiny in group
    )
    changes = np.zeros((len(frames), _FLASH_FRAMES + 1))
    is_black = np.zeros(len(frames), bool)
    recent: list[tuple[np.ndarray, np.ndarray]] = []
    for row, tiny in enumerate(tinies):
        recent = [_describe(tiny), *recent[: _FLASH_FRAMES + 1]]
        for lag, earlier in enumerate(recent[1:]):
            changes[row, lag] = _change(recent[0], earlier)
        is_black[row] = tiny.mean() < _BLACK_LEVEL / 2 and tiny.max() < 3 * _BLACK_LEVEL
        if row % _PROGRESS_FRAMES == 0:
            on_progress(row / len(frames))
    min_frames = max(round(_MIN_SHOT_S * footage.facts.frame_rate), 1)
    return [frames.start + row for row in _choose(changes, is_black, min_frames)]


def _tiny_frames(footage: Footage, group: range, thread_count: int) -> list[np.ndarray]:
    """One for each frame. A frame that does not decode repeats its neighbour."""
    wanted_pts = footage.index.pts[group.start : group.stop]
    width, height = _SAMPLED_SIZE
    found = {}
    for decoded in footage.frames(wanted_pts.tolist(), thread_count):
        small = footage.display.tiny(decoded.frame, _SAMPLED_SIZE)
        found[decoded.pts] = np.asarray(small.reduce(_POOLING))
    latest = next(
        iter(found.values()), np.zeros((height // _POOLING, width // _POOLING, 3), np.uint8)
    )
    return [latest := found.get(pts, latest) for pts in wanted_pts.tolist()]


def _describe(tiny: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    bins = (tiny >> (8 - _COLOUR_BITS)).reshape(-1, 3) @ (1 << _COLOUR_BITS) ** np.arange(3)
    return tiny.astype(np.float32), np.bincount(bins, minlength=1 << 3 * _COLOUR_BITS) / len(bins)


def _change(first: tuple[np.ndarray, np.ndarray], second: tuple[np.ndarray, np.ndarray]) -> float:
    """Motion moves pixels and keeps colours, and a fade does the opposite. A cut changes both."""
    moved = np.abs(first[0] - second[0]).mean() / 128
    recoloured = np.abs(first[1] - second[1]).sum() / 2
    return float(np.sqrt(moved * recoloured))


def _choose(changes: np.ndarray, is_black: np.ndarray, min_frames: int) -> Iterator[int]:
    step, count = changes[:, 0], len(changes)
    cuts = set()
    for row in np.flatnonzero(step > _MIN_CHANGE).tolist():
        before, after = step[max(row - _CONTEXT_FRAMES, 0) : row], step[row + 1 :][:_CONTEXT_FRAMES]
        # The second largest, since a repeated frame is no calm and another cut no unrest.
        unrest = np.sort(np.concatenate([before, after, [0, 0]]))[-2]
        # Every pair of frames that straddles a cut differs. Around a flash, some are alike.
        straddling = [
            changes[row + ahead, lag]
            for lag in range(_FLASH_FRAMES + 1)
            for ahead in range(lag + 1)
            if lag < row + ahead < count
        ]
        if step[row] > _MIN_RATIO * unrest and min(straddling) > step[row] / 2:
            cuts.add(row)
    # Black belongs to the shot before it, or at the very start to the one after.
    lit = np.flatnonzero(~is_black)
    cuts = {row for row in cuts if not is_black[row] and row > lit[0]}
    cuts.update(lit[1:][np.diff(lit) > 1].tolist())
    latest = 0
    for row in sorted(cuts):
        if min(row - latest, count - row) >= min_frames:
            yield (latest := row)
