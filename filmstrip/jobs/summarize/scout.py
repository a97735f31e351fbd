"""Decode candidates on all cores, have the model assess them, and file them by window."""

import bisect
import itertools
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Sequence
from concurrent.futures import Executor, Future
from dataclasses import dataclass, field
from fractions import Fraction

import av

from filmstrip.video.decoder import DecodedFrame
from filmstrip.video.footage import Footage
from filmstrip.video.windows import Window
from triage_model.judge import Assessment, Judge
from triage_model.pictures import Pixels

_GOOD_SCORE = 0.4
_GOOD_DAMAGE = 0.2
# The model forgives a sharp frame its exposure, yet a better exposed one may be near.
_USUAL_MEAN_LEVELS = (70, 175)
_GOOD_DAMAGE_IF_UNUSUAL = 0.06

# The best candidate in each part of a window stays decoded. So the winner is rarely decoded twice,
# and the finalists are far enough apart that one blink cannot spoil them all.
_WINDOW_PART_COUNT = 4

_MAX_UNASSESSED_FULL_HD_FRAMES = 8
# A run that may stop early waits only for assessments this far back, so decoding never idles.
_STOP_LAG = 1


@dataclass(eq=False)
class Candidate:
    pts: int
    time_s: Fraction
    preview: Pixels
    assessment: Future[Assessment]
    frame: av.VideoFrame | None

    @property
    def score(self) -> float:
        return self.assessment.result().score

    @property
    def is_good(self) -> bool:
        """Good enough to stop looking."""
        is_usual = _USUAL_MEAN_LEVELS[0] <= self.preview[::4, ::4].mean() <= _USUAL_MEAN_LEVELS[1]
        max_damage = _GOOD_DAMAGE if is_usual else _GOOD_DAMAGE_IF_UNUSUAL
        return self.score >= _GOOD_SCORE and self.assessment.result().damage <= max_damage


@dataclass
class Contest:
    """The candidates of one window."""

    window: Window
    candidates: dict[int, Candidate] = field(default_factory=dict)
    held: dict[int, Candidate] = field(default_factory=dict)
    """The highest scorer in each part of the window. Only these keep their frames."""

    @property
    def best_score(self) -> float:
        return max((candidate.score for candidate in self.held.values()), default=-1)

    @property
    def is_poor(self) -> bool:
        return not any(candidate.is_good for candidate in self.candidates.values())

    def off_centre(self, candidate: Candidate) -> tuple[Fraction, int]:
        """Sorts the candidate nearest the window's middle first. That one wins a tie."""
        return abs(candidate.time_s - self.window.middle_s), candidate.pts


@dataclass
class Run:
    """Frames to take from one group of pictures. It can be paused, to go on with later windows."""

    wanted_pts: list[int]
    takes_damaged: bool = False
    frames: Generator[DecodedFrame, None, None] | None = None


class Scout:
    """What it finds depends only on what it is asked, never on which thread gets there first."""

    def __init__(
        self,
        footage: Footage,
        judge: Judge,
        windows: Sequence[Window],
        pool: Executor,
        on_candidate: Callable[[], None],
    ) -> None:
        self._footage, self._judge, self._pool, self._on_candidate = (
            footage,
            judge,
            pool,
            on_candidate,
        )
        self._starts_s = [window.start_s for window in windows]
        self._end_s = windows[-1].end_s
        self.contests = {number: Contest(window) for number, window in enumerate(windows)}
        """Remove a contest when its window is settled."""
        self._lock = threading.Lock()
        self._room = threading.Semaphore(
            max(int(_MAX_UNASSESSED_FULL_HD_FRAMES / max(footage.area, 0.5)), 3)
        )

    def runs_for(self, frames: Iterable[int], *, takes_damaged: bool = False) -> list[Run]:
        index = self._footage.index
        groups = itertools.groupby(frames, index.group_of)
        return [
            Run([int(index.pts[frame]) for frame in members], takes_damaged)
            for _, members in groups
        ]

    def explore(
        self, runs: Sequence[Run], *, until_pts: int | None = None, stop_when_good: bool = False
    ) -> None:
        """Carry the runs out, as far as the frames before `until_pts`."""
        stops = [
            (
                run,
                run.wanted_pts[-1]
                if until_pts is None
                else _last_before(run.wanted_pts, until_pts),
            )
            for run in runs
            if until_pts is None or run.wanted_pts[0] < until_pts
        ]
        thread_count = max(self._footage.thread_count // max(len(stops), 1), 1)
        # The longest go first, so that the cores finish together.
        stops.sort(key=lambda stop: -self._ticks_from_keyframe(stop[1]))
        tasks = [
            self._pool.submit(self._carry_out, *stop, thread_count, stop_when_good)
            for stop in stops
        ]
        for candidates in [task.result() for task in tasks]:
            for contest, candidate in candidates:
                self._hold_if_best(contest, candidate)

    def _ticks_from_keyframe(self, pts: int) -> int:
        keyframe_pts = self._footage.index.keyframes.pts
        return int(pts - keyframe_pts[keyframe_pts.searchsorted(pts, "right") - 1])

    def _carry_out(
        self, run: Run, last_pts: int, thread_count: int, stop_when_good: bool
    ) -> list[tuple[Contest, Candidate]]:
        run.frames = run.frames or self._footage.frames(run.wanted_pts, thread_count)
        found = []
        unchecked: deque[tuple[Contest, Candidate]] = deque()
        last_contest = self._contest_at(last_pts)
        for decoded in run.frames:
            is_wanted = run.takes_damaged or not decoded.is_damaged
            contest = self._contest_at(decoded.pts) if is_wanted else None
            if contest and (candidate := self._enter(contest, decoded)):
                found.append((contest, candidate))
                unchecked.append((contest, candidate))
            if decoded.pts + self._footage.index.slack_ticks >= last_pts:
                break
            if stop_when_good and len(unchecked) > _STOP_LAG:
                contest, candidate = unchecked.popleft()
                if contest is last_contest and candidate.is_good:
                    break
        if last_pts == run.wanted_pts[-1]:
            run.frames.close()
        return found

    def _contest_at(self, pts: int) -> Contest | None:
        time_s = self._footage.facts.time_s(pts)
        return (
            self.contests.get(bisect.bisect_right(self._starts_s, time_s) - 1)
            if time_s < self._end_s
            else None
        )

    def _enter(self, contest: Contest, decoded: DecodedFrame) -> Candidate | None:
        if decoded.pts in contest.candidates:
            return None
        preview = self._footage.display.for_model(decoded.frame)
        self._room.acquire()
        time_s = self._footage.facts.time_s(decoded.pts)
        candidate = Candidate(
            decoded.pts, time_s, preview, self._judge.assess(preview), decoded.frame
        )
        is_new = contest.candidates.setdefault(decoded.pts, candidate) is candidate
        waiting = [(contest, candidate)]

        def on_assessed(assessment: Future[Assessment]) -> None:
            # Popped, because the future keeps this function: a cycle would keep the frame alive.
            assessed = waiting.pop()
            self._room.release()
            if is_new and assessment.exception() is None:
                self._hold_if_best(*assessed)

        candidate.assessment.add_done_callback(on_assessed)
        self._on_candidate()
        return candidate if is_new else None

    def _hold_if_best(self, contest: Contest, candidate: Candidate) -> None:
        candidate.assessment.result()
        window = contest.window
        part = int(
            _WINDOW_PART_COUNT
            * (candidate.time_s - window.start_s)
            / (window.end_s - window.start_s)
        )
        with self._lock:
            rivals = {candidate, contest.held.get(part, candidate)}
            contest.held[part], *beaten = sorted(
                rivals, key=lambda rival: (-rival.score, contest.off_centre(rival))
            )
            for loser in beaten:
                loser.frame = None


def _last_before(ordered_pts: list[int], until_pts: int) -> int:
    return ordered_pts[bisect.bisect_left(ordered_pts, until_pts) - 1]
