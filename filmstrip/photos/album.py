"""Find the photos in a folder tree, and the files that belong with each."""

import os
from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from pathlib import Path

from filmstrip.disk.files import real_path
from filmstrip.disk.folders import PICTURE_EXTENSIONS, VIDEO_EXTENSIONS, walk_files
from filmstrip.options.limits import MAX_ALBUM_SIZE
from filmstrip.photos.load import looks_like_photo
from filmstrip.photos.twins import Recall, group_twins, is_raw_file
from triage_model.errors import LimitError

_COMPANION_EXTENSIONS = {".mov", ".mp4", ".aae", ".wav"}
# Sidecars, and the JPEG thumbnails that some cameras put beside their videos.
_IGNORED_EXTENSIONS = {".xmp", ".thm", *_COMPANION_EXTENSIONS, *VIDEO_EXTENSIONS}


@dataclass(frozen=True)
class Shot:
    """One press of the shutter."""

    files: tuple[Path, ...]
    """A photo, or a JPEG and its RAW twin. The quickest to read comes first."""
    companions: tuple[Path, ...] = ()
    """A Live Photo's video, Apple's edits, a voice note."""
    namesakes: tuple[Path, ...] = ()
    """Other shots' files that differ from one of these only in their extension."""


def find_shots(
    album: Path,
    skipped_folders: Collection[Path],
    unreadable: dict[Path, str],
    *,
    videos: list[Path] | None = None,
    recall: Recall = lambda read, path: read(path),
) -> list[Shot]:
    """Folders that cannot be listed go in `unreadable`, and videos of no shot in `videos`."""
    photos, others = list[Path](), list[Path]()
    for path in walk_files(album, skipped_folders, unreadable):
        (photos if _is_photo(path) else others).append(path)
        if len(photos) > 2 * MAX_ALBUM_SIZE:
            break  # Over the limit even if all are twins.
    photos = _without_repeated_links(photos)
    raw_count = sum(map(is_raw_file, photos))
    _check_size(album, max(raw_count, len(photos) - raw_count))
    groups = group_twins(photos, recall)
    _check_size(album, len(groups))
    photos_by_base = _by_base(photos)
    companions_by_base = _by_base(p for p in others if p.suffix.lower() in _COMPANION_EXTENSIONS)
    shots = []
    for files in groups:
        bases = _by_base(files)
        companions = (path for base in bases for path in companions_by_base[base])
        namesakes = (path for base in bases for path in photos_by_base[base] if path not in files)
        shots.append(Shot(files, tuple(companions), tuple(namesakes)))
    if videos is not None:
        taken = {path for shot in shots for path in shot.companions}
        videos += (p for p in others if p.suffix.lower() in VIDEO_EXTENSIONS and p not in taken)
    return shots


def _check_size(album: Path, shot_count: int) -> None:
    if shot_count > MAX_ALBUM_SIZE:
        raise LimitError(f"{album}: is over the limit of {MAX_ALBUM_SIZE:,} photos")


def _is_photo(path: Path) -> bool:
    extension = path.suffix.lower()
    return (
        extension in PICTURE_EXTENSIONS
        or is_raw_file(path)
        or (extension not in _IGNORED_EXTENSIONS and looks_like_photo(path))
    )


def _without_repeated_links(photos: list[Path]) -> list[Path]:
    """A file and the links to it are one photo, known by the file's own name if that is here."""
    if not (links := set(filter(os.path.islink, photos))):
        return photos
    names: dict[Path, Path] = {}
    for path in sorted(photos, key=links.__contains__):
        names.setdefault(real_path(path), path)
    return list(filter(set(names.values()).__contains__, photos))


def _by_base(paths: Iterable[Path]) -> dict[str, list[Path]]:
    """By folder and stem."""
    grouped: dict[str, list[Path]] = defaultdict(list)
    for path in paths:
        grouped[os.path.normcase(path.with_suffix(""))].append(path)
    return grouped
