"""Gather a stream of picks into a summary, and write its files."""

import dataclasses
import os
from collections.abc import Generator, Iterable, Sequence
from contextlib import closing
from pathlib import Path

from filmstrip.export.formats import check_summary_format, write_summary
from filmstrip.files import Outputs, StrPath
from filmstrip.options import SummaryOptions
from filmstrip.results import Picked, Summary


def gather(picks: Sequence[Picked], warnings: Sequence[str]) -> Summary:
    samples = tuple(picked.uniform_sample for picked in picks if picked.uniform_sample)
    return Summary(
        tuple(picked.pick for picked in picks), picks[0].layout, tuple(warnings), samples
    )


def deliver(
    stream: Generator[Picked, None, None],
    warnings: Sequence[str],
    video: Path,
    options: SummaryOptions,
    output: StrPath | Iterable[StrPath],
    frames_dir: StrPath | None,
) -> Summary:
    """`warnings` is read once the stream has ended."""
    paths = [Path(output)] if isinstance(output, str | os.PathLike) else [Path(p) for p in output]
    digit_count = max(len(str(options.frame_count)), 2)

    def still_path(number: int) -> Path:
        return Path(
            frames_dir or "",
            f"{video.stem}.filmstrip-{number:0{digit_count}}.{options.still_format}",
        )

    with Outputs([video]) as outputs, closing(stream):
        for path in paths:
            check_summary_format(path)
            outputs.prepare(path)
        if frames_dir is not None:
            outputs.prepare(still_path(1))
        picks = []
        for number, picked in enumerate(stream, 1):
            pick = picked.pick
            if picked.still is not None:
                pick = dataclasses.replace(pick, path=still_path(number))
                with outputs.open(still_path(number)) as file:
                    file.write(picked.still)
            picks.append(dataclasses.replace(picked, pick=pick, still=None))
        summary = gather(picks, warnings)
        for path in paths:
            with outputs.open(path) as file:
                write_summary(summary, path.suffix, file)
    return summary
