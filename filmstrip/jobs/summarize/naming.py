"""The names that a summary's files get when the caller gives none. Two videos never share one."""

import itertools
import os
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from filmstrip.disk.outputs import writing
from filmstrip.disk.provenance import Origin, is_from_another
from filmstrip.export.formats import format_of
from filmstrip.options import SummaryOptions
from filmstrip.sources.source import Source

# A name holds 255 bytes, and this leaves room for what follows the stem.
_MAX_STEM_BYTES = 220


def origin_of(video: Source) -> Origin:
    label = os.fsencode(video.label)
    return Origin.of(video.path) if video.path else Origin.named(label, label)


def default_strip(video: Source) -> Path:
    """In the current folder."""

    def strip(stem: str) -> Path:
        return Path(f"{stem}.filmstrip.jpg")

    return strip(_free_stem(video, lambda stem: [strip(stem)]))


@dataclass(frozen=True)
class Stills:
    """The stills of one video in one folder."""

    folder: Path
    stem: str
    options: SummaryOptions

    @classmethod
    def of(cls, video: Source, folder: Path, options: SummaryOptions, stem: str | None) -> Self:
        stem = stem or _free_stem(video, lambda stem: cls(folder, stem, options).earlier())
        return cls(folder, stem, options)

    def paths(self, number: int) -> tuple[Path, ...]:
        """One for each width."""
        options, widths_px = self.options, self.options.still_widths_px
        digit_count = max(len(str(options.max_pick_count or 1000)), 2)
        name = f"{self.stem}.filmstrip-{number:0{digit_count}}"
        sizes = [f"-{width_px}w" for width_px in widths_px] if len(widths_px) > 1 else [""]
        return tuple(self.folder / f"{name}{size}.{options.still_format}" for size in sizes)

    def earlier(self) -> dict[Path, int]:
        """The files with such names, in any size and format, with their numbers."""
        found = _matching(self.folder, self.stem, r"\.filmstrip-(\d+)(-\d+w)?\.\w+")
        return {path: int(match[1]) for path, match in found.items()}


def companions_of(output: Path) -> Iterable[Path]:
    """The files that went with an earlier output of this name."""
    pattern = format_of(output).companions
    return _matching(output.parent, output.stem, pattern) if pattern else ()


def _matching(folder: Path, stem: str, pattern: str) -> dict[Path, re.Match[str]]:
    """The files named with this stem, in another case too if the file system ignores that."""
    start, found = stem.lower(), {}
    with writing(folder):
        for name in os.listdir(folder) if folder.is_dir() else ():  # noqa: PTH208 (names are faster)
            rest = name[len(stem) :]
            if name.lower().startswith(start) and (match := re.fullmatch(pattern, rest)):
                found[folder / (stem + rest)] = match
    return {path: match for path, match in found.items() if path.exists()}


def _free_stem(video: Source, files_of: Callable[[str], Iterable[Path]]) -> str:
    """The first of `a`, `a.mp4`, `a.mp4-2` and so on that no other video's files have."""
    origin, (stem, name) = origin_of(video), map(_with_room, (video.stem, video.name))
    return next(
        one
        for one in itertools.chain((stem, name), (f"{name}-{n}" for n in itertools.count(2)))
        if not any(is_from_another(path, origin) for path in files_of(one))
    )


def _with_room(stem: str) -> str:
    stem = stem[:_MAX_STEM_BYTES]
    while len(os.fsencode(stem)) > _MAX_STEM_BYTES:
        stem = stem[:-1]
    return stem
