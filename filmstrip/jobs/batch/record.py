"""The record beside a video's outputs. It is written last, so it proves that they are complete."""

import hashlib
import json
from pathlib import Path, PurePosixPath
from typing import Any, Self

import msgspec

from filmstrip.disk.files import real_path
from filmstrip.sources.source import Source
from triage_model.errors import OutputError

FORMAT_VERSION = 1
_SAMPLE_BYTES = 1 << 14

type Version = tuple[int, int | str]
"""A video's size, and what changes whenever it does."""


class Stamp(msgspec.Struct, frozen=True):
    """All that decides a video's outputs."""

    file: Version
    settings: dict[str, Any] | None
    """None while the outputs are unfinished."""
    model: str


class _Versioned(msgspec.Struct, frozen=True, omit_defaults=True):
    format_version: int

    def __post_init__(self) -> None:
        if self.format_version > FORMAT_VERSION:
            raise OutputError(
                f"its record has format {self.format_version}, "
                f"and this Filmstrip reads {FORMAT_VERSION}: upgrade Filmstrip"
            )


class Record(_Versioned, frozen=True):
    source: str
    stamp: Stamp
    files: list[str]
    """What the stamp's settings make."""
    content: str | None = None
    """See `content_mark`. Filmstrip 0.1.0 wrote none."""
    other_files: list[str] = []
    """What other settings made of the same video."""
    digests: list[str] = []
    """In an object store, these tell our files from edited ones."""
    frames: list[dict[str, Any]] | None = None
    """These and the warnings are as `--json` gives them."""
    warnings: list[str] | None = None

    @classmethod
    def parse(cls, data: bytes | None) -> Self | None:
        """None if it is missing or damaged, since the work can then be done again."""
        try:
            # msgspec's own JSON has no way to hold a file name that is not Unicode.
            fields = json.loads(data or b"")
            msgspec.convert(fields, _Versioned)  # A later format may have other fields.
            record = msgspec.convert(fields, cls)
        except ValueError, RecursionError:
            return None
        return record if all(map(_is_plain_name, record.all_files)) else None

    def to_bytes(self) -> bytes:
        return json.dumps(msgspec.to_builtins(self), indent=2).encode()

    @property
    def all_files(self) -> list[str]:
        return list(dict.fromkeys([*self.files, *self.other_files]))

    def is_at(self, video: Source) -> bool:
        if video.path:
            return real_path(Path(self.source)) == real_path(video.path)
        return self.source == video.label

    def is_of(self, video: Source, version: Version) -> bool:
        """A video stays itself when it is moved, touched or grows, but not when it is replaced."""
        is_unchanged = self.stamp.file == version
        if not self.content or (is_unchanged and self.is_at(video)):
            return is_unchanged
        return self.content == content_mark(video, self.stamp.file[0])


def record_name(video_name: str) -> str:
    return f"{video_name}.filmstrip.json"


def content_mark(video: Source, size_bytes: int) -> str:
    """Of samples from the first `size_bytes`. Not of the ends, which cameras fill alike."""
    starts, digest = [size_bytes * quarter // 4 for quarter in (1, 2, 3)], hashlib.sha256()
    spans = [range(start, min(start + _SAMPLE_BYTES, size_bytes)) for start in starts]
    video.prefetch(spans)
    with video.open() as file:
        for span in spans:
            file.seek(span.start)
            digest.update(file.read(len(span)))
    video.check()
    return digest.hexdigest()[:32]


def _is_plain_name(name: str) -> bool:
    return PurePosixPath(name).name == Path(name).name == name and name not in ("", "..")
