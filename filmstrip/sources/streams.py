"""Sources that the caller holds: bytes, and binary files."""

import io
import os
import shutil
import tempfile
import threading
from collections.abc import Buffer, Callable
from pathlib import PurePath
from typing import IO, BinaryIO

from filmstrip.sources.source import Source
from triage_model.errors import InputError

MAX_MEMORY_BYTES = 64 << 20
"""What is spooled beyond this goes to a temporary file, which has no name to outlive us."""


class Cursor(io.RawIOBase):
    """A position in bytes that `read_at(position, count)` gives. It may give fewer."""

    def __init__(self, name: str, size_bytes: int, read_at: Callable[[int, int], bytes]) -> None:
        self.name = name  # FFmpeg knows some formats by their extension alone.
        self._size_bytes, self._read_at, self._position = size_bytes, read_at, 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        self._position = max((0, self._position, self._size_bytes)[whence] + offset, 0)
        return self._position

    def readinto(self, buffer: Buffer) -> int:
        view = memoryview(buffer).cast("B")
        count = min(len(view), self._size_bytes - self._position)
        data = self._read_at(self._position, count) if count > 0 else b""
        view[: len(data)] = data
        self._position += len(data)
        return len(data)


class StreamSource(Source):
    """The whole of a binary file, which stays open. A pipe is spooled, since decoders seek."""

    def __init__(self, file: IO[bytes], label: str | None = None) -> None:
        own_name = getattr(file, "name", None)
        has_name = isinstance(own_name, str) and not own_name.startswith("<")
        label = label or (str(own_name) if has_name else "input")
        super().__init__(label, PurePath(label).name)
        self._file, self._lock = file, threading.Lock()
        self._spool: IO[bytes] | None = None
        self._failure: InputError | None = None

    @property
    def size_bytes(self) -> int:
        try:
            with self._lock:
                if not self._file.seekable():
                    self._spool = tempfile.SpooledTemporaryFile(MAX_MEMORY_BYTES)  # noqa: SIM115
                    shutil.copyfileobj(self._file, self._spool)
                    self._file = self._spool
                self._file.seek(0, os.SEEK_END)
                size_bytes = self._file.tell()
        except (OSError, ValueError) as error:
            raise InputError(f"{self.label}: cannot be read: {error}") from error
        if not size_bytes:
            raise InputError(f"{self.label}: the file is empty")
        return size_bytes

    def open(self) -> BinaryIO:
        return io.BufferedReader(Cursor(self.name, self.size_bytes, self._read_at))

    def check(self) -> None:
        super().check()
        if self._failure:
            raise self._failure

    def close(self) -> None:
        if self._spool:
            self._spool.close()

    def _read_at(self, position: int, count: int) -> bytes:
        try:
            with self._lock:
                self._file.seek(position)
                return self._file.read(count)
        except (OSError, ValueError) as error:
            self._failure = InputError(f"{self.label}: cannot be read: {error}")
            return b""
