"""What every job reads its input through."""

import threading
from abc import ABC, abstractmethod
from collections.abc import Iterable
from concurrent.futures import CancelledError
from io import BufferedReader
from pathlib import Path, PurePath, PurePosixPath
from typing import BinaryIO, Self, cast

from filmstrip.disk.files import check_readable
from filmstrip.sources.url import Url


class Source(ABC):
    """The bytes of one video or photo, wherever they lie. Any number of threads may share one."""

    path: Path | None = None
    """The file on this machine, if there is one."""
    url: Url | None = None
    cancel: threading.Event | None = None
    """Once it is set, `check` stops the job."""

    def __init__(self, label: str, name: str) -> None:
        self.label = label
        """Stands for it in messages and results. It holds no signature or password."""
        self.name = name
        """Its file name, such as `a.mp4`."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __str__(self) -> str:
        return self.label

    @property
    def is_remote(self) -> bool:
        return self.url is not None

    @property
    def stem(self) -> str:
        return PurePosixPath(self.name).stem

    @property
    def suffix(self) -> str:
        return PurePosixPath(self.name).suffix

    @property
    def identity(self) -> Path | str:
        """What a result calls it."""
        return self.label

    @property
    @abstractmethod
    def size_bytes(self) -> int:
        """Raises InputError, naming the cause, unless there is something to read."""

    @abstractmethod
    def open(self) -> BinaryIO:
        """A seekable file with a position of its own. Raises as `size_bytes` does."""

    def open_raw(self) -> BinaryIO:
        """For a reader with its own buffer. A read may come back short, and so fetch less."""
        return cast(BinaryIO, cast(BufferedReader, self.open()).detach())

    def read_bytes(self) -> bytes:
        self.prefetch([range(self.size_bytes)])
        with self.open() as file:
            data = file.read()
        self.check()
        return data

    def prefetch(self, spans: Iterable[range]) -> None:  # noqa: B027 (only a remote one acts)
        """These bytes will be read soon."""

    def check(self) -> None:
        """Raise why reading must stop, if it must.

        FFmpeg takes any failed read for damage, so a failed transfer only ends the file early.
        Call this before you trust what was read.
        """
        if self.cancel is not None and self.cancel.is_set():
            raise CancelledError

    def close(self) -> None:  # noqa: B027 (most hold nothing)
        """Free what was fetched or spooled."""


class FileSource(Source):
    """A file on this machine."""

    path: Path

    def __init__(self, path: Path, label: str | None = None) -> None:
        super().__init__(label or str(path), PurePath(path).name)
        self.path = path

    @property
    def identity(self) -> Path:
        return Path(self.label)

    @property
    def size_bytes(self) -> int:
        check_readable(self.path, self.label)
        return self.path.stat().st_size

    def open(self) -> BinaryIO:
        check_readable(self.path, self.label)
        return self.path.open("rb")
