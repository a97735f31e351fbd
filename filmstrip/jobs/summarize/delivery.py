"""Turn what a caller asks for into options, and put a summary's files where they belong."""

import io
import os
from collections.abc import Iterable
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path
from typing import IO, Unpack, cast

from filmstrip.disk.files import StrPath, real_path, refuse_url
from filmstrip.disk.outputs import Outputs
from filmstrip.export.formats import for_outputs, format_of
from filmstrip.export.web_page import link_from, quote_path
from filmstrip.jobs.summarize import naming
from filmstrip.jobs.summarize.unfolding import File, PickSource, unfold
from filmstrip.options import ExportOptions, SummaryKeywords, SummaryOptions
from filmstrip.results.summary import Pick, Summary
from filmstrip.sources.source import FileSource, Source
from triage_model.errors import OptionError, OutputError

type Destination = Path | IO[bytes] | str
"""A file, an open file, or a name in the result's `encoded`."""


class DeliveryKeywords(SummaryKeywords, total=False):
    """With those that say where the results of one video go."""

    output: StrPath | IO[bytes] | Iterable[StrPath | IO[bytes]]
    output_format: str | None
    frames_dir: StrPath | None
    stills: bool
    encode: str | Iterable[str]
    force: bool


@dataclass(frozen=True)
class Delivery:
    """What to pick, and which files to write."""

    video: Source
    export: ExportOptions
    names: dict[Destination, str]
    frames_dir: Path | None
    keeps_stills: bool
    is_local: bool
    force: bool

    @property
    def options(self) -> SummaryOptions:
        return self.export.asked

    def carry_out(self, source: PickSource, still_stem: str | None = None) -> Summary:
        """Stills are named after the video, unless a stem is given."""
        inputs = [] if self.video.is_remote else [self.video.path or Path(self.video.label)]
        outputs = Outputs(inputs, force=self.force, origin=naming.origin_of(self.video))
        folder = self.frames_dir
        stills = naming.Stills.of(self.video, folder, self.options, still_stem) if folder else None

        def write(path: Path, data: bytes) -> None:
            if path in outputs.written:
                raise OptionError(f"{path}: two different outputs would have this name")
            outputs.write(path, data)

        def settle(number: int, pick: Pick) -> Pick:
            if stills:
                pick = replace(pick, paths=stills.paths(number))
                for path, still in zip(pick.paths, pick.stills, strict=True):
                    write(path, still)
            return pick if self.keeps_stills else replace(pick, stills=())

        wanted = {place: (name, self._export_for(place)) for place, name in self.names.items()}
        held: list[File[Destination]] = []
        with outputs, closing(unfold(source, wanted, settle)) as events:
            self._prepare(outputs, stills)
            for event in events:
                match event:
                    case Summary():
                        summary = event
                    case File(Path() as path, name, data):
                        write(path.with_name(name), data)
                    case File():
                        held.append(event)
            _write_to_open_files(held, self.names)
        encoded = {file.name: file.data for file in held if isinstance(file.output, str)}
        return replace(summary, files=tuple(outputs.written), encoded=encoded)

    def _prepare(self, outputs: Outputs, stills: naming.Stills | None) -> None:
        """Refuse what can be refused before the work, and mark what it will leave stale."""
        for path in self.names:
            if isinstance(path, Path):
                outputs.prepare(path)
                outputs.retire(naming.companions_of(path))
        if stills:
            outputs.prepare(stills.paths(1)[0])
            earlier, most = stills.earlier(), self.options.max_pick_count
            outputs.retire(earlier)
            for number in set(earlier.values()):
                for path in stills.paths(number) if number <= (most or number) else ():
                    outputs.check(path)

    def _export_for(self, place: Destination) -> ExportOptions:
        video = self.video.path if self.is_local else None
        if video and isinstance(place, Path) and place.suffix.lower() == ".html":
            return replace(self.export, video_uri=link_from(place, video))
        return self.export


def plan_delivery(
    video: Source | Path,
    n: int | None = None,
    *,
    is_local: bool = True,
    **keywords: Unpack[DeliveryKeywords],
) -> Delivery:
    """From the arguments of `summarize`. `is_local` is False if only a server can see the video."""
    source = FileSource(video) if isinstance(video, Path) else video
    names = _name_outputs(
        keywords.pop("output", ()), keywords.pop("output_format", None), keywords.pop("encode", ())
    )
    folder, force = keywords.pop("frames_dir", None), keywords.pop("force", False)
    keeps_stills = keywords.pop("stills", False)
    options = SummaryOptions.from_keywords(
        {"n": n, **keywords}, with_stills=keeps_stills or folder is not None
    )
    if source.is_remote:
        uri = source.label
    elif is_local and source.path:
        uri = _file_uri(real_path(source.path))
    else:
        uri = quote_path(Path(source.label))
    export = ExportOptions(source.name, uri, for_outputs(options, names.values()))
    frames_dir = None if folder is None else Path(folder)
    return Delivery(source, export, names, frames_dir, keeps_stills, is_local, bool(force))


def _file_uri(path: Path) -> str:
    """`as_uri` imports a web client, which slows every start. Only Windows's drives need it."""
    return path.as_uri() if path.drive else f"file://{quote_path(path)}"


def _name_outputs(
    output: StrPath | IO[bytes] | Iterable[StrPath | IO[bytes]],
    output_format: str | None,
    encode: str | Iterable[str],
) -> dict[Destination, str]:
    names: dict[Destination, str] = {}
    is_single = isinstance(output, str | os.PathLike) or hasattr(output, "write")
    for one in cast("Iterable[StrPath | IO[bytes]]", [output] if is_single else output):
        if isinstance(one, str | os.PathLike):
            refuse_url(Path(one))
            format_of(Path(one))
            names[Path(one)] = Path(one).name
        elif isinstance(one, io.TextIOBase) or not hasattr(one, "write"):
            raise OptionError("an output must be a path, or a file open with mode 'wb'")
        else:
            own_name = getattr(one, "name", None)
            suffixes = "".join(Path(own_name).suffixes) if isinstance(own_name, str) else ""
            names[one] = f"output.{(output_format or suffixes or 'jpg').lstrip('.')}"
    if output_format and all(isinstance(place, Path) for place in names):
        raise OptionError("the format is for `-` or an open file; a path's ending gives its own")
    return names | {name: name for name in ([encode] if isinstance(encode, str) else encode)}


def _write_to_open_files(held: list[File[Destination]], names: dict[Destination, str]) -> None:
    for file in held:
        if not isinstance(file.output, str) and file.name != names[file.output]:
            raise OptionError(f"{names[file.output]}: comes as several files, so it needs a name")
    for file in held:
        if not isinstance(file.output, str | Path):
            try:
                file.output.write(file.data)
            except BrokenPipeError:
                raise
            except (OSError, ValueError) as error:
                raise OutputError(f"the output cannot be written: {error}") from error
