"""Find the shots, from a tiny copy of every frame."""

import itertools
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor

import numpy as np
from PIL import Image

from filmstrip.video import transitions
from filmstrip.video.footage import Footage
from filmstrip.video.transitions import Tinies
from filmstrip.video.windows import Shot

type Tiny = tuple[np.ndarray, np.ndarray]

_SAMPLED_SIZE = (128, 72)
_COLOUR_POOLING, _LUMA_POOLING = 4, 2
_USUAL_RATE = 30
_BLOCK_FRAMES = 512
# Each start can cost a lead-in. A longer run is not held in memory, but decoded as it is needed.
_MIN_RUN_FRAMES, _MAX_HELD_RUN_FRAMES = 150, 2000
_BLACK_LEVEL = 10
_MIN_SHOT_S = 0.3


def find_cuts(
    footage: Footage, frames: range, pool: Executor, on_progress: Callable[[float], None]
) -> list[Shot]:
    """The shots between cuts, dissolves, fades, wipes and changes of slide."""
    times_s = footage.index.pts[frames.start : frames.stop] * float(footage.facts.time_base_s)
    runs = _runs(footage, frames)

    def decode(run: range) -> Iterable[Tiny]:
        if len(run) > _MAX_HELD_RUN_FRAMES:
            return _tiny_frames(footage, run, footage.thread_count)
        return list(_tiny_frames(footage, run, max(footage.thread_count // len(runs), 1)))

    decoded = pool.map(decode, runs, buffersize=3 * footage.thread_count)
    shots = find_shots(itertools.chain.from_iterable(decoded), times_s, on_progress)
    return [Shot(frames[shot.first], frames[shot.clear.start : shot.clear.stop]) for shot in shots]


def find_shots(
    tinies: Iterator[Tiny], times_s: np.ndarray, on_progress: Callable[[float], None]
) -> list[Shot]:
    """Frames count from 0. They are examined in overlapping blocks, so few are held at a time."""
    count = len(times_s)
    frame_s = float(np.median(np.diff(times_s))) if count > 1 else 1
    stride = min(max(round(1 / frame_s / _USUAL_RATE), 1), 4)
    margin, block = stride * transitions.REACH_FRAMES, stride * _BLOCK_FRAMES
    is_cut, is_mixed, is_black, is_flat = np.zeros((4, count), bool)
    held: list[Tiny] = []
    start = 0
    for first in range(0, count, block):
        del held[: max(first - margin, 0) - start]
        start = max(first - margin, 0)
        held += itertools.islice(tinies, first + block + margin - start - len(held))
        colours, lumas = (np.stack(pictures) for pictures in zip(*held, strict=True))
        own, rows = range(first, first + block), slice(start, start + len(held))
        every = Tinies(colours, lumas)
        for row in (
            *transitions.hard_cuts(every),
            *transitions.slide_changes(every, times_s[rows]),
        ):
            is_cut[start + row] |= start + row in own
        spaced = every if stride == 1 else Tinies(colours[::stride], lumas[::stride])
        for mixed in transitions.gradual_transitions(spaced):
            low, high = start + stride * mixed.start, start + stride * mixed.stop
            is_mixed[low:high] |= low < own.stop and high > own.start
        levels = colours.reshape(len(colours), -1)
        is_black[rows] = (levels.mean(1) < _BLACK_LEVEL / 2) & (levels.max(1) < 3 * _BLACK_LEVEL)
        is_flat[rows] = np.ptp(lumas, axis=(1, 2)) < _BLACK_LEVEL
        on_progress(min(own.stop / count, 1))
    ends_s = np.append(times_s, times_s[-1] + frame_s)
    return _between(is_cut, is_mixed, is_black, is_flat, ends_s) or [Shot(0, range(count))]


def _between(
    is_cut: np.ndarray,
    is_mixed: np.ndarray,
    is_black: np.ndarray,
    is_flat: np.ndarray,
    edges_s: np.ndarray,
) -> list[Shot]:
    is_clear, count = ~(is_mixed | is_black), len(is_cut)
    edges = np.flatnonzero(is_cut[1:] | (is_clear[1:] != is_clear[:-1])) + 1
    shots: list[Shot] = []
    for first, stop in itertools.pairwise([0, *edges.tolist(), count]):
        is_brief = edges_s[stop] - edges_s[first] < _MIN_SHOT_S - 1e-6
        # The white or the colour that a fade rests on.
        is_rest = is_flat[first:stop].all() and is_mixed[max(first - 1, 0) : stop + 1].any()
        if not is_clear[first] or is_brief or is_rest:
            continue
        gap = slice(shots[-1].clear.stop if shots else 0, first)
        # Black belongs to the shot before it. A dissolve is shared.
        blank = np.flatnonzero(is_black[gap] | is_flat[gap])
        start = gap.start + int(blank[-1]) + 1 if len(blank) else (gap.start + first) // 2
        shots.append(Shot(start if shots else 0, range(first, stop)))
    return shots


def _runs(footage: Footage, frames: range) -> list[range]:
    """Whole groups of pictures, never across a break in the timestamps."""
    index, edges = footage.index, [frames.start]
    breaks = np.diff(index.keyframes.pts_offsets, prepend=0) != 0
    for start, is_break in zip(index.group_starts.tolist(), breaks.tolist(), strict=True):
        if edges[-1] < start < frames.stop and (is_break or start - edges[-1] >= _MIN_RUN_FRAMES):
            edges.append(start)
    return [range(*pair) for pair in itertools.pairwise([*edges, frames.stop])]


def _tiny_frames(footage: Footage, run: range, thread_count: int) -> Iterator[Tiny]:
    """One for each frame. A frame that does not decode repeats its neighbour."""
    wanted_pts = footage.index.pts[run.start : run.stop]
    done_count, tiny = 0, _shrink(Image.new("RGB", _SAMPLED_SIZE))
    for decoded in footage.frames(wanted_pts.tolist(), thread_count):
        tiny = _shrink(footage.display.tiny(decoded.frame, _SAMPLED_SIZE))
        reached_count = int(wanted_pts.searchsorted(decoded.pts, "right"))
        yield from itertools.repeat(tiny, reached_count - done_count)
        done_count = max(reached_count, done_count)
    yield from itertools.repeat(tiny, len(run) - done_count)


def _shrink(samples: Image.Image) -> Tiny:
    colours, lumas = samples.reduce(_COLOUR_POOLING), samples.convert("L").reduce(_LUMA_POOLING)
    return np.asarray(colours), np.asarray(lumas)
