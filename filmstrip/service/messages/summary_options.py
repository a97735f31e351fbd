"""The options of Summarize. Each field of `SummaryOptions` travels as its proto field's type."""

import dataclasses
from pathlib import Path, PurePosixPath
from typing import Any

from google.protobuf.duration_pb2 import Duration

from filmstrip.export.formats import for_outputs
from filmstrip.export.web_page import quote_path
from filmstrip.options import SUMMARY_OPTIONS, ExportOptions, StillFormat, SummaryOptions
from filmstrip.options.summary import Lut
from filmstrip.service.messages.common import source_label
from filmstrip.sources.url import Url
from filmstrip.v1 import filmstrip_pb2 as pb
from triage_model.errors import LimitError, OptionError

_MAX_EXPORT_COUNT = 16
_MAX_NAME_CHARACTERS = 255
_ENUM_SPELLINGS = {"jpeg": "jpg", "none": None}
_FIELDS = pb.SummarizeOptions.DESCRIPTOR.fields_by_name
_WIRE_NAMES = {
    name: SUMMARY_OPTIONS[name].wire if name in SUMMARY_OPTIONS else name
    for name in (field.name for field in dataclasses.fields(SummaryOptions))
}


def options_to_message(options: SummaryOptions, video: pb.Source) -> pb.SummarizeOptions:
    """Asks for lossless tiles and no files, so that the client writes a local run's very files."""
    values = vars(options) | {
        "lut": options.lut and options.lut.name.encode(errors="replace").decode()
    }
    return pb.SummarizeOptions(
        video=video,
        thumbnail_format=pb.PICTURE_FORMAT_PNG,
        strip_format=pb.PICTURE_FORMAT_NONE,
        **{wire: _to_wire(_FIELDS[wire], values[name]) for name, wire in _WIRE_NAMES.items()},
    )


def options_from_message(message: pb.SummarizeOptions, lut: bytes) -> SummaryOptions:
    for name in ("strip_format", "thumbnail_format"):
        picture_format(message, name, None)
    given = {field.name: value for field, value in message.ListFields()}
    values = {
        name: _from_wire(_FIELDS[wire], given[wire])
        for name, wire in _WIRE_NAMES.items()
        if wire in given
    }
    if lut or "lut" in values:
        values["lut"] = Lut(values.get("lut", "the colour table"), lut)
    return for_outputs(SummaryOptions(**values), message.export_names)


def picture_format(
    message: pb.SummarizeOptions, name: str, default: StillFormat | None
) -> StillFormat | None:
    number = getattr(message, name)
    return _from_wire(_FIELDS[name], number) if number else default


def export_options_from_message(message: pb.SummarizeOptions) -> ExportOptions:
    if len(message.export_names) > _MAX_EXPORT_COUNT:
        raise LimitError(f"the call is over the limit of {_MAX_EXPORT_COUNT} exports")
    for name in message.export_names:
        if len(name) > _MAX_NAME_CHARACTERS or not {"/", "\\", "\0"}.isdisjoint(name):
            raise OptionError(
                f"the export name is {name!r}; it must be a short name with no folder"
            )
    label = source_label(message.video)
    url = Url.parse(label) if message.video.url else None
    return ExportOptions(
        url.name if url else PurePosixPath(label).name,
        message.video_uri or (label if url else quote_path(Path(label))),
        options_from_message(message, b""),
    )


def to_duration(time_s: float) -> Duration:
    duration = Duration()
    duration.FromNanoseconds(round(time_s * 1e9))
    return duration


def _to_wire(field: Any, value: Any) -> Any:
    if isinstance(value, tuple):
        return [_to_wire(field, one) for one in value]
    if value is not None and field.enum_type:
        return next(number for number, name in _enum_names(field).items() if name == value)
    return to_duration(value) if value is not None and field.message_type else value


def _from_wire(field: Any, value: Any) -> Any:
    def single(one: Any) -> Any:
        if field.enum_type:
            if one not in _enum_names(field):
                raise OptionError(f"{field.name} is {one}, which this server does not know")
            return _enum_names(field)[one]
        return (one.seconds * 10**9 + one.nanos) / 10**9 if field.message_type else one

    return tuple(map(single, value)) if field.is_repeated else single(value)


def _enum_names(field: Any) -> dict[int, str | None]:
    """`EFFORT_FAST` is `fast`."""
    words = {one.number: one.name.rpartition("_")[2].lower() for one in field.enum_type.values}
    return {number: _ENUM_SPELLINGS.get(word, word) for number, word in words.items()}
