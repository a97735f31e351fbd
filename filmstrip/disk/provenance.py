"""Tell the files that Filmstrip made, and that nobody has edited since, from all others.

Nothing is added to a file, so that every format stays as its readers expect. Its digest goes into
the user's register, which follows it through moves and copies. A few digits of the digest go into
its modification time, which other machines and fresh containers can read.
"""

import contextlib
import hashlib
import os
import sqlite3
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from filmstrip.disk.files import real_path

# A larger file is taken to be somebody else's without being read.
_MAX_FILE_BYTES = 1 << 29
_MAX_REGISTERED_COUNT = 1_000_000
_DIGEST_BYTES = 12
_HEAD_BYTES = 1 << 16
# The stamp is the part of a time under a tenth of a second, in the finest steps that NTFS holds.
_STAMP_STEP_NS, _STAMP_SPAN_NS = 100, 10**8
_SCHEMA = """
    PRAGMA synchronous = OFF;
    CREATE TABLE IF NOT EXISTS made (digest, place, content, UNIQUE (digest, place, content));
"""


@dataclass(frozen=True)
class Origin:
    """An input. It is still the same one after a move, or after a change in its place."""

    place: bytes
    content: bytes

    @classmethod
    def of(cls, path: Path) -> Self:
        place = content = os.fsencode(real_path(path))
        with contextlib.suppress(OSError):
            if path.is_file():
                with path.open("rb") as file:
                    content = b"%d %b" % (path.stat().st_size, file.read(_HEAD_BYTES))
        return cls.named(place, content)

    @classmethod
    def named(cls, place: bytes, content: bytes) -> Self:
        return cls(*(hashlib.sha256(part).digest()[:_DIGEST_BYTES] for part in (place, content)))


def remember(paths: Iterable[Path], origin: Origin | None) -> None:
    """Note that these files, as they now are, were made by Filmstrip."""
    digests = {path: digest for path in paths if (digest := _digest(path))}
    for path, digest in digests.items():
        with contextlib.suppress(OSError):
            status = path.stat()
            stamped_ns = status.st_mtime_ns - status.st_mtime_ns % _STAMP_SPAN_NS + _stamp(digest)
            os.utime(path, ns=(status.st_atime_ns, stamped_ns))
    if not digests:
        return
    origin = origin or Origin(b"", b"")
    with contextlib.suppress(OSError, sqlite3.Error), _register() as register:
        rows = [(digest, origin.place, origin.content) for digest in digests.values()]
        register.executemany("INSERT OR REPLACE INTO made VALUES (?, ?, ?)", rows)
        register.execute(
            "DELETE FROM made WHERE rowid <= last_insert_rowid() - ?", [_MAX_REGISTERED_COUNT]
        )


def is_ours(path: Path) -> bool:
    """Whether Filmstrip made the file, and it has not been edited."""
    if digest := _digest(path):
        with contextlib.suppress(OSError):
            is_stamped = path.stat().st_mtime_ns % _STAMP_SPAN_NS == _stamp(digest)
            return is_stamped or bool(_origins(digest))
    return False


def is_from_another(path: Path, origin: Origin) -> bool:
    """Whether Filmstrip is known to have made the file from other inputs only."""
    known = _origins(digest) if (digest := _digest(path)) else []
    return bool(known) and not any(
        one.place == origin.place or one.content == origin.content for one in known
    )


def _digest(path: Path) -> bytes | None:
    with contextlib.suppress(OSError):
        if path.is_file() and path.stat().st_size <= _MAX_FILE_BYTES:
            with path.open("rb") as file:
                return hashlib.file_digest(file, "sha256").digest()[:_DIGEST_BYTES]
    return None


def _stamp(digest: bytes) -> int:
    """Never a whole millisecond, which is all that coarse file systems and archives keep."""
    stamp_ns = int.from_bytes(digest) * _STAMP_STEP_NS % _STAMP_SPAN_NS
    return stamp_ns if stamp_ns % 10**6 else stamp_ns + _STAMP_STEP_NS


def _origins(digest: bytes) -> list[Origin]:
    with contextlib.suppress(OSError, sqlite3.Error), _register() as register:
        rows = register.execute("SELECT place, content FROM made WHERE digest = ?", [digest])
        return [Origin(*row) for row in rows]
    return []


@contextlib.contextmanager
def _register() -> Iterator[sqlite3.Connection]:
    import platformdirs

    path = platformdirs.user_cache_path("filmstrip") / "made.sqlite"
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    path.touch(mode=0o600)
    with contextlib.closing(sqlite3.connect(path)) as register, register:
        register.executescript(_SCHEMA)
        yield register
