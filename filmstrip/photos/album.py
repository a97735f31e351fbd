"""Find the photos in a folder tree, and the files that belong with each."""

import os
from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from pathlib import Path

from filmstrip.folders import walk_files
from filmstrip.photos.load import looks_like_photo
from filmstrip.photos.raw import RAW_EXTENSIONS

# What a camera writes beside a RAW file, in the order in which they are best read.
_DEVELOPED_EXTENSIONS = (".jpg", ".jpeg", ".heic", ".heif", ".hif")
_PHOTO_EXTENSIONS = {
    *RAW_EXTENSIONS,
    *_DEVELOPED_EXTENSIONS,
    *(".avif", ".bmp", ".gif", ".jfif", ".jpe", ".mpo", ".png", ".tif", ".tiff", ".webp"),
}
_COMPANION_EXTENSIONS = {".mov", ".mp4", ".aae", ".wav"}
# Sidecars, and the JPEG thumbnails that some cameras put beside their videos.
_IGNORED_EXTENSIONS = {".xmp", ".thm"}


@dataclass(frozen=True)
class Shot:
    """One press of the shutter."""

    files: tuple[Path, ...]
    """A photo, or a JPEG and its RAW twin. The quickest to read comes first."""
    companions: tuple[Path, ...] = ()
    """A Live Photo's video, Apple's edits, a voice note."""


def find_shots(
    album: Path, skipped_folders: Collection[Path], unreadable: dict[Path, str]
) -> Iterator[Shot]:
    """Folders that cannot be listed are noted in `unreadable`."""
    by_stem: dict[tuple[Path, str], list[Path]] = defaultdict(list)
    for path in walk_files(album, skipped_folders, unreadable):
        by_stem[path.parent, os.path.normcase(path.stem)].append(path)
    for namesakes in by_stem.values():
        companions = tuple(p for p in namesakes if p.suffix.lower() in _COMPANION_EXTENSIONS)
        photos = [path for path in namesakes if path not in companions and _is_photo(path)]
        raws = [path for path in photos if path.suffix.lower() in RAW_EXTENSIONS]
        twins = [p for e in _DEVELOPED_EXTENSIONS for p in photos if raws and p.suffix.lower() == e]
        if raws:
            yield Shot((*twins, *raws), companions)
        for path in photos:
            if path not in twins and path not in raws:
                yield Shot((path,), () if raws else companions)


def _is_photo(path: Path) -> bool:
    extension = path.suffix.lower()
    return extension in _PHOTO_EXTENSIONS or (
        extension not in _IGNORED_EXTENSIONS and looks_like_photo(path)
    )
