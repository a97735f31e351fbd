"""The names that a summary's files get when the caller gives none. Two videos never share one."""

import itertools
import re
from collections.abc import Callable, Iterable
from pathlib import Path

from filmstrip.outputs import writing
from filmstrip.provenance import Origin, is_from_another


def default_strip(video: Path, origin: Origin) -> Path:
    """In the current folder."""

    def strip(stem: str) -> Path:
        return Path(f"{stem}.filmstrip.jpg")

    return strip(_free_stem(video, origin, lambda stem: [strip(stem)]))


def still_stem(video: Path, origin: Origin, folder: Path) -> str:
    return _free_stem(video, origin, lambda stem: stills_in(folder, stem))


def stills_in(folder: Path, stem: str) -> dict[Path, int]:
    """The files named as stills of this stem, in any size and format, with their numbers."""
    return _numbered(folder, rf"{re.escape(stem)}\.filmstrip-(\d+)(-\d+w)?\.\w+")


def sheets_of(cues: Path) -> Iterable[Path]:
    return _numbered(cues.parent, rf"{re.escape(cues.stem)}-sheet(\d+)\.jpg")


def _numbered(folder: Path, pattern: str) -> dict[Path, int]:
    with writing(folder):
        paths = list(folder.iterdir()) if folder.is_dir() else []
    # Where the file system ignores case, so must the search for a name's owner.
    found = {path: re.fullmatch(pattern, path.name, re.IGNORECASE) for path in paths}
    return {path: int(match[1]) for path, match in found.items() if match}


def _free_stem(video: Path, origin: Origin, files_of: Callable[[str], Iterable[Path]]) -> str:
    """The first of `a`, `a.mp4`, `a.mp4-2` and so on that no other video's files have."""
    numbered = (f"{video.name}-{number}" for number in itertools.count(2))
    return next(
        stem
        for stem in itertools.chain((video.stem, video.name), numbered)
        if not any(is_from_another(path, origin) for path in files_of(stem))
    )
