"""Checks on input files, and outputs that appear whole or not at all."""

import contextlib
import os
import secrets
import stat
from collections.abc import Iterable, Iterator
from pathlib import Path
from types import TracebackType
from typing import BinaryIO, Self

from triage_model.errors import InputError, MissingInputError, OptionError, OutputError

StrPath = str | os.PathLike[str]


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


def read_bytes(path: Path) -> bytes:
    check_readable(path)
    return path.read_bytes()


def photo_paths(photos: Iterable[StrPath]) -> list[Path]:
    if isinstance(photos, str | os.PathLike):
        raise OptionError("photos is one path; pass a list of paths")
    if not (paths := [Path(photo) for photo in photos]):
        raise OptionError("there must be at least one photo")
    return paths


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
        with _writing(path):
            if path.exists():
                if not path.is_file():
                    raise OutputError(f"{path}: exists and is not a file")
                if any(source.exists() and path.samefile(source) for source in self._inputs):
                    raise OutputError(f"{path}: is an input, and inputs are never overwritten")
            for folder in reversed(path.parents):
                if not folder.exists():
                    folder.mkdir(exist_ok=True)
                    self._new_folders.append(folder)
            if path not in self._staged:
                staged = path.resolve().with_name(f".filmstrip-{secrets.token_hex(6)}.part")
                self._staged[path] = staged
                staged.touch(exist_ok=False)

    @contextlib.contextmanager
    def open(self, path: Path) -> Iterator[BinaryIO]:
        self.prepare(path)
        with _writing(path), self._staged[path].open("wb") as file:
            yield file

    def __exit__(
        self,
        kind: type[BaseException] | None,
        error: BaseException | None,
        trace: TracebackType | None,
    ) -> None:
        try:
            if kind is None:
                for path, staged in self._staged.items():
                    with _writing(path):
                        staged.replace(path.resolve())
        finally:
            for staged in self._staged.values():
                with contextlib.suppress(OSError):
                    staged.unlink()
            for folder in reversed(self._new_folders):
                with contextlib.suppress(OSError):
                    folder.rmdir()


@contextlib.contextmanager
def _writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise OutputError(f"{path}: cannot be written: {error.strerror or error}") from error
