"""Decide which frames to decode: a first look at every window, then harder looks at poor ones."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from filmstrip.options import Effort
from filmstrip.video.container import VideoFacts
from filmstrip.video.frame_index import FrameIndex, Integers
from filmstrip.video.windows import Window
from filmstrip.video.work import WorkModel

FULL_CANDIDATE_COUNT = 30
"""Per window, as in Chang et al."""

_USUAL_WINDOW_COUNT = 5
_MIN_KEYFRAME_COUNT = 3
_CHOICE_COUNT, _SPARSE_CANDIDATE_COUNT = 4, 8
# About this many of an evenly sampled window's frames get past the sieve.
_SIFTED_CANDIDATE_COUNT = 10
_COVERING_CANDIDATE_COUNT = 15
# In a window that is only a little poor, so many frames so near each other leave little to gain.
_AMPLE_CANDIDATE_COUNT, _AMPLE_GAP_S = 6, 2
_CHANGE_RATIO = 4
_CHANGE_SHARE_OF_KEYFRAME = 0.25
_CHANGE_CONTEXT_FRAMES = 8


@dataclass(frozen=True)
class _Budget:
    """Work for a job of up to five windows. Larger jobs get more, by the square root."""

    even_sampling: float
    """Candidates are evenly spaced if that costs no more than this."""
    first_look: float
    changes: float
    """For reaching frames at which the picture changes with no keyframe."""
    harder_looks: float


_BUDGETS: dict[Effort, _Budget] = {
    "fast": _Budget(even_sampling=500, first_look=600, changes=500, harder_looks=1500),
    "balanced": _Budget(even_sampling=2000, first_look=1250, changes=3000, harder_looks=8000),
    "thorough": _Budget(even_sampling=math.inf, first_look=0, changes=0, harder_looks=0),
}


class PoorWindow(NamedTuple):
    number: int
    is_spoiled: bool


class Planner:
    """Plans from the index alone. Frames are rows of the index."""

    def __init__(
        self, index: FrameIndex, facts: VideoFacts, windows: Sequence[Window], effort: Effort
    ) -> None:
        self._index, self._windows = index, windows
        self._work = WorkModel(index, facts)
        self._ample_gap_frames = float(_AMPLE_GAP_S * facts.frame_rate)
        budget = _BUDGETS[effort]
        growth = math.sqrt(max(len(windows) / _USUAL_WINDOW_COUNT, 1))
        shortlists = [
            set(w.shortlist.first) for w in windows if w.shortlist and effort != "thorough"
        ]
        even_plan = None if shortlists else self._even_sampling(budget.even_sampling * growth)
        self.is_even = even_plan is not None
        self._planned = (
            shortlists
            or even_plan
            or self._sparse_sampling(
                budget.first_look * growth * math.sqrt(self._work.heaviness),
                budget.changes * growth,
            )
        )
        self.first_look = sorted(frame for frames in self._planned for frame in frames)
        self._harder_work_per_window = (
            budget.harder_looks * growth * self._work.heaviness / len(windows)
        )
        self._harder_work_spent = 0.0

    def look_harder(self, poor_windows: Sequence[PoorWindow], last_window: int) -> list[int]:
        """The next frames to try in windows whose best frame is poor, poorest first.

        Windows up to `last_window` pool their budgets. The list is empty when nothing affordable
        is left to see.
        """
        allowance = self._harder_work_per_window * (last_window + 1)
        reached: dict[int, int] = {}
        frames = []
        for number, is_spoiled in poor_windows:
            for frame in self._next_stretch(number, is_spoiled):
                work = self._work.to_reach(frame, reached) + self._work.per_candidate
                if self._harder_work_spent + work > allowance:
                    break
                self._harder_work_spent += self._work.spend([frame], reached)
                self._planned[number].add(frame)
                frames.append(frame)
        return sorted(frames)

    def all_over(self, number: int) -> list[int]:
        """Frames across a window, whatever they cost, for when none has decoded so far."""
        return self._spread(self._windows[number], FULL_CANDIDATE_COUNT)

    def _even_sampling(self, allowance: float) -> list[set[int]] | None:
        plan, work = [], 0.0
        reached: dict[int, int] = {}
        for window in self._windows:
            plan.append(set(frames := self._spread(window, FULL_CANDIDATE_COUNT)))
            sifted_out_count = max(len(frames) - _SIFTED_CANDIDATE_COUNT, 0)
            work += self._work.spend(frames, reached) - sifted_out_count * self._work.per_candidate
            if work > allowance:
                return None
        return plan

    def _sparse_sampling(self, allowance: float, change_allowance: float) -> list[set[int]]:
        plan = []
        reached: dict[int, int] = {}
        # Last window first: reaching it may decode much of the earlier ones on the way.
        for window in reversed(self._windows):
            left = allowance / len(self._windows)
            chosen = self._affordable_keyframes(window, left)
            if not chosen:
                chosen = [window.frames[0]]
                self._work.spend(chosen, reached)
            else:
                left -= self._work.spend(chosen, reached)
            for_changes = change_allowance / len(self._windows)
            # Where keyframes are to spare, they show the changes for less.
            has_spare_keyframes = len(self._keyframes(window)) > len(chosen)
            for frame in [] if has_spare_keyframes else self._changes(window):
                if self._work.to_reach(frame, reached) + self._work.per_candidate <= for_changes:
                    work = self._work.spend([frame], reached)
                    for_changes, left = for_changes - work, left - work
                    chosen.append(frame)
            plan.append(self._fill_gaps(window, set(chosen), left, reached))
            plan[-1].update(self._on_the_way(window, reached))
        return plan[::-1]

    def _affordable_keyframes(self, window: Window, allowance: float) -> list[int]:
        keyframes = self._keyframes(window)
        if not len(keyframes):
            return []
        sample = keyframes[:: max(len(keyframes) // 8, 1)].tolist()
        work_each = self._work.spend(sample, {}) / len(sample)
        count = int(min(max(allowance / work_each, _MIN_KEYFRAME_COUNT), FULL_CANDIDATE_COUNT))
        if len(keyframes) <= count:
            return [int(frame) for frame in keyframes]
        chosen = set()
        slot_frames = len(window.frames) / count
        for slot in range(count):
            distances = np.abs(keyframes - (window.frames.start + (slot + 0.5) * slot_frames))
            central = keyframes[distances <= max(slot_frames / 4, distances.min())]
            # Blur, darkness and blank pictures all compress well, so the largest is the best bet.
            chosen.add(int(central[self._index.sizes_bytes[central].argmax()]))
        return sorted(chosen)

    def _fill_gaps(
        self, window: Window, chosen: set[int], allowance: float, reached: dict[int, int]
    ) -> set[int]:
        """Add the frames that see most that is new for their cost."""
        options = self._spread(window, FULL_CANDIDATE_COUNT)
        while len(chosen) < _SPARSE_CANDIDATE_COUNT and allowance > 0:
            # Once there is a choice, a frame close to another adds too little to it.
            has_choice = len(chosen) >= _CHOICE_COUNT
            slot_count = _SPARSE_CANDIDATE_COUNT if has_choice else FULL_CANDIDATE_COUNT
            min_gap, offers = max(len(window.frames) / slot_count, 1), []
            for frame in options:
                gap = min(abs(frame - other) for other in chosen)
                work = self._work.to_reach(frame, reached) + self._work.per_candidate
                if gap >= min_gap and work <= allowance:
                    offers.append((gap / work, frame))
            if not offers:
                break
            _, frame = max(offers)
            allowance -= self._work.spend([frame], reached)
            chosen.add(frame)
        return chosen

    def _on_the_way(self, window: Window, reached: dict[int, int]) -> list[int]:
        """Frames that are decoded in any case, to reach others."""
        frames = self._spread(window, _COVERING_CANDIDATE_COUNT)
        return [frame for frame in frames if not self._work.to_reach(frame, reached)]

    def _next_stretch(self, number: int, is_spoiled: bool) -> list[int]:
        """Keyframes in the window's unseen parts, or else those parts of one group of pictures."""
        window = self._windows[number]
        if window.shortlist:
            return sorted(set(window.shortlist.reserves) - self._planned[number])
        seen = np.array(sorted(self._planned[number]))
        half_gap = len(window.frames) / _COVERING_CANDIDATE_COUNT / 2
        keyframes = self._keyframes(window)
        unseen_keyframes: list[int] = []
        for frame in keyframes[:: max(len(keyframes) // (4 * FULL_CANDIDATE_COUNT), 1)].tolist():
            if np.abs(np.append(seen, unseen_keyframes) - frame).min() > half_gap:
                unseen_keyframes.append(frame)
        if unseen_keyframes:
            return unseen_keyframes
        stretches: dict[int, list[int]] = {}
        reach = 1.5 * half_gap
        if not is_spoiled and len(seen) >= _AMPLE_CANDIDATE_COUNT:
            seen = np.append(seen, [window.frames.start, window.frames.stop])
            reach = max(reach, self._ample_gap_frames / 2)
        for frame in self._spread(window, _COVERING_CANDIDATE_COUNT):
            if np.abs(seen - frame).min() > reach:
                stretches.setdefault(self._index.group_of(frame), []).append(frame)
        changes = [frame for frame in self._changes(window) if frame not in self._planned[number]]
        for frame in changes:
            stretches.setdefault(self._index.group_of(frame), []).append(frame)

        def promise(frames: list[int]) -> tuple[bool, float]:
            return not set(frames).isdisjoint(changes), len(frames) / self._work.spend(frames, {})

        return sorted(max(stretches.values(), key=promise, default=[]))

    def _changes(self, window: Window) -> list[int]:
        """Frames far larger than those before them: the picture changed with no new keyframe."""
        first = max(window.frames.start - _CHANGE_CONTEXT_FRAMES, 0)
        sizes = self._index.sizes_bytes[first : window.frames.stop].copy()
        if len(sizes) <= _CHANGE_CONTEXT_FRAMES:
            return []
        starts = self._index.group_starts
        low, high = self._index.group_of(first), self._index.group_of(window.frames[-1]) + 1
        floor = _CHANGE_SHARE_OF_KEYFRAME * np.median(self._index.sizes_bytes[starts[low:high]])
        keys = starts[low:high][starts[low:high] >= first] - first
        sizes[keys] = 0
        # A keyframe may itself begin a busier shot, whose frames are all large, and no change.
        for key in keys[keys < len(sizes) - 1].tolist():
            sizes[key] = min(np.median(sizes[key + 1 :][:_CHANGE_CONTEXT_FRAMES]) * 2, floor)
        large = np.flatnonzero(sizes[_CHANGE_CONTEXT_FRAMES:] > floor)
        before = np.lib.stride_tricks.sliding_window_view(sizes, _CHANGE_CONTEXT_FRAMES)[large]
        jumps = large[sizes[large + _CHANGE_CONTEXT_FRAMES] > _CHANGE_RATIO * before.max(axis=1)]
        # A frame or two later the encoder has caught up, and an estimated index is safely past.
        frames = np.minimum(first + jumps + _CHANGE_CONTEXT_FRAMES + 3, window.frames[-1])
        return sorted(
            set(frames[:: math.ceil(max(len(frames), 1) / FULL_CANDIDATE_COUNT)].tolist())
        )

    def _keyframes(self, window: Window) -> Integers:
        starts, keyframe_pts = self._index.group_starts, self._index.keyframes.pts
        groups = slice(*np.searchsorted(starts, [window.frames.start, window.frames.stop]))
        # A keyframe that an edit list hides leads to frames but is not one of them.
        return np.extract(self._index.pts[starts[groups]] == keyframe_pts[groups], starts[groups])

    def _spread(self, window: Window, count: int) -> list[int]:
        """Up to `count` frames, evenly spaced. Those that must be decoded anyway come first."""
        frames = np.arange(window.frames.start, window.frames.stop)
        if self._index.is_leaf is None or len(frames) <= count:
            return self._evenly(frames, count)
        is_leaf = self._index.is_leaf[frames]
        chosen = self._evenly(frames[~is_leaf], count)
        return sorted(chosen + self._evenly(frames[is_leaf], count - len(chosen)))

    def _evenly(self, frames: Integers, count: int) -> list[int]:
        """Up to `count` of the frames, as evenly spaced in time as they allow."""
        if len(frames) <= count:
            return list(frames.tolist())
        pts, steps = self._index.pts[frames], np.arange(count)
        times = pts[0] + (pts[-1] - pts[0]) * (steps + 0.5) / max(count, 1)
        nearest = np.searchsorted(pts, times, "right") - 1
        distinct = np.minimum(np.maximum.accumulate(nearest - steps), len(pts) - count) + steps
        return list(frames[distinct].tolist())
