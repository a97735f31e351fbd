"""What a skim has learned about each shot: which few of its frames to decode again and judge."""

import math

import numpy as np
from numpy.typing import NDArray

from filmstrip.video.footage import Footage
from filmstrip.video.frame_index import Integers
from filmstrip.video.transitions import Tinies
from filmstrip.video.windows import Shortlist
from filmstrip.video.work import WorkModel

# By a shot's seconds. Even the briefest has two, and so far apart, that a blink has a rival.
_COUNTS_BY_LENGTH, _MIN_GAP_S = ((1, 3, 16), (2, 3, 8)), 0.25
_RESERVE_GAP_S, _MAX_RESERVE_COUNT = 0.3, 15
# For reaching later frames: a share of what the shot takes to decode, and work for the whole job.
_REACH_SHARE, _SPARE_WORK = 0.15, 300
# A frame that is dear to reach must promise so many times as much.
_FAR_MERIT_RATIO = 1.25
# Motion of this many levels a frame costs as much as losing half of the detail.
_BLURRING_LEVELS = 6
_GIST_ROWS, _GIST_COLUMNS = 6, 8
# Frames are alike if no patch differs by more levels, nor their merit by a greater factor.
_ALIKE_LEVELS, _ALIKE_MERIT_RATIO = 12, 1.15


class Shortlister:
    def __init__(self, footage: Footage, frames: range) -> None:
        self._index, self._frames = footage.index, frames
        self._work = WorkModel(footage.index, footage.facts)
        self._rate_hz = float(footage.facts.frame_rate)
        self._merits = np.zeros(len(frames), np.float32)
        self._gists = np.zeros((len(frames), _GIST_ROWS, _GIST_COLUMNS), np.uint8)

    def note(self, rows: slice, tinies: Tinies, is_seen: NDArray[np.bool_]) -> None:
        """A frame promises well if it has detail, and hardly moves. `rows` count from the first."""
        seen = np.flatnonzero(is_seen)
        if len(seen) < 2:
            return
        changes = np.abs(np.diff(tinies.colours[seen].astype(np.int16), axis=0))
        steps = np.pad(changes.mean(axis=(1, 2, 3)) / np.diff(seen), 1, "edge")
        # The lesser step, since a cut blurs nothing.
        motions = np.minimum(steps[:-1], steps[1:])
        # Without the bottom, where a caption would pass for detail.
        upper = tinies.details[:, : 3 * tinies.details.shape[1] // 4]
        details = np.sqrt(np.vecdot(upper, upper))[seen]
        self._merits[rows][seen] = (details + 1) / (1 + motions / _BLURRING_LEVELS)
        bands = tinies.lumas[seen].reshape(len(seen), _GIST_ROWS, -1, tinies.lumas.shape[2])
        patches = bands.mean(axis=2, dtype=np.float32).reshape(*bands.shape[:2], _GIST_COLUMNS, -1)
        self._gists[rows][seen] = patches.mean(axis=3)

    def shortlist(self, shot: range) -> Shortlist:
        length_s = len(shot) / self._rate_hz
        count = round(float(np.interp(length_s, *_COUNTS_BY_LENGTH)))
        gap = max(round(_MIN_GAP_S * self._rate_hz), 1)
        near = self._within_reach(shot, count * gap)
        listed = self._best_of_parts(near, near, count, gap)
        first_count = len(listed)
        count = min(math.ceil(length_s / _RESERVE_GAP_S), _MAX_RESERVE_COUNT)
        for frame in self._best_of_parts(np.arange(shot.start, shot.stop), near, count, gap):
            if not any(self._are_alike(frame, other) for other in listed):
                listed.append(frame)
        return Shortlist(tuple(listed[:first_count]), tuple(listed[first_count:]))

    def _best_of_parts(self, frames: Integers, near: Integers, count: int, gap: int) -> list[int]:
        chosen: list[int] = []
        for part in np.array_split(frames, min(count, len(frames))):
            merits = self._merits[part - self._frames.start]
            merits = np.where(np.isin(part, near), merits, merits / _FAR_MERIT_RATIO)
            if self._index.is_leaf is not None:
                merits = np.where(self._index.is_leaf[part], merits / 2, merits)
            is_fresh = part >= (chosen[-1] + gap if chosen else 0)
            chosen.append(int(part[np.argmax(merits * is_fresh)]))
        return chosen

    def _within_reach(self, shot: range, min_count: int) -> Integers:
        """The start of the shot, and of each group of pictures in it."""
        frames, starts = np.arange(shot.start, shot.stop), self._index.group_starts
        depths = frames - np.maximum(starts[starts.searchsorted(frames, "right") - 1], shot.start)
        group_ends = frames[np.append(depths[1:] == 0, True)].tolist()
        work = sum(self._work.to_reach(frame, {}) for frame in group_ends)
        spare_work = _SPARE_WORK * len(shot) / len(self._frames)
        share = max(_REACH_SHARE + spare_work / work, min_count / len(shot))
        return np.extract(depths <= np.quantile(depths, min(share, 1)), frames)

    def _are_alike(self, first: int, second: int) -> bool:
        rows = [first - self._frames.start, second - self._frames.start]
        merits, levels = self._merits[rows], np.ptp(self._gists[rows], axis=0).max()
        return bool(levels <= _ALIKE_LEVELS and merits.max() <= _ALIKE_MERIT_RATIO * merits.min())
