"""Turn what a caller asks for into options, gather the picks, and write the files."""

from collections.abc import Generator, Iterable, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Protocol

from filmstrip.export.formats import render
from filmstrip.export.web_page import link_from, quote_path
from filmstrip.files import StrPath, check_readable, output_paths, real_path
from filmstrip.jobs.summarize import naming
from filmstrip.limits import check_lut_size
from filmstrip.options import (
    EdlDialect,
    ExportOptions,
    Lut,
    StillFormat,
    SummaryOptions,
    for_outputs,
)
from filmstrip.outputs import Outputs
from filmstrip.provenance import Origin
from filmstrip.results.summary import Picked, Report, Summary
from triage_model.errors import OptionError


class PickSource(Protocol):
    """A picker here, or a call to a server."""

    def picks(self) -> Generator[Picked]: ...

    def report(self) -> Report:
        """Once the picks have ended."""


def gather(picks: Sequence[Picked], report: Report) -> Summary:
    samples = tuple(picked.uniform_sample for picked in picks if picked.uniform_sample)
    frames = tuple(picked.pick for picked in picks)
    return Summary(frames, report.video, picks[0].layout, report.warnings, samples)


@dataclass(frozen=True)
class Delivery:
    """What to pick, and which files to write."""

    video: Path
    options: SummaryOptions
    export: ExportOptions
    paths: list[Path]
    frames_dir: Path | None
    is_local: bool
    force: bool

    def carry_out(self, source: PickSource, still_stem: str | None = None) -> Summary:
        options, origin, folder = self.options, Origin.of(self.video), self.frames_dir
        is_open_ended = options.window_count is None and not options.poster
        digit_count = 4 if is_open_ended else max(len(str(options.window_count or 1)), 2)
        stem = still_stem or (folder and naming.still_stem(self.video, origin, folder))
        outputs = Outputs([self.video], force=self.force, origin=origin)

        def still_path(number: int) -> Path:
            name = f"{stem}.filmstrip-{number:0{digit_count}}"
            return Path(folder or "", f"{name}.{options.still_format}")

        def write(path: Path, data: bytes) -> None:
            if path in outputs.written:
                raise OptionError(f"{path}: two different outputs would have this name")
            outputs.write(path, data)

        with outputs, closing(source.picks()) as stream:
            for path in (*self.paths, *([still_path(1)] if folder else [])):
                outputs.prepare(path)
                if path.suffix.lower() == ".vtt":
                    outputs.retire(naming.sheets_of(path))
            if folder and stem:
                earlier = naming.stills_in(folder, stem)
                outputs.retire(earlier)
                for number in earlier.values():
                    if is_open_ended or number <= (options.window_count or 1):
                        outputs.check(still_path(number))
            picks = []
            for number, picked in enumerate(stream, 1):
                pick = picked.pick
                if picked.still is not None:
                    pick = replace(pick, path=still_path(number))
                    write(still_path(number), picked.still)
                picks.append(replace(picked, pick=pick, still=None))
            summary = gather(picks, source.report())
            for path in self.paths:
                for name, data in render(summary, path.name, self._export_for(path)):
                    write(path.with_name(name), data)
        return replace(summary, files=tuple(outputs.written))

    def _export_for(self, path: Path) -> ExportOptions:
        if self.is_local and path.suffix.lower() == ".html":
            return replace(self.export, video_uri=link_from(path, self.video))
        return self.export


def plan_delivery(
    video: Path,
    n: int | None = None,
    *,
    is_local: bool = True,
    output: StrPath | Iterable[StrPath] = (),
    frames_dir: StrPath | None = None,
    frame_format: StillFormat = "jpg",
    lut: StrPath | None = None,
    edl_dialect: EdlDialect = "avid",
    timeline_start: str | None = None,
    force: bool = False,
    **settings: Any,
) -> Delivery:
    """From the arguments of `summarize`. `is_local` is False if only a server can see the video."""
    paths = list(dict.fromkeys(output_paths(output)))
    still_format = None if frames_dir is None else frame_format
    options = SummaryOptions(
        frame_count=n, still_format=still_format, lut=_read_lut(lut), **settings
    )
    uri = real_path(video).as_uri() if is_local else quote_path(video)
    export = ExportOptions(video.name, uri, edl_dialect, timeline_start)
    folder = None if frames_dir is None else Path(frames_dir)
    return Delivery(video, for_outputs(options, paths), export, paths, folder, is_local, force)


def _read_lut(path: StrPath | None) -> Lut | None:
    if path is None:
        return None
    check_readable(Path(path))
    check_lut_size(Path(path).stat().st_size)
    return Lut(str(path), Path(path).read_bytes())
