"""The single best frame of a video."""

import dataclasses
from collections.abc import Iterable, Iterator

from filmstrip.jobs.summarize.presentation import Presenter
from filmstrip.jobs.summarize.winner import Winner
from filmstrip.results.summary import Picked
from filmstrip.video.windows import Window


class Poster:
    """Windows show different scenes, so the absolute score decides between their winners."""

    def __init__(self) -> None:
        self._best: Picked | None = None
        self._windows: list[Window] = []
        self._candidate_count = 0

    def enter(self, presenter: Presenter, winners: Iterable[Winner]) -> None:
        ranked = sorted(winners, key=lambda winner: -winner.score)
        self._windows += [winner.window for winner in ranked]
        self._candidate_count += sum(winner.candidate_count for winner in ranked)
        if ranked and (self._best is None or ranked[0].score > self._best.pick.score):
            self._best = presenter.present(ranked[0])

    def picks(self) -> Iterator[Picked]:
        """The best, if any was entered, with all the windows as its own."""
        if self._best:
            whole = dataclasses.replace(
                self._best.pick,
                window_start_s=float(min(window.start_s for window in self._windows)),
                window_end_s=float(max(window.end_s for window in self._windows)),
                candidate_count=self._candidate_count,
            )
            yield dataclasses.replace(self._best, pick=whole)
