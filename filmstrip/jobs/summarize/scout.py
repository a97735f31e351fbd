"""Decode candidates on all cores, have the model assess them, and file them by window."""

import bisect
import itertools
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from concurrent.futures import Executor, Future
from dataclasses import dataclass
from fractions import Fraction

from filmstrip.jobs.summarize.contest import Candidate, Contest
from filmstrip.jobs.summarize.sieve import Entrant, sharpest_of_look_alikes
from filmstrip.video.decoder import DecodedFrame
from filmstrip.video.footage import Footage
from filmstrip.video.windows import Window
from triage_model.runtime.judge import Assessment, Judge

_MAX_UNASSESSED_FULL_HD_FRAMES = 8
# A run that may stop early waits only for assessments this far back, so decoding never idles.
_STOP_LAG = 1
# In frames of 1080p. A larger keyframe is not held, and is decoded again if it wins.
_LARGE_AREA = 2

type Finds = list[tuple[Contest, Candidate]]


@dataclass
class Run:
    """Frames to take from one group of pictures. It can be paused, to go on with later windows."""

    wanted_pts: list[int]
    takes_damaged: bool = False
    slot_count: int | None = None
    """If given, only the sharpest of the look-alikes in a slot of a window goes to the model."""
    frames: Generator[DecodedFrame] | None = None


class Scout:
    """What it finds depends only on what it is asked, never on which thread gets there first."""

    def __init__(
        self,
        footage: Footage,
        judge: Judge,
        windows: Sequence[Window],
        pool: Executor,
        on_frame: Callable[[], None],
        area_px: int,
    ) -> None:
        self._area_px = area_px
        self._footage, self._judge, self._pool, self._on_frame = footage, judge, pool, on_frame
        self._starts_s = [window.start_s for window in windows]
        self._end_s = windows[-1].end_s
        self.contests = {number: Contest(window) for number, window in enumerate(windows)}
        """Remove a contest when its window is settled."""
        self._lock = threading.Lock()
        self._room = threading.Semaphore(
            max(int(_MAX_UNASSESSED_FULL_HD_FRAMES / max(footage.area, 0.5)), 3)
        )

    def runs_for(
        self, frames: Iterable[int], *, takes_damaged: bool = False, slot_count: int | None = None
    ) -> list[Run]:
        index = self._footage.index
        groups = itertools.groupby(frames, index.group_of)
        return [
            Run([int(index.pts[frame]) for frame in members], takes_damaged, slot_count)
            for _, members in groups
        ]

    def start(
        self,
        runs: Sequence[Run],
        numbers: range,
        *,
        until_pts: int | None = None,
        stop_when_good: bool = False,
    ) -> list[Future[Finds]]:
        """Begin the runs, to go as far as the frames before `until_pts`.

        An estimated index can put a frame in the wrong window. Those outside `numbers` are dropped.
        """
        stops = [
            (
                run,
                run.wanted_pts[-1]
                if until_pts is None
                else _last_before(run.wanted_pts, until_pts),
            )
            for run in runs
        ]
        thread_count = max(self._footage.thread_count // max(len(stops), 1), 1)
        if not any(self._ticks_from_keyframe(pts) for _, pts in stops):
            thread_count = 1  # Threads share out frames, so a lone keyframe gains nothing.
        # The longest go first, so that the cores finish together.
        stops.sort(key=lambda stop: -self._ticks_from_keyframe(stop[1]))
        self._footage.prefetch([run.wanted_pts[0], last_pts] for run, last_pts in stops)
        return [
            self._pool.submit(self._carry_out, *stop, numbers, thread_count, stop_when_good)
            for stop in stops
        ]

    def finish(self, tasks: Sequence[Future[Finds]]) -> None:
        for candidates in [task.result() for task in tasks]:
            for contest, candidate in candidates:
                self._hold_if_best(contest, candidate)

    def _ticks_from_keyframe(self, pts: int) -> int:
        return pts - self._footage.index.keyframe_pts_for(pts)

    def _carry_out(
        self, run: Run, last_pts: int, numbers: range, thread_count: int, stop_when_good: bool
    ) -> Finds:
        run.frames = run.frames or self._footage.frames(run.wanted_pts, thread_count)
        entrants = self._entrants(run.frames, last_pts, numbers, run.takes_damaged)
        if run.slot_count and len(run.wanted_pts) > 1:
            entrants = sharpest_of_look_alikes(entrants, run.slot_count)
        found = []
        unchecked: deque[tuple[Contest, Candidate]] = deque()
        last_contest = self._contest_at(self._footage.facts.time_s(last_pts), numbers)
        for entrant in entrants:
            if candidate := self._enter(entrant):
                found.append((entrant.contest, candidate))
                unchecked.append((entrant.contest, candidate))
            if stop_when_good and len(unchecked) > _STOP_LAG:
                contest, candidate = unchecked.popleft()
                if contest is last_contest and contest.is_good(candidate):
                    break
        if last_pts == run.wanted_pts[-1]:
            run.frames.close()
        return found

    def _entrants(
        self, frames: Iterator[DecodedFrame], last_pts: int, numbers: range, takes_damaged: bool
    ) -> Iterator[Entrant]:
        for decoded in frames:
            is_wanted = takes_damaged or not decoded.is_damaged
            time_s = self._footage.facts.time_s(decoded.pts)
            if is_wanted and (contest := self._contest_at(time_s, numbers)):
                contest.examined_pts.add(decoded.pts)
                self._on_frame()
                yield Entrant(contest, decoded, time_s)
            if decoded.pts + self._footage.index.slack_ticks >= last_pts:
                return

    def _contest_at(self, time_s: Fraction, numbers: range) -> Contest | None:
        number = bisect.bisect_right(self._starts_s, time_s) - 1
        return self.contests[number] if number in numbers and time_s < self._end_s else None

    def _enter(self, entrant: Entrant) -> Candidate | None:
        contest, decoded, time_s = entrant
        if decoded.pts in contest.candidates:
            return None
        display = self._footage.display
        preview = display.for_model(decoded.frame, self._area_px)
        self._room.acquire()
        candidate = Candidate(
            decoded.pts, time_s, preview, self._judge.assess(preview), decoded.frame
        )
        if self._footage.area > _LARGE_AREA and decoded.frame.key_frame:
            candidate.frame, candidate.small_frame = None, display.enough_for_faces(decoded.frame)
        is_new = contest.candidates.setdefault(decoded.pts, candidate) is candidate
        waiting = [(contest, candidate)]

        def on_assessed(assessment: Future[Assessment]) -> None:
            # Popped, because the future keeps this function: a cycle would keep the frame alive.
            assessed = waiting.pop()
            self._room.release()
            if is_new and assessment.exception() is None:
                self._hold_if_best(*assessed)

        candidate.assessment.add_done_callback(on_assessed)
        return candidate if is_new else None

    def _hold_if_best(self, contest: Contest, candidate: Candidate) -> None:
        # Worked out here, on every core, and not later on the one thread that settles windows.
        _ = candidate.look
        with self._lock:
            contest.hold_if_best(candidate)


def _last_before(ordered_pts: list[int], until_pts: int) -> int:
    return ordered_pts[bisect.bisect_left(ordered_pts, until_pts) - 1]
