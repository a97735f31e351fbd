"""Surveys kept between runs, in one SQLite file for each album, outside the album."""

import contextlib
import hashlib
import os
import shutil
import sqlite3
import time
from collections.abc import Callable, Collection, Iterable
from pathlib import Path
from typing import Any, Self, cast, get_type_hints

import msgspec
import numpy as np
import platformdirs

import filmstrip
from filmstrip.jobs.cull.survey import Survey
from triage_model.errors import OutputError
from triage_model.runtime.model_folder import open_model_folder

# Raise it whenever a survey of the same file would come out differently. A record that gains a
# required field needs no raise: an entry that no longer fits is made again.
_SURVEY_VERSION = 9
_UNUSED_DAYS_KEPT = 60
_SCHEMA = """
    PRAGMA journal_mode = WAL;
    PRAGMA synchronous = NORMAL;
    CREATE TABLE IF NOT EXISTS parts (key TEXT, name TEXT, data BLOB, PRIMARY KEY (key, name));
"""
_SURVEY_PART = "survey"


def cache_folder() -> Path:
    return platformdirs.user_cache_path("filmstrip") / "albums"


def album_folder(album: Path) -> Path:
    return cache_folder() / hashlib.sha256(os.fsencode(album.resolve())).hexdigest()[:16]


class SurveyCache:
    """A key changes with the file, the model or Filmstrip, so a stale entry is never found."""

    def __init__(self, album: Path, model_fingerprint: str, *, persistent: bool) -> None:
        shipped = open_model_folder().fingerprint
        self._salt = (filmstrip.__version__, _SURVEY_VERSION, shipped, model_fingerprint)
        self._recalled: dict[tuple[object, Path], Any] = {}
        self._recalled_keys: set[str] = set()
        self.warnings: list[str] = []
        try:
            self._database = _open_kept(album) if persistent else _connect("")
        except (OSError, sqlite3.Error) as error:
            self.warnings.append(f"the cache in {cache_folder()} cannot be used: {error}")
            self._database = _connect("")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, _kind: object, error: BaseException | None, _trace: object) -> None:
        self._database.close()
        if isinstance(error, sqlite3.Error):
            raise OutputError(f"the cache in {cache_folder()} failed: {error}") from error

    def key(self, files: Iterable[Path]) -> str:
        """The change time catches an edit that puts the modification time back."""
        stamps: list[object] = []
        for path in files:
            stamps.append(os.path.abspath(path))  # noqa: PTH100 (links stay distinct)
            with contextlib.suppress(OSError):
                status = path.stat()
                stamps += [status.st_size, status.st_mtime_ns, status.st_ctime_ns]
        return hashlib.sha256(ascii((self._salt, stamps)).encode()).hexdigest()[:24]

    def survey(self, key: str) -> Survey | None:
        return self._decoded(key, _SURVEY_PART, Survey)

    def recall[Fact](self, read: Callable[[Path], Fact], path: Path) -> Fact:
        """`read(path)`, which is called only if the file has changed."""
        if (read, path) not in self._recalled:
            self._recalled_keys.add(key := f"facts {self.key([path])}")
            fact = self._decoded(key, read.__name__, get_type_hints(read)["return"])
            if fact is None:
                self._store(key, {read.__name__: _encoded(fact := read(path))})
            self._recalled[read, path] = fact
        return cast(Fact, self._recalled[read, path])

    def part(self, key: str, name: str) -> bytes:
        """Empty if there is none."""
        query = "SELECT data FROM parts WHERE key = ? AND name = ?"
        return next((data for (data,) in self._database.execute(query, (key, name))), b"")

    def store(self, key: str, survey: Survey, pictures: dict[str, bytes]) -> None:
        self._store(key, pictures | {_SURVEY_PART: _encoded(survey)})

    def keep_only(self, keys: Collection[str]) -> None:
        with self._database:
            stored = {key for (key,) in self._database.execute("SELECT key FROM parts")}
            stale = ((key,) for key in stored.difference(keys, self._recalled_keys))
            self._database.executemany("DELETE FROM parts WHERE key = ?", stale)

    def _store(self, key: str, parts: dict[str, bytes]) -> None:
        with self._database:
            self._database.executemany(
                "REPLACE INTO parts VALUES (?, ?, ?)", ((key, *part) for part in parts.items())
            )

    def _decoded[Value](self, key: str, name: str, kind: type[Value]) -> Value | None:
        try:
            return msgspec.msgpack.decode(self.part(key, name), type=kind, dec_hook=_decode_array)
        except msgspec.DecodeError:
            return None


def make_album_folder(album: Path) -> Path:
    """Private, since it holds thumbnails of people's photos. Those long unused are removed."""
    cache_folder().mkdir(parents=True, exist_ok=True)
    cache_folder().chmod(0o700)
    (folder := album_folder(album)).mkdir(mode=0o700, exist_ok=True)
    os.utime(folder)
    for other in cache_folder().iterdir():
        with contextlib.suppress(OSError):
            if time.time() - other.stat().st_mtime > _UNUSED_DAYS_KEPT * 86_400:
                shutil.rmtree(other)
    return folder


def _open_kept(album: Path) -> sqlite3.Connection:
    path = make_album_folder(album) / "surveys.sqlite"
    path.touch(0o600)
    try:
        return _connect(path)
    except sqlite3.OperationalError:
        raise
    except sqlite3.DatabaseError:  # Damaged, and all in it can be made again.
        path.write_bytes(b"")
        return _connect(path)


def _connect(path: Path | str) -> sqlite3.Connection:
    """With an empty path the database is temporary."""
    database = sqlite3.connect(path, timeout=60)
    try:
        database.executescript(_SCHEMA)
    except sqlite3.Error:
        database.close()
        raise
    return database


def _encoded(value: object) -> bytes:
    return msgspec.msgpack.encode(value, enc_hook=_encode_array)


def _encode_array(value: np.ndarray | np.generic) -> object:
    if isinstance(value, np.generic):
        return value.item()
    return value.dtype.str, value.shape, value.tobytes()


def _decode_array(_kind: type, stored: Any) -> np.ndarray:
    item_type, shape, data = stored
    return np.frombuffer(data, item_type).reshape(shape)
