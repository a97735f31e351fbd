"""From a video file to a stream of picks. Nothing here writes a file."""

import functools
import operator
from collections.abc import Callable, Generator, Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from filmstrip.disk.files import StrPath
from filmstrip.jobs.summarize.choosers import Due, chooser_for
from filmstrip.jobs.summarize.contest import Candidate
from filmstrip.jobs.summarize.dissolves import NEIGHBOUR_COUNT
from filmstrip.jobs.summarize.offers import make_offers
from filmstrip.jobs.summarize.presentation import Presenter
from filmstrip.jobs.summarize.reading import Reading, read_video
from filmstrip.jobs.summarize.search import search
from filmstrip.jobs.summarize.tally import Tally
from filmstrip.jobs.summarize.windowing import windows_for
from filmstrip.options import SummaryOptions
from filmstrip.results.summary import Picked, Report
from filmstrip.sources.source import Source
from filmstrip.video.lut import parse_cube
from filmstrip.video.windows import Window
from triage_model.runtime.judge import Judge

# Of the progress shown, since finding cuts skims the whole video.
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
        self._options, self._judge = options, judge
        self._on_progress = on_progress or (lambda _: None)
        lut = parse_cube(options.lut.data, options.lut.name) if options.lut else None
        self._read = functools.partial(
            read_video, path, label or str(path), decoder_name=options.decoder, lut=lut
        )
        self._bank = None
        if options.enhance:
            from triage_model.enhance.bank import read_bank

            self._bank = read_bank(bank)
        self._tally, self._chooser = Tally(), chooser_for(options, judge)
        self._report: Report | None = None

    def report(self) -> Report:
        assert self._report is not None, "the picks come first"
        return self._report

    def picks(self) -> Generator[Picked]:
        """Each pick as it becomes final, in time order."""
        # If the estimated index proves wrong, the windows left start again from an exact one.
        for exact in (self._options.shots, True):
            with self._read(exact=exact) as reading:
                yield from self._picks_from(reading)
            if self._report:
                return

    def _picks_from(self, reading: Reading) -> Iterator[Picked]:
        """Ends with no report if the index proves wrong."""
        footage, tally = reading.footage, self._tally

        def pick_count() -> int:
            return self._chooser.pick_count(tally.window_count)

        @functools.cache
        def presenter() -> Presenter:
            return Presenter(footage, self._options, pick_count(), self._judge, self._bank)

        if (windows := self._windows_left(reading)) is None:
            return
        if self._options.at_s:
            rounds: Iterable[Iterable[Due]] = [self._due_at_times(reading, windows)]
        else:
            rounds = self._due_by_search(reading, windows) if windows else ()
        for some in rounds:
            tasks = (functools.partial(self._present, presenter(), due) for due in some)
            yield from reading.pool.map(operator.call, tasks, buffersize=footage.thread_count)
        if tally.is_complete:
            tally.check(footage)
            warnings = tally.warnings(footage, self._options, pick_count())
            self._report = Report(presenter().video_info(), (*warnings, *presenter().warnings()))

    def _windows_left(self, reading: Reading) -> list[Window] | None:
        tally = self._tally
        windows = windows_for(
            reading,
            self._options,
            self._chooser.equal_window_count - tally.settled_count,
            tally.settled_until_s,
            lambda share: self._on_progress(_CUT_SEARCH_SHARE * share),
        )
        tally.window_count = tally.settled_count + len(windows or ())
        return windows

    def _due_at_times(self, reading: Reading, windows: list[Window]) -> Iterator[Due]:
        from filmstrip.jobs.summarize.moments import winners_at

        footage, tally = reading.footage, self._tally
        tally.settled_count = len(windows)
        for winner in winners_at(footage, self._judge, windows, reading.pool):
            tally.filled_count += 1
            self._on_progress(tally.filled_count / len(windows))
            yield winner.at_hand

    def _due_by_search(self, reading: Reading, windows: list[Window]) -> Iterator[Iterable[Due]]:
        """For each batch of windows, the winners that it makes final."""
        footage, tally, effort = reading.footage, self._tally, self._options.effort
        batches = search(footage, self._judge, windows, effort, reading.pool, self._show_search)
        latest: list[Candidate] = []
        for contests in reading.one_ahead(batches):
            filled = [contest for contest in contests if contest.candidates]
            if len(filled) < len(contests) and not footage.index.is_exact:
                break
            tally.settled_count += len(contests)
            tally.filled_count += len(filled)
            tally.settled_until_s = contests[-1].window.end_s
            offers = make_offers(self._judge, filled, latest)
            yield self._chooser.add(reading, offers, are_last=tally.is_complete)
            latest = [
                replace(one, frame=None) for one in contests[-1].in_time_order()[-NEIGHBOUR_COUNT:]
            ]
            del contests[:], filled, offers  # Frees their frames while the next batch is awaited.
            footage.close_spare_decoders()
        yield self._chooser.finish(reading, is_last=tally.is_complete)

    def _present(self, presenter: Presenter, due: Due) -> Picked:
        winner = due()
        if not winner.is_blank:
            self._tally.shows_something = True
        return presenter.present(winner)

    def _show_search(self, share: float) -> None:
        before = _CUT_SEARCH_SHARE * self._options.shots
        self._on_progress(before + (1 - before) * share)
