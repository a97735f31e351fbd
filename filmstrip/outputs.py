"""Output files, which appear whole or not at all."""

import contextlib
import os
import secrets
import shutil
import tempfile
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path
from types import TracebackType
from typing import BinaryIO, Self

from filmstrip.files import real_path
from triage_model.errors import OptionError, OutputError


def check_extension(path: Path, extensions: Collection[str]) -> None:
    if path.suffix.lower() not in extensions:
        raise OptionError(f"{path}: unknown output format; end the name in {', '.join(extensions)}")


def check_can_fill(folder: Path) -> None:
    """Before slow work whose files will go into `folder`, which need not exist yet."""
    with writing(folder):
        nearest = next(path for path in (folder, *folder.parents) if path.exists())
        tempfile.TemporaryFile(dir=nearest).close()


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
