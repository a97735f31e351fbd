"""The disk that uploads lie on, since decoders seek."""

import contextlib
import shutil
import tempfile
from pathlib import Path

from filelock import FileLock

from filmstrip.service.status import BusyError

_PREFIX = "filmstrip-upload-"
_LOCK_NAME = "lock"
NO_ROOM = "the server has no room on disk for this upload"


class Disk:
    """Counts the bytes that admitted uploads have yet to write as taken."""

    def __init__(self) -> None:
        self._promised_bytes = 0

    def promise(self, size_bytes: int) -> None:
        if size_bytes > shutil.disk_usage(tempfile.gettempdir()).free - self._promised_bytes:
            raise BusyError(NO_ROOM)
        self._promised_bytes += size_bytes

    def release(self, size_bytes: int) -> None:
        """They are written, or never will be."""
        self._promised_bytes -= size_bytes


class UploadFolder:
    """Private, and locked for as long as its server lives."""

    def __init__(self) -> None:
        self.path = Path(tempfile.mkdtemp(prefix=_PREFIX))
        self._lock = _lock(self.path)
        self._lock.acquire()

    def remove(self) -> None:
        self._lock.release()
        shutil.rmtree(self.path, ignore_errors=True)


def remove_abandoned_uploads() -> None:
    """Those of servers that were killed. Other servers may share the temporary folder."""
    for folder in Path(tempfile.gettempdir()).glob(f"{_PREFIX}*"):
        # The lock's timeout is an OSError too.
        with contextlib.suppress(OSError):
            # A folder with no upload yet may be about to get its lock.
            if not folder.is_symlink() and any(p.name != _LOCK_NAME for p in folder.iterdir()):
                with _lock(folder):
                    pass
                shutil.rmtree(folder)


def _lock(folder: Path) -> FileLock:
    return FileLock(folder / _LOCK_NAME, timeout=0)
