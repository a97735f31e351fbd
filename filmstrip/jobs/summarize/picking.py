"""From a video file to a stream of picks. Nothing here writes a file."""

import functools
import threading
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import closing, contextmanager
from fractions import Fraction
from pathlib import Path

from filmstrip.export.picture import encode_picture
from filmstrip.export.strip_layout import lay_out
from filmstrip.jobs.summarize.finals import Final, play_knockout
from filmstrip.jobs.summarize.scout import Candidate, Contest
from filmstrip.jobs.summarize.search import search
from filmstrip.options import SummaryOptions
from filmstrip.results import Pick, Picked, StripLayout, Thumbnail
from filmstrip.video.footage import Footage
from filmstrip.video.timecode import source_timecode
from filmstrip.video.windows import Window, split_windows
from triage_model.errors import InputError
from triage_model.judge import Judge

# An estimated index can be a few frames out, which only short windows notice.
_MIN_ESTIMATED_WINDOW_FRAMES = 16


class Picker:
    """One summary of one video. Iterate over `picks()`; `warnings` is complete after that."""

    def __init__(
        self,
        path: Path,
        options: SummaryOptions,
        judge: Judge,
        *,
        label: str | None = None,
        on_progress: Callable[[float], None] | None = None,
    ) -> None:
        """`on_progress` gets the share done, from any thread. Messages call the file `label`."""
        self._path, self._options, self._judge = path, options, judge
        self._label = label or str(path)
        self._on_progress = on_progress or (lambda _: None)
        self._stopping = threading.Event()
        self._window_count = 0
        self._previous: Candidate | None = None
        self.warnings: list[str] = []

    def picks(self) -> Generator[Picked, None, None]:
        """Each pick as it becomes final, in time order."""
        start_s, end_s = (_exact_seconds(t) for t in (self._options.start_s, self._options.end_s))
        remaining = self._options.frame_count
        picked_count = 0
        # If the estimated index proves wrong, the windows left start again from an exact one.
        for exact in (False, True):
            with self._open(exact=exact) as (footage, pool):
                windows = split_windows(footage.index, footage.facts, remaining, start_s, end_s)
                shortest = min((len(window.frames) for window in windows), default=0)
                if not footage.index.is_exact and shortest < _MIN_ESTIMATED_WINDOW_FRAMES:
                    continue
                if not picked_count:
                    self._check_windows(footage, windows)
                for contests in search(
                    footage, self._judge, windows, self._options.effort, pool, self._on_progress
                ):
                    if not footage.index.is_exact and not all(
                        contest.candidates for contest in contests
                    ):
                        break
                    for picked in self._settle(footage, pool, contests):
                        picked_count += 1
                        yield picked
                    start_s, remaining = contests[-1].window.end_s, remaining - len(contests)
                else:
                    self._report_damage(footage, picked_count)
                    return

    @contextmanager
    def _open(self, *, exact: bool) -> Iterator[tuple[Footage, ThreadPoolExecutor]]:
        self._stopping.clear()
        with closing(
            Footage(self._path, self._label, self._check_stopping, exact=exact)
        ) as footage:
            pool = ThreadPoolExecutor(footage.thread_count, "decode")
            try:
                yield footage, pool
            finally:
                self._stopping.set()
                pool.shutdown(cancel_futures=True)

    def _check_stopping(self) -> None:
        if self._stopping.is_set():
            raise CancelledError

    def _check_windows(self, footage: Footage, windows: Sequence[Window]) -> None:
        self._window_count = len(windows)
        if not windows:
            first_s, end_s = (
                footage.facts.time_s(int(p)) for p in (footage.index.pts[0], footage.index.end_pts)
            )
            raise InputError(
                f"{self._label}: has no frame between start and end; "
                f"its frames run from {float(first_s):g} s to {float(end_s):g} s"
            )
        if len(windows) < self._options.frame_count:
            self.warnings.append(
                f"{self._options.frame_count} frames were asked for, but there are only "
                f"{len(windows)}; each is used once"
            )

    def _settle(
        self, footage: Footage, pool: ThreadPoolExecutor, contests: list[Contest]
    ) -> Iterator[Picked]:
        contests = [contest for contest in contests if contest.candidates]
        champions = play_knockout(self._judge, contests)
        choices = []
        for final in pool.map(functools.partial(Final, self._judge, footage), contests, champions):
            self._previous = final.choose(self._previous)
            choices.append(pool.submit(self._pick, footage, final, self._previous))
        return (choice.result() for choice in choices)

    def _pick(self, footage: Footage, final: Final, chosen: Candidate) -> Picked:
        winner, contest = final.explain(chosen), final.contest
        facts, window, time_s = footage.facts, contest.window, winner.candidate.time_s
        layout = lay_out(
            self._window_count, footage.display.size(winner.frame), self._options.width_px
        )
        since_first_s = time_s - facts.time_s(int(footage.index.pts[0]))
        pick = Pick(
            time_s=float(time_s),
            timecode=source_timecode(since_first_s, facts.frame_rate, facts.start_timecode),
            window_start_s=float(window.start_s),
            window_end_s=float(window.end_s),
            candidate_count=len(contest.candidates),
            score=winner.candidate.score,
            reasons=winner.reasons,
            thumbnail=footage.display.picture(winner.frame, layout.tile_size),
        )
        still_format = self._options.still_format
        return Picked(
            pick,
            layout,
            encode_picture(footage.display.picture(winner.frame), still_format)
            if still_format
            else None,
            _uniform_sample(footage, window, layout) if self._options.compare else None,
        )

    def _report_damage(self, footage: Footage, picked_count: int) -> None:
        if not picked_count:
            raise InputError(f"{self._label}: no frame of its video can be decoded")
        if footage.index.is_cut_off:
            end_s = float(footage.facts.time_s(footage.index.end_pts))
            self.warnings.append(f"the file is cut off; only its first {end_s:.1f} s could be read")
        if damaged_s := footage.damaged_times_s():
            self.warnings.append(
                f"the video is damaged at {float(damaged_s[0]):.1f} s"
                + (f" and in {len(damaged_s) - 1} later frames" if len(damaged_s) > 1 else "")
            )
        if picked_count < self._window_count:
            self.warnings.append(
                f"no frame could be decoded in {self._window_count - picked_count} of "
                f"{self._window_count} windows"
            )


def _uniform_sample(footage: Footage, window: Window, layout: StripLayout) -> Thumbnail | None:
    """The frame on show at the window's middle."""
    index, facts = footage.index, footage.facts
    middle = (
        index.pts.searchsorted(int((window.middle_s + facts.origin_s) / facts.time_base_s), "right")
        - 1
    )
    for decoded in list(footage.frames([int(index.pts[max(int(middle), window.frames[0])])])):
        return Thumbnail(
            float(facts.time_s(decoded.pts)),
            footage.display.picture(decoded.frame, layout.tile_size),
        )
    return None


def _exact_seconds(time_s: float | None) -> Fraction | None:
    """To the nanosecond, which is what a server is told."""
    return None if time_s is None else Fraction(round(time_s * 1e9), 10**9)
