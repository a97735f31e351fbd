"""The two ways from what windows offer to winners: one from each window, or the best of all."""

import functools
import itertools
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Protocol

from filmstrip.jobs.summarize.contest import Candidate
from filmstrip.jobs.summarize.finals import Final
from filmstrip.jobs.summarize.highlights import Highlights
from filmstrip.jobs.summarize.offers import Offer
from filmstrip.jobs.summarize.reading import Reading
from filmstrip.jobs.summarize.strip import Strip
from filmstrip.jobs.summarize.winner import Winner
from filmstrip.options import SummaryOptions
from triage_model.runtime.judge import Judge

type Due = Callable[[], Winner]
"""A winner whose frame may have to be decoded again, on any thread."""


class Chooser(Protocol):
    equal_window_count: int
    """How many to search, unless the options cut the video in another way."""

    def add(
        self, reading: Reading, windows: Sequence[Sequence[Offer]], *, are_last: bool
    ) -> Iterable[Due]:
        """Windows come in time order, and so do the winners."""

    def finish(self, reading: Reading, *, is_last: bool) -> Iterable[Due]:
        """Unless this reading `is_last`, another will bring the windows that are left."""

    def pick_count(self, window_count: int) -> int:
        """Known by the time that the first winner is due."""


def chooser_for(options: SummaryOptions, judge: Judge) -> Chooser:
    if moment_count := options.best_count or int(options.poster):
        return _BestOfAll(judge, moment_count)
    return _OneFromEach(judge, options.window_count or 1)


class _OneFromEach:
    def __init__(self, judge: Judge, window_count: int) -> None:
        self._judge, self._strip = judge, Strip(judge)
        self._previous: Candidate | None = None
        self.equal_window_count = window_count

    def add(
        self, reading: Reading, windows: Sequence[Sequence[Offer]], *, are_last: bool
    ) -> Iterable[Due]:
        # In one round, so that no core waits between two.
        rest = self._strip.finish() if are_last else ()
        return self._winners(reading, itertools.chain(self._strip.add(windows), rest))

    def finish(self, reading: Reading, *, is_last: bool) -> Iterable[Due]:
        return self._winners(reading, self._strip.finish())

    def pick_count(self, window_count: int) -> int:
        return window_count

    def _winners(self, reading: Reading, offers: Iterable[Offer]) -> Iterator[Due]:
        for final in _finals(self._judge, reading, offers):
            self._previous = final.choose(self._previous)
            yield functools.partial(final.winner, self._previous)


class _BestOfAll:
    def __init__(self, judge: Judge, count: int) -> None:
        self._judge, self._highlights = judge, Highlights(judge, count)
        self.equal_window_count = self._highlights.window_count

    def add(
        self, reading: Reading, windows: Sequence[Sequence[Offer]], *, are_last: bool
    ) -> Iterable[Due]:
        offers = [offer for window in windows for offer in window]
        for offer, final in zip(offers, _finals(self._judge, reading, offers), strict=True):
            self._highlights.enter(reading.footage, offer, final)
        return ()

    def finish(self, reading: Reading, *, is_last: bool) -> Iterable[Due]:
        if is_last and self._highlights.chosen_count():
            winners = self._highlights.winners(reading.footage, reading.pool)
            yield from (winner.at_hand for winner in winners)

    def pick_count(self, window_count: int) -> int:
        return self._highlights.chosen_count()


def _finals(judge: Judge, reading: Reading, offers: Iterable[Offer]) -> Iterator[Final]:
    return reading.pool.map(functools.partial(Final, judge, reading.footage), offers)
