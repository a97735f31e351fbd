"""Find a library's videos, and where the outputs of each belong."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from filmstrip.files import check_folder
from filmstrip.folders import VIDEO_EXTENSIONS, walk_files


def find_videos(
    folders: Sequence[Path], output: Path, unreadable: dict[Path, str]
) -> Iterator[tuple[Path, Path]]:
    """Each video, and its record. Several folders are mirrored from the parent that they share."""
    for folder in folders:
        check_folder(folder)
    roots = {folder: Path(os.path.abspath(folder)) for folder in folders}  # noqa: PTH100 (keeps links)
    shared = Path(os.path.commonpath(list(roots.values())))
    seen = set()
    for folder, root in roots.items():
        for video in walk_files(folder, (), unreadable):
            mirrored = output / root.relative_to(shared) / video.relative_to(folder)
            if video.suffix.lower() in VIDEO_EXTENSIONS and mirrored not in seen:
                seen.add(mirrored)
                yield video, mirrored.with_name(f"{video.name}.filmstrip.json")
