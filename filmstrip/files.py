"""Checks on input files, and outputs that appear whole or not at all."""

import contextlib
import os
import secrets
import shutil
import stat
import tempfile
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path
from types import TracebackType
from typing import BinaryIO, Self

from triage_model.errors import InputError, MissingInputError, OptionError, OutputError

StrPath = str | os.PathLike[str]

VIEWER_PICTURES_SUFFIX = ".filmstrip-pictures"
# Thumbnails and rubbish that systems and other programs leave among users' files.
_CLUTTER_NAMES = {"thumbs.db", "@eadir", "$recycle.bin", "system volume information", "__macosx"}
_CLUTTER_SUFFIXES = (".lrdata", VIEWER_PICTURES_SUFFIX)


def check_readable(path: Path, label: str | None = None) -> None:
    """Raise an error that names the cause unless `path` is a file with something to read."""
    label = label or str(path)
    try:
        status = path.stat()
        if stat.S_ISDIR(status.st_mode):
            raise InputError(f"{label}: is a folder, not a file")
        if not stat.S_ISREG(status.st_mode):
            raise InputError(f"{label}: is a pipe or a device; save it to a file first")
        path.open("rb").close()
    except FileNotFoundError as error:
        raise MissingInputError(f"{label}: no such file") from error
    except OSError as error:
        raise InputError(f"{label}: cannot be read: {error.strerror}") from error
    if status.st_size == 0:
        raise InputError(f"{label}: the file is empty")


def real_path(path: Path) -> Path:
    """As `Path.resolve`, which raises on a loop of links before Python 3.13."""
    return Path(os.path.realpath(path))


def read_bytes(path: Path) -> bytes:
    check_readable(path)
    return path.read_bytes()


def photo_paths(photos: Iterable[StrPath]) -> list[Path]:
    if isinstance(photos, str | os.PathLike):
        raise OptionError("photos is one path; pass a list of paths")
    if not (paths := [Path(photo) for photo in photos]):
        raise OptionError("there must be at least one photo")
    return paths


def output_paths(output: StrPath | Iterable[StrPath]) -> list[Path]:
    return [Path(output)] if isinstance(output, str | os.PathLike) else [Path(p) for p in output]


def check_folder(path: Path) -> None:
    if not os.path.isdir(path):  # noqa: PTH112 (never raises)
        if os.path.lexists(path):
            raise InputError(f"{path}: is not a folder")
        raise MissingInputError(f"{path}: no such folder")


def check_extension(path: Path, extensions: Collection[str]) -> None:
    if path.suffix.lower() not in extensions:
        raise OptionError(f"{path}: unknown output format; end the name in {', '.join(extensions)}")


def check_can_fill(folder: Path) -> None:
    """Before slow work whose files will go into `folder`, which need not exist yet."""
    with writing(folder):
        nearest = next(path for path in (folder, *folder.parents) if path.exists())
        tempfile.TemporaryFile(dir=nearest).close()


def walk_files(
    root: Path, skipped_folders: Collection[Path], unreadable: dict[Path, str]
) -> Iterator[Path]:
    """The files under `root` in a fixed order, less hidden ones and clutter.

    Links to folders are followed, each folder once. One that cannot be listed goes in `unreadable`.
    """

    def note(error: OSError) -> None:
        unreadable[Path(error.filename)] = f"cannot be listed: {error.strerror}"

    def kept(names: list[str]) -> list[str]:
        return sorted(
            name
            for name in names
            if not (name.startswith(".") or name.endswith(_CLUTTER_SUFFIXES))
            and name.lower() not in _CLUTTER_NAMES
        )

    seen = set(map(real_path, skipped_folders))
    for folder, subfolders, names in os.walk(root, onerror=note, followlinks=True):
        if (real := real_path(Path(folder))) in seen:
            subfolders.clear()
            continue
        seen.add(real)
        subfolders[:] = kept(subfolders)
        yield from (Path(folder, name) for name in kept(names))


class Outputs:
    """The files of one job. They take their names together, when the `with` block ends well."""

    def __init__(self, inputs: Iterable[Path] = ()) -> None:
        self._inputs = list(inputs)
        self._staged: dict[Path, Path] = {}
        self._new_folders: list[Path] = []

    def __enter__(self) -> Self:
        return self

    def prepare(self, path: Path) -> None:
        """Make the folder for `path` and check that it can be written, before any slow work."""
        with writing(path):
            if path.exists():
                if not path.is_file():
                    raise OutputError(f"{path}: exists and is not a file")
                if not os.access(path, os.W_OK):
                    raise OutputError(f"{path}: is read-only")
                if any(source.exists() and path.samefile(source) for source in self._inputs):
                    raise OutputError(f"{path}: is an input, and inputs are never overwritten")
            for folder in reversed(path.parents):
                if not folder.exists():
                    folder.mkdir(exist_ok=True)
                    self._new_folders.append(folder)
            if path not in self._staged:
                staged = real_path(path).with_name(f".filmstrip-{secrets.token_hex(6)}.part")
                self._staged[path] = staged
                staged.touch(exist_ok=False)

    @contextlib.contextmanager
    def open(self, path: Path) -> Iterator[BinaryIO]:
        self.prepare(path)
        with writing(path), self._staged[path].open("wb") as file:
            yield file
            if path.exists():
                shutil.copymode(path, self._staged[path])
                # Otherwise a power cut could cost both the old file and the new.
                file.flush()
                os.fsync(file.fileno())

    def write(self, path: Path, data: bytes) -> None:
        with self.open(path) as file:
            file.write(data)

    def __exit__(
        self,
        kind: type[BaseException] | None,
        error: BaseException | None,
        trace: TracebackType | None,
    ) -> None:
        try:
            if kind is None:
                for path, staged in self._staged.items():
                    with writing(path):
                        staged.replace(real_path(path))
        finally:
            for staged in self._staged.values():
                with contextlib.suppress(OSError):
                    staged.unlink()
            for folder in reversed(self._new_folders):
                with contextlib.suppress(OSError):
                    folder.rmdir()


def remove_unfinished(folder: Path) -> None:
    """What killed processes left of their outputs."""
    for path in folder.glob(".filmstrip-*.part"):
        with contextlib.suppress(OSError):
            path.unlink()


def write_atomically(path: Path, data: bytes) -> None:
    with Outputs() as outputs:
        outputs.write(path, data)


@contextlib.contextmanager
def writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise OutputError(f"{path}: cannot be written: {error.strerror or error}") from error
