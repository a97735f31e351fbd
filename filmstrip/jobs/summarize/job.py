"""The summarize job: pick frames, and write the files that were asked for."""

import dataclasses
import os
from collections.abc import Callable, Generator, Iterable
from contextlib import closing
from pathlib import Path
from typing import Protocol

from filmstrip.export.formats import check_summary_format, write_summary
from filmstrip.files import Outputs, StrPath
from filmstrip.jobs.summarize.picking import Picked, Picker
from filmstrip.options import DEFAULT_FRAME_COUNT, Effort, StillFormat, SummaryOptions
from filmstrip.results import Summary
from triage_model.judge import Device, load_judge


def summarize(
    video: StrPath,
    n: int = DEFAULT_FRAME_COUNT,
    *,
    output: StrPath | Iterable[StrPath] = (),
    frames_dir: StrPath | None = None,
    frame_format: StillFormat = "jpg",
    effort: Effort = "balanced",
    start_s: float | None = None,
    end_s: float | None = None,
    width_px: int | None = None,
    compare: bool = False,
    model: StrPath | None = None,
    device: Device = "auto",
    on_progress: Callable[[float], None] | None = None,
) -> Summary:
    """Cut a video into `n` equal windows and pick the best frame in each.

    Files are written only if asked for, and only if the whole job succeeds.

    Args:
        video: The video file.
        n: How many frames to pick.
        output: Where to write the strip. The extension chooses the format. Several paths are fine.
        frames_dir: A folder for each pick as a full-size still.
        frame_format: The format of those stills. PNG is lossless, larger and slower.
        effort: `thorough` sees 30 frames in each window. `balanced` does so where that is cheap,
            and otherwise starts from keyframes and looks harder in poor windows. `fast` does the
            same on a smaller budget.
        start_s: Ignore frames before this time.
        end_s: Ignore frames from this time on.
        width_px: The width of the strip, which also sets the size of each pick's `thumbnail`.
        compare: Draw each window's middle frame above its pick.
        model: A model folder to use in place of the shipped model.
        device: Where the model runs.
        on_progress: Called with the share done, 0 to 1, from any thread.

    Raises:
        FilmstripError: With a one-line message that names the cause.
    """
    options = SummaryOptions(
        frame_count=n,
        effort=effort,
        start_s=start_s,
        end_s=end_s,
        width_px=width_px,
        compare=compare,
        still_format=None if frames_dir is None else frame_format,
    )
    picker = Picker(Path(video), options, load_judge(model, device), on_progress=on_progress)
    return deliver(picker, Path(video), options, output, frames_dir)


class PickSource(Protocol):
    warnings: list[str]

    def picks(self) -> Generator[Picked, None, None]: ...


def deliver(
    source: PickSource,
    video: Path,
    options: SummaryOptions,
    output: StrPath | Iterable[StrPath],
    frames_dir: StrPath | None,
) -> Summary:
    """Gather picks into a summary, and write its files."""
    paths = [Path(output)] if isinstance(output, str | os.PathLike) else [Path(p) for p in output]
    digit_count = max(len(str(options.frame_count)), 2)

    def still_path(number: int) -> Path:
        return Path(
            frames_dir or "",
            f"{video.stem}.filmstrip-{number:0{digit_count}}.{options.still_format}",
        )

    with Outputs([video]) as outputs, closing(source.picks()) as stream:
        for path in paths:
            check_summary_format(path)
            outputs.prepare(path)
        if frames_dir is not None:
            outputs.prepare(still_path(1))
        picks, samples, layouts = [], [], []
        for number, picked in enumerate(stream, 1):
            pick = picked.pick
            if picked.still is not None:
                pick = dataclasses.replace(pick, path=still_path(number))
                with outputs.open(still_path(number)) as file:
                    file.write(picked.still)
            picks.append(pick)
            layouts.append(picked.layout)
            if picked.uniform_sample is not None:
                samples.append(picked.uniform_sample)
        summary = Summary(tuple(picks), layouts[0], tuple(source.warnings), tuple(samples))
        for path in paths:
            with outputs.open(path) as file:
                write_summary(summary, path.suffix, file)
    return summary
