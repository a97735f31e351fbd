"""Enums and file chunks."""

from collections.abc import Iterator
from typing import Any

from filmstrip.options import StillFormat
from filmstrip.sources.url import Url
from filmstrip.v1 import filmstrip_pb2 as pb
from triage_model.errors import OptionError

CHUNK_BYTES = 1 << 20


class EnumMap[Value]:
    """Between a protocol enum and the library's values."""

    def __init__(self, title: str, values: dict[Any, Value]) -> None:
        self._title, self._values = title, values

    def value(self, number: int, default: Value) -> Value:
        if number and number not in self._values:
            raise OptionError(f"{self._title} is {number}, which this server does not know")
        return self._values.get(number, default)

    def number(self, value: Value) -> Any:
        return next(number for number, known in self._values.items() if known == value)


PICTURE_FORMATS = EnumMap[StillFormat | None](
    "a picture format",
    {pb.PICTURE_FORMAT_NONE: None, pb.PICTURE_FORMAT_JPEG: "jpg", pb.PICTURE_FORMAT_PNG: "png"},
)


def source_label(source: pb.Source) -> str:
    """What the client calls the file, less any signature."""
    return str(Url.parse(source.url)) if source.url else source.path or source.upload_name


def chunks_of(data: bytes) -> Iterator[bytes]:
    return (data[start : start + CHUNK_BYTES] for start in range(0, len(data), CHUNK_BYTES))


def file_chunks(role: pb.FileRole, data: bytes, name: str = "") -> Iterator[pb.FileChunk]:
    for number, chunk in enumerate(chunks_of(data), 1):
        yield pb.FileChunk(role=role, data=chunk, last=number * CHUNK_BYTES >= len(data), name=name)
