"""Tiny copies of a video's frames, for about half the work of decoding it."""

import itertools
from collections.abc import Iterable, Iterator
from concurrent.futures import Executor

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from PIL import Image

from filmstrip.video.footage import Footage
from filmstrip.video.frame_index import FrameIndex, Integers
from triage_model.measure.likeness import unit_vector

type Tiny = tuple[np.ndarray, np.ndarray]
"""Colours, and luma at a finer scale."""

_SAMPLED_SIZE = (128, 72)
_COLOUR_POOLING, _LUMA_POOLING = 4, 2
# Each start can cost a lead-in. A longer run is not held in memory, but decoded as it is needed.
_MIN_RUN_FRAMES, _MAX_HELD_RUN_FRAMES = 150, 2000
_MIN_SEEN_RATE_HZ = 11.9
# A packet that is so much larger than all those just before it, or after it, holds a new picture.
_JUMP_RATIO, _JUMP_CONTEXT_FRAMES = 3, 6
# Frames to either side of a sudden change: enough to tell a cut from fast motion, and from a flash.
_MOTION_REACH, _FLASH_REACH = 6, 3
_MAX_STEP_FRAMES = 4
# Rough decoding can shift levels far, above all after a fade, but it keeps the shapes.
_MIN_DRIFT_CORRELATION = 0.7


class Skim:
    """Frames count from the first of `frames`. One that is skipped repeats the next."""

    def __init__(self, footage: Footage, frames: range, pool: Executor) -> None:
        self._footage, self._frames, self._pool = footage, frames, pool
        self.is_seen = worth_decoding(footage.index, frames, float(footage.facts.frame_rate))
        self._runs = _runs(footage.index, frames)
        self.is_seen[[run[-1] for run in self._runs]] = True

    def __iter__(self) -> Iterator[Tiny]:
        runs, thread_count = self._runs, self._footage.thread_count

        def decode(run: range) -> Iterable[Tiny]:
            if len(run) > _MAX_HELD_RUN_FRAMES:
                return self._all_of(run, thread_count)
            return list(self._all_of(run, max(thread_count // len(runs), 1)))

        return itertools.chain.from_iterable(
            self._pool.map(decode, runs, buffersize=3 * thread_count)
        )

    def look_closer(self, changes: Iterable[int], within: range) -> dict[int, Tiny]:
        """The frames that were skipped around these. It costs a second lead-in."""
        near = {row + step for row in changes for step in range(-_FLASH_REACH, _FLASH_REACH)}
        missed = sorted(row for row in near if row in within and not self.is_seen[row])
        self.is_seen[missed] = True
        groups = itertools.groupby(missed, lambda r: self._footage.index.group_of(self._frames[r]))
        runs = [np.fromiter(rows, np.int64) for _, rows in groups]
        found = self._pool.map(lambda rows: list(self._decode(rows, 1)), runs)
        return dict(itertools.chain.from_iterable(found))

    def is_drift(self, row: int, before: Tiny, after: Tiny) -> bool:
        """Whether a change at this frame is only a keyframe ending the errors of rough decoding."""
        index, step = self._footage.index, _step_levels(before, after)
        pts = int(index.pts[self._frames[row]])
        first, second = (
            unit_vector((tiny[1] - tiny[1].mean()).ravel()) for tiny in (before, after)
        )
        if first @ second < _MIN_DRIFT_CORRELATION or index.keyframe_pts_for(pts) != pts:
            return False
        exact = list(self._decode(np.array([row - 1]), self._footage.thread_count, rough=False))
        return any(_step_levels(tiny, after) < step / 2 for _, tiny in exact)

    def _all_of(self, run: range, thread_count: int) -> Iterator[Tiny]:
        """One for each frame. A frame that does not decode repeats its neighbour."""
        rows = run.start + np.flatnonzero(self.is_seen[run.start : run.stop])
        done, tiny = run.start, _shrink(Image.new("RGB", _SAMPLED_SIZE))
        for row, tiny in self._decode(rows, thread_count):
            yield from itertools.repeat(tiny, row + 1 - done)
            done = max(row + 1, done)
        yield from itertools.repeat(tiny, run.stop - done)

    def _decode(
        self, rows: Integers, thread_count: int, *, rough: bool = True
    ) -> Iterator[tuple[int, Tiny]]:
        footage = self._footage
        wanted_pts = footage.index.pts[self._frames.start + rows]
        for decoded in footage.frames(wanted_pts.tolist(), thread_count, rough=rough):
            row = int(rows[max(int(wanted_pts.searchsorted(decoded.pts, "right")) - 1, 0)])
            yield row, _shrink(footage.display.tiny(decoded.frame, _SAMPLED_SIZE))


def worth_decoding(index: FrameIndex, frames: range, rate_hz: float) -> NDArray[np.bool_]:
    """The frames that others build on, and all those around a jump in the size of packets."""
    if index.is_leaf is None:
        return np.ones(len(frames), bool)
    own = slice(frames.start, frames.stop)
    sizes, is_worth = index.sizes_bytes[own], ~index.is_leaf[own]
    largest = sliding_window_view(np.pad(sizes, _JUMP_CONTEXT_FRAMES, "edge"), _JUMP_CONTEXT_FRAMES)
    before, after = largest[: len(sizes)].max(1), largest[-len(sizes) :].max(1)
    is_jump = sizes > _JUMP_RATIO * np.minimum(before, after)
    is_worth |= sliding_window_view(np.pad(is_jump, _MOTION_REACH), 2 * _MOTION_REACH + 1).any(1)
    is_worth[0] = True
    rows = np.arange(len(sizes))
    skipped_counts = rows - np.maximum.accumulate(rows * is_worth)
    return np.asarray(
        skipped_counts % np.clip(rate_hz // _MIN_SEEN_RATE_HZ, 1, _MAX_STEP_FRAMES) == 0
    )


def _runs(index: FrameIndex, frames: range) -> list[range]:
    """Whole groups of pictures, never across a break in the timestamps."""
    edges = [0]
    breaks = np.diff(index.keyframes.pts_offsets, prepend=0) != 0
    starts = (index.group_starts - frames.start).tolist()
    for start, is_break in zip(starts, breaks.tolist(), strict=True):
        if edges[-1] < start < len(frames) and (is_break or start - edges[-1] >= _MIN_RUN_FRAMES):
            edges.append(start)
    return [range(*pair) for pair in itertools.pairwise([*edges, len(frames)])]


def _step_levels(first: Tiny, second: Tiny) -> float:
    return float(np.abs(first[0].astype(np.int16) - second[0]).mean())


def _shrink(samples: Image.Image) -> Tiny:
    colours, lumas = samples.reduce(_COLOUR_POOLING), samples.convert("L").reduce(_LUMA_POOLING)
    return np.asarray(colours), np.asarray(lumas)
