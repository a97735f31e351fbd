"""Find a library's videos, and where the outputs of each belong."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from filmstrip.disk.files import StrPath, check_folder
from filmstrip.disk.folders import VIDEO_EXTENSIONS, is_clutter, walk_files
from filmstrip.jobs.batch.record import Version
from filmstrip.sources.url import Url, is_url, safe_name
from triage_model.errors import InputError, OptionError


@dataclass(frozen=True)
class Video:
    identity: Path | str
    """What the report calls it."""
    place: str = field(repr=False)
    """An absolute path, or a URL with any signature."""
    steps: tuple[str, ...]
    """The folders that its outputs go in, and then its name."""
    listed_as: Version | None = None
    """Its size and version, if the listing gave them."""

    def version(self) -> Version:
        if self.listed_as:
            return self.listed_as
        if is_url(self.place):
            from filmstrip.sources.remote import Fetching, RemoteSource

            with RemoteSource(Url.parse(self.place), Fetching()) as source:
                return source.size_bytes, source.version
        try:
            status = Path(self.place).stat()
        except OSError as error:
            raise InputError(f"cannot be read: {error.strerror}") from error
        return status.st_size, status.st_mtime_ns


def find_videos(roots: Sequence[StrPath], unreadable: dict[Path, str]) -> list[Video]:
    """Several roots are mirrored from the parent that they share."""
    if all(map(is_url, roots)):
        found = _behind_urls([Url.parse(str(root)) for root in roots])
    elif any(map(is_url, roots)):
        raise OptionError("give a batch either folders or URLs, not both")
    else:
        found = _in_folders([Path(root) for root in roots], unreadable)
    return list({video.place: video for video in found}.values())


def _is_video(name: str) -> bool:
    """Our own animated previews are not."""
    return PurePosixPath(name).suffix.lower() in VIDEO_EXTENSIONS and ".filmstrip." not in name


def _in_folders(folders: list[Path], unreadable: dict[Path, str]) -> Iterator[Video]:
    for folder in folders:
        check_folder(folder)
    roots = {folder: Path(os.path.abspath(folder)) for folder in folders}  # noqa: PTH100 (keeps links)
    # On Windows, folders on different drives share no parent.
    shared_count = _shared_count([root.parts for root in roots.values()])
    for folder, root in roots.items():
        above = (
            root.parts[shared_count:] if shared_count else (safe_name(root.anchor), *root.parts[1:])
        )
        for path in walk_files(folder, (), unreadable):
            if _is_video(path.name):
                below = path.relative_to(folder)
                yield Video(path, str(root / below), (*above, *below.parts))


def _behind_urls(roots: list[Url]) -> Iterator[Video]:
    """A web server cannot be listed, so each of its URLs is one video."""
    folders = [[root.host, *root.steps[: -1 if root.is_web else None]] for root in roots]
    shared_count = _shared_count(folders)

    def steps(url: Url) -> tuple[str, ...]:
        return tuple(map(safe_name, [url.host, *url.steps][shared_count:]))

    for root in roots:
        if root.is_web:
            yield Video(str(root), root.whole, steps(root))
            continue
        from filmstrip.sources.stores import list_objects

        for url, size_bytes, version in list_objects(root):
            if _is_video(url.name) and not any(map(is_clutter, url.steps[len(root.steps) :])):
                yield Video(str(url), str(url), steps(url), (size_bytes, version))


def _shared_count(paths: Sequence[Sequence[str]]) -> int:
    columns = list(zip(*paths, strict=False))
    return next((row for row, names in enumerate(columns) if len(set(names)) > 1), len(columns))
