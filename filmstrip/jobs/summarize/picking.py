"""From a video file to a stream of picks. Nothing here writes a file."""

import functools
import threading
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import CancelledError, Executor, ThreadPoolExecutor
from contextlib import closing, contextmanager
from dataclasses import replace
from fractions import Fraction
from pathlib import Path

from filmstrip.files import StrPath
from filmstrip.jobs.summarize.contest import Candidate, Contest
from filmstrip.jobs.summarize.dissolves import NEIGHBOUR_COUNT
from filmstrip.jobs.summarize.finals import Final
from filmstrip.jobs.summarize.highlights import Highlights
from filmstrip.jobs.summarize.offers import Offer, make_offers
from filmstrip.jobs.summarize.presentation import Presenter
from filmstrip.jobs.summarize.search import search
from filmstrip.jobs.summarize.strip import Strip
from filmstrip.jobs.summarize.winner import Winner
from filmstrip.options import SummaryOptions
from filmstrip.results.summary import Picked, Report
from filmstrip.sources.source import Source
from filmstrip.video.cuts import find_cuts
from filmstrip.video.footage import Footage
from filmstrip.video.lut import parse_cube
from filmstrip.video.windows import Window, split_at, split_every, split_windows
from triage_model.errors import InputError
from triage_model.ranking.reasons import BLANK
from triage_model.runtime.judge import Judge

# An estimated index can be a few frames out, which only short windows notice.
_MIN_ESTIMATED_WINDOW_FRAMES = 16
# Of the progress shown, since finding cuts decodes every frame.
_CUT_SEARCH_SHARE = 0.8


class Picker:
    """One summary of one video."""

    def __init__(
        self,
        path: Path | Source,
        options: SummaryOptions,
        judge: Judge,
        *,
        bank: StrPath | None = None,
        label: str | None = None,
        on_progress: Callable[[float], None] | None = None,
    ) -> None:
        """`on_progress` gets the share done, from any thread. Messages call the file `label`."""
        self._path, self._options, self._judge = path, options, judge
        self._label = label or str(path)
        self._on_progress = on_progress or (lambda _: None)
        self._lut = parse_cube(options.lut.data, options.lut.name) if options.lut else None
        self._bank = None
        if options.enhance:
            from triage_model.enhance.bank import read_bank

            self._bank = read_bank(bank)
        self._stopping = threading.Event()
        self._window_count = self._settled_count = self._picked_count = 0
        self._previous: Candidate | None = None
        self._latest: list[Candidate] = []
        self._strip = Strip(judge)
        moment_count = options.best_count or int(options.poster)
        self._highlights = Highlights(judge, moment_count) if moment_count else None
        self._shows_nothing = True
        self._start_s = _exact_seconds(options.start_s)
        self._report: Report | None = None

    def report(self) -> Report:
        assert self._report is not None, "the picks come first"
        return self._report

    def picks(self) -> Generator[Picked]:
        """Each pick as it becomes final, in time order."""
        # If the estimated index proves wrong, the windows left start again from an exact one.
        for exact in (self._options.shots or bool(self._options.at_s), True):
            with self._open(exact=exact) as (footage, pool, searcher):
                if self._options.at_s:
                    yield from self._picks_at(footage, pool)
                elif windows := self._windows_left(footage, pool):
                    yield from self._picks_in(footage, pool, searcher, windows)
                if self._report:
                    return

    def _picks_at(self, footage: Footage, pool: Executor) -> Iterator[Picked]:
        from filmstrip.jobs.summarize.moments import windows_at, winners_at

        windows = windows_at(footage, self._options.at_s)
        self._window_count = len(windows)
        presenter = self._presenter(footage, len(windows))
        winners = winners_at(footage, self._judge, windows, pool)
        for picked in pool.map(presenter.present, winners, buffersize=footage.thread_count):
            self._picked_count += 1
            self._on_progress(self._picked_count / len(windows))
            yield picked
        self._conclude(footage, presenter)

    def _picks_in(
        self, footage: Footage, pool: Executor, searcher: Executor, windows: list[Window]
    ) -> Iterator[Picked]:
        """Ends with no report if the index proves wrong."""
        presenter = self._presenter(footage, self._window_count)
        batches = search(footage, self._judge, windows, self._options.effort, pool, self._show)
        for contests in _one_ahead(batches, searcher):
            if not (footage.index.is_exact or all(contest.candidates for contest in contests)):
                break
            self._settled_count += len(contests)
            self._start_s = contests[-1].window.end_s
            yield from self._settle(footage, pool, presenter, contests)
            contests.clear()  # Frees their frames while the next batch is awaited.
            footage.close_spare_decoders()
        yield from self._present(footage, pool, presenter, self._strip.finish())
        if self._settled_count < self._window_count:
            return
        if self._highlights and self._picked_count:
            presenter = self._presenter(footage, self._highlights.chosen_count())
            winners = map(self._noted, self._highlights.winners(footage))
            yield from pool.map(presenter.present, winners, buffersize=footage.thread_count)
        self._conclude(footage, presenter)

    def _settle(
        self, footage: Footage, pool: Executor, presenter: Presenter, contests: list[Contest]
    ) -> Iterator[Picked]:
        filled = [contest for contest in contests if contest.candidates]
        windows = make_offers(self._judge, filled, self._latest)
        self._latest = [
            replace(one, frame=None) for one in contests[-1].in_time_order()[-NEIGHBOUR_COUNT:]
        ]
        self._picked_count += len(windows)
        if not self._highlights:
            yield from self._present(footage, pool, presenter, self._strip.add(windows))
            return
        offers = [offer for window in windows for offer in window]
        finals = pool.map(functools.partial(Final, self._judge, footage), offers)
        for offer, final in zip(offers, finals, strict=True):
            self._highlights.enter(footage, offer, final)

    def _present(
        self, footage: Footage, pool: Executor, presenter: Presenter, offers: Iterable[Offer]
    ) -> Iterator[Picked]:
        def present(final: Final, chosen: Candidate) -> Picked:
            return presenter.present(self._noted(final.winner(chosen)))

        tasks = []
        for final in pool.map(functools.partial(Final, self._judge, footage), offers):
            self._previous = final.choose(self._previous)
            tasks.append(pool.submit(present, final, self._previous))
        yield from (task.result() for task in tasks)

    def _noted(self, winner: Winner) -> Winner:
        if winner.reasons != (BLANK,):
            self._shows_nothing = False
        return winner if self._options.best_count else replace(winner, rank=None)

    def _presenter(self, footage: Footage, pick_count: int) -> Presenter:
        return Presenter(footage, self._options, pick_count, self._judge, self._bank)

    def _conclude(self, footage: Footage, presenter: Presenter) -> None:
        warnings = (*self._warnings(footage), *presenter.warnings())
        self._report = Report(presenter.video_info(), warnings)

    @contextmanager
    def _open(self, *, exact: bool) -> Iterator[tuple[Footage, Executor, Executor]]:
        self._stopping.clear()
        footage = Footage(
            self._path,
            self._label,
            self._check_stopping,
            exact=exact,
            decoder_name=self._options.decoder,
            lut=self._lut,
        )
        with closing(footage):
            pool = ThreadPoolExecutor(footage.thread_count, "decode")
            searcher = ThreadPoolExecutor(1, "search")
            try:
                yield footage, pool, searcher
            finally:
                self._stopping.set()
                pool.shutdown(cancel_futures=True)
                searcher.shutdown()

    def _check_stopping(self) -> None:
        if self._stopping.is_set():
            raise CancelledError

    def _show(self, share: float) -> None:
        before = _CUT_SEARCH_SHARE * self._options.shots
        self._on_progress(before + (1 - before) * share)

    def _windows_left(self, footage: Footage, pool: Executor) -> list[Window]:
        """Empty if they are too short for an estimated index."""
        windows = self._windows(footage, pool)
        shortest = min((len(window.frames) for window in windows[:-1] or windows), default=0)
        if not footage.index.is_exact and shortest < _MIN_ESTIMATED_WINDOW_FRAMES:
            return []
        self._window_count = self._settled_count + len(windows)
        self._check_windows(footage)
        if not windows:
            self._conclude(footage, self._presenter(footage, self._window_count))
        return windows

    def _windows(self, footage: Footage, pool: Executor) -> list[Window]:
        options, index, facts = self._options, footage.index, footage.facts
        start_s, end_s = self._start_s, _exact_seconds(options.end_s)
        if every_s := _exact_seconds(options.every_s):
            return split_every(index, facts, every_s, start_s, end_s)
        count = self._highlights.window_count if self._highlights else options.window_count or 1
        windows = split_windows(index, facts, count - self._settled_count, start_s, end_s)
        if not (options.shots and windows):
            return windows
        cuts = find_cuts(
            footage, windows[0].frames, pool, lambda s: self._on_progress(_CUT_SEARCH_SHARE * s)
        )
        return split_at(index, facts, windows[0], cuts)

    def _check_windows(self, footage: Footage) -> None:
        if not self._window_count:
            index = footage.index
            first_s, end_s = (footage.facts.time_s(int(p)) for p in (index.pts[0], index.end_pts))
            raise InputError(
                f"{self._label}: has no frame between start and end; "
                f"its frames run from {float(first_s):g} s to {float(end_s):g} s"
            )

    def _warnings(self, footage: Footage) -> Iterator[str]:
        if not self._picked_count:
            raise InputError(f"{self._label}: no frame of its video can be decoded")
        asked_count = self._options.window_count or self._options.best_count or 0
        given_count = self._highlights.chosen_count() if self._highlights else self._window_count
        if given_count < asked_count:
            yield (
                f"{asked_count} frames were asked for, but there are only "
                f"{given_count}; each is used once"
            )
        if self._shows_nothing and not self._options.at_s:
            yield "every frame that was examined is blank"
        if footage.index.is_cut_off:
            end_s = float(footage.facts.time_s(footage.index.end_pts))
            yield f"the file is cut off; only its first {end_s:.1f} s could be read"
        if damaged_s := footage.damaged_times_s():
            later = f" and in {len(damaged_s) - 1} later frames" if len(damaged_s) > 1 else ""
            yield f"the video is damaged at {float(damaged_s[0]):.1f} s{later}"
        if missing_count := self._window_count - self._picked_count:
            yield f"no frame could be decoded in {missing_count} of {self._window_count} windows"


def _one_ahead(batches: Iterator[list[Contest]], searcher: Executor) -> Iterator[list[Contest]]:
    """The next windows are searched while these are settled, so that no core waits for another."""
    coming = searcher.submit(next, batches, None)
    while contests := coming.result():
        coming = searcher.submit(next, batches, None)
        yield contests


def _exact_seconds(time_s: float | None) -> Fraction | None:
    """To the nanosecond, which is what a server is told."""
    return None if time_s is None else Fraction(round(time_s * 1e9), 10**9)
