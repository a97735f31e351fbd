"""What a skim has learned about each shot: which few of its frames to decode again and judge."""

import numpy as np
from numpy.typing import NDArray

from filmstrip.video.footage import Footage
from filmstrip.video.frame_index import Integers
from filmstrip.video.transitions import Tinies
from filmstrip.video.work import WorkModel

# Two even in the briefest shot, so that a blink has a rival.
_COUNTS_BY_LENGTH = ((1, 3, 16), (2, 3, 8))
# For reaching later frames: a share of what the shot takes to decode, and work for the whole job.
_REACH_SHARE, _SPARE_WORK = 0.15, 500
_MIN_GAP_S = 0.25
# Motion of this many levels a frame costs as much as losing half of the detail.
_BLURRING_LEVELS = 6


class Shortlister:
    def __init__(self, footage: Footage, frames: range) -> None:
        self._index, self._frames = footage.index, frames
        self._work = WorkModel(footage.index, footage.facts)
        self._rate_hz = float(footage.facts.frame_rate)
        self._merits = np.zeros(len(frames), np.float32)

    def note(self, rows: slice, tinies: Tinies, is_seen: NDArray[np.bool_]) -> None:
        """A frame promises well if it has detail, and hardly moves. `rows` count from the first."""
        seen = np.flatnonzero(is_seen)
        if len(seen) < 2:
            return
        changes = np.abs(np.diff(tinies.colours[seen].astype(np.int16), axis=0))
        steps = np.pad(changes.mean(axis=(1, 2, 3)) / np.diff(seen), 1, "edge")
        # The lesser step, since a cut blurs nothing.
        motions = np.minimum(steps[:-1], steps[1:])
        details = np.linalg.norm(tinies.details, axis=1)[seen]
        self._merits[rows][seen] = (details + 1) / (1 + motions / _BLURRING_LEVELS)

    def shortlist(self, shot: range) -> tuple[int, ...]:
        """The most promising frame in each part of it, of those that are cheap to reach."""
        count = round(float(np.interp(len(shot) / self._rate_hz, *_COUNTS_BY_LENGTH)))
        gap = max(round(_MIN_GAP_S * self._rate_hz), 1)
        frames = self._within_reach(shot, count * gap)
        chosen: list[int] = []
        for part in np.array_split(frames, min(count, len(frames))):
            merits = self._merits[part - self._frames.start]
            if self._index.is_leaf is not None:
                merits = np.where(self._index.is_leaf[part], merits / 2, merits)
            is_fresh = part >= (chosen[-1] + gap if chosen else 0)
            chosen.append(int(part[np.argmax(merits * is_fresh)]))
        return tuple(chosen)

    def _within_reach(self, shot: range, min_count: int) -> Integers:
        """The start of the shot, and of each group of pictures in it."""
        frames, starts = np.arange(shot.start, shot.stop), self._index.group_starts
        depths = frames - np.maximum(starts[starts.searchsorted(frames, "right") - 1], shot.start)
        group_ends = frames[np.append(depths[1:] == 0, True)].tolist()
        work = sum(self._work.to_reach(frame, {}) for frame in group_ends)
        spare_work = _SPARE_WORK * len(shot) / len(self._frames)
        share = max(_REACH_SHARE + spare_work / work, min_count / len(shot))
        return np.extract(depths <= np.quantile(depths, min(share, 1)), frames)
