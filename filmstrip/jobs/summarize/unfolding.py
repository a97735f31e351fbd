"""The one way from picks to files, whether they are then written here or sent to a client."""

from collections.abc import Callable, Generator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from typing import Protocol

from filmstrip.export.formats import render
from filmstrip.options import ExportOptions
from filmstrip.results.summary import Pick, Picked, Report, Summary


class PickSource(Protocol):
    """A picker here, or a call to a server."""

    def picks(self) -> Generator[Picked]: ...

    def report(self) -> Report:
        """Once the picks have ended."""


@dataclass(frozen=True)
class File[Output]:
    output: Output
    """What was asked for, which this file is or goes with."""
    name: str
    data: bytes = field(repr=False)


def unfold[Output](
    source: PickSource,
    outputs: Mapping[Output, tuple[str, ExportOptions]],
    settle: Callable[[int, Pick], Pick] = lambda _, pick: replace(pick, stills=()),
) -> Generator[Picked | Summary | File[Output]]:
    """Each pick as it becomes final, then the summary, then the files of each named output.

    `settle` is given each pick with its number, from 1, and returns what the summary keeps of it.
    """
    picks = []
    with closing(source.picks()) as stream:
        for number, picked in enumerate(stream, 1):
            yield picked
            picks.append(replace(picked, pick=settle(number, picked.pick)))
    yield (summary := _gather(picks, source.report()))
    for output, (name, options) in outputs.items():
        yield from (File(output, *file) for file in render(summary, name, options))


def _gather(picks: Sequence[Picked], report: Report) -> Summary:
    samples = tuple(picked.uniform_sample for picked in picks if picked.uniform_sample)
    frames = tuple(picked.pick for picked in picks)
    return Summary(frames, report.video, picks[0].layout, report.warnings, samples)
