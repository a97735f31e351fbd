"""The record beside a video's outputs. It is written last, so it proves that they are complete."""

import contextlib
import hashlib
import json
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import Any, Self

from filmstrip.files import real_path
from filmstrip.sources.source import Source
from triage_model.errors import OutputError

FORMAT_VERSION = 1
_SAMPLE_BYTES = 1 << 14


@dataclass(frozen=True)
class Record:
    source: str
    stamp: dict[str, Any]
    """The video's size and version, the settings and the model."""
    files: list[str]
    """What those settings make."""
    content: str | None = None
    """See `content_mark`. Filmstrip 0.1.0 wrote none."""
    other_files: list[str] = field(default_factory=list)
    """What other settings made of the same video."""
    digests: list[str] = field(default_factory=list)
    """In an object store, these tell our files from edited ones."""
    summary: dict[str, Any] = field(default_factory=dict)

    @classmethod
    def parse(cls, data: bytes | None) -> Self | None:
        """None if it is missing or damaged, since the work can then be done again."""
        with contextlib.suppress(ValueError, LookupError, TypeError, AttributeError):
            fields = json.loads(data or b"")
            if (version := fields.pop("format_version")) > FORMAT_VERSION:
                raise OutputError(
                    f"its record has format {version}, "
                    f"and this Filmstrip reads {FORMAT_VERSION}: upgrade Filmstrip"
                )
            own = {name: fields.pop(name) for name in cls.__annotations__ if name in fields}
            record = cls(**own, summary=fields)
            is_whole = isinstance(record.source, str) and isinstance(record.stamp["file"][0], int)
            if is_whole and all(map(_is_plain_name, record.all_files)):
                return record
        return None

    def to_bytes(self) -> bytes:
        own = {name: value for name, value in vars(self).items() if value or name == "files"}
        own.pop("summary", None)
        return json.dumps(
            {"format_version": FORMAT_VERSION} | own | self.summary, indent=2
        ).encode()

    @property
    def all_files(self) -> list[str]:
        return list(dict.fromkeys([*self.files, *self.other_files]))

    def is_at(self, video: Source) -> bool:
        if video.path:
            return real_path(Path(self.source)) == real_path(video.path)
        return self.source == video.label

    def is_of(self, video: Source, version: list[int | str]) -> bool:
        """A video stays itself when it is moved, touched or grows, but not when it is replaced."""
        is_unchanged: bool = self.stamp["file"] == version
        if not self.content or (is_unchanged and self.is_at(video)):
            return is_unchanged
        return self.content == content_mark(video, self.stamp["file"][0])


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
