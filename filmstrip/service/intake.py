"""Receive the files of one call."""

import asyncio
import contextlib
import errno
import re
from pathlib import Path
from typing import BinaryIO

from filmstrip.disk.files import real_path
from filmstrip.service.messages.common import source_label
from filmstrip.service.settings import Settings
from filmstrip.service.spool import NO_ROOM, Disk, UploadFolder
from filmstrip.service.status import BusyError, ForbiddenPathError
from filmstrip.sources.url import AllowList, Url
from filmstrip.v1 import filmstrip_pb2 as pb
from triage_model.errors import InputError, LimitError, OptionError

_MAX_NAME_CHARACTERS = 1024
_MAX_URL_CHARACTERS = 8192


class Intake:
    """Uploads are spooled to a private folder, which `close` removes."""

    def __init__(self, settings: Settings, disk: Disk) -> None:
        self._settings, self._disk = settings, disk
        self.places: list[str] = []
        """Absolute paths and URLs."""
        self.names: list[str] = []
        self.uploaded_bytes = 0
        self._folder: UploadFolder | None = None
        self._upload: BinaryIO | None = None
        self._declared_bytes = self._promised_bytes = 0

    def begin(self, source: pb.Source) -> None:
        self.finish()
        if len(source.url) > _MAX_URL_CHARACTERS:
            raise LimitError(f"a URL is over the limit of {_MAX_URL_CHARACTERS} characters")
        name = source_label(source) or "the upload"
        if len(name) > _MAX_NAME_CHARACTERS:
            raise LimitError(f"a name is over the limit of {_MAX_NAME_CHARACTERS} characters")
        self.names.append(name)
        if source.url:
            AllowList(self._settings.allowed_urls).check(Url.parse(source.url))
            self.places.append(source.url)
            return
        if source.path:
            self.places.append(str(self._inside_media_root(source.path)))
            return
        if source.size_bytes < 0:
            raise OptionError(f"{name}: size_bytes is {source.size_bytes}; it must be 0 or more")
        self._check_total(self.uploaded_bytes + source.size_bytes)
        self._set_promise(source.size_bytes)
        self._folder = self._folder or UploadFolder()
        # Of the client's name, only a plain extension reaches the file system.
        extension = re.search(r"\.[A-Za-z0-9]{1,8}\Z|\Z", name)
        path = Path(self._folder.path, f"{len(self.places)}{extension[0] if extension else ''}")
        self._upload, self._declared_bytes = path.open("wb"), source.size_bytes
        self.places.append(str(path))

    async def add(self, chunk: bytes) -> None:
        if self._upload is None:
            raise OptionError("a chunk came with no upload to belong to")
        self.uploaded_bytes += len(chunk)
        self._check_total(self.uploaded_bytes)
        self._set_promise(max(self._promised_bytes, len(chunk)))
        try:
            await asyncio.to_thread(_write, self._upload, chunk)
        except OSError as error:
            if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
                raise BusyError(NO_ROOM) from error
            raise
        self._set_promise(self._promised_bytes - len(chunk))

    def finish(self) -> None:
        """End the latest upload."""
        if self._upload is not None:
            with self._upload as upload:
                self._upload, size_bytes = None, upload.tell()
            if self._declared_bytes not in (0, size_bytes):
                raise InputError(
                    f"{self.names[-1]}: {size_bytes:,} bytes came, "
                    f"but size_bytes is {self._declared_bytes:,}"
                )

    def close(self) -> None:
        self._set_promise(0)
        # Windows removes no file that is open.
        if self._upload is not None:
            with contextlib.suppress(OSError):
                self._upload.close()
        if self._folder is not None:
            self._folder.remove()

    def _set_promise(self, size_bytes: int) -> None:
        """How much of the disk is kept for bytes that have yet to come."""
        if size_bytes > self._promised_bytes:
            self._disk.promise(size_bytes - self._promised_bytes)
        else:
            self._disk.release(self._promised_bytes - size_bytes)
        self._promised_bytes = size_bytes

    def _check_total(self, size_bytes: int) -> None:
        if size_bytes > (limit := self._settings.limits.upload_bytes):
            raise LimitError(f"the upload is over the limit of {limit:,} bytes")

    def _inside_media_root(self, name: str) -> Path:
        if self._settings.media_root is None:
            raise ForbiddenPathError(
                "this server reads no paths, as it has no --media-root; upload the file"
            )
        root = self._settings.media_root.resolve()
        # The answer is the same whether or not something exists outside the root.
        # On Windows, even resolving a path on another drive could reach another machine.
        if (
            "\0" not in name
            and ".." not in Path(name).parts
            and Path(name).drive in ("", root.drive)
        ):
            path = real_path(root / name)
            if path.is_relative_to(root):
                return path
        raise ForbiddenPathError(f"{name}: is not inside the server's media root")


def _write(file: BinaryIO, chunk: bytes) -> None:
    file.write(chunk)
    file.flush()
