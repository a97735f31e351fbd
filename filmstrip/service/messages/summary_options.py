"""The options of Summarize."""

from pathlib import Path, PurePosixPath
from typing import Any

from google.protobuf.duration_pb2 import Duration

from filmstrip.export.web_page import quote_path
from filmstrip.options import (
    DecoderName,
    EdlDialect,
    Effort,
    ExportOptions,
    Lut,
    SummaryOptions,
    for_outputs,
)
from filmstrip.service.messages.common import PICTURE_FORMATS, EnumMap
from filmstrip.v1 import filmstrip_pb2 as pb
from triage_model.errors import LimitError, OptionError

_EFFORTS = EnumMap[Effort](
    "effort",
    {pb.EFFORT_FAST: "fast", pb.EFFORT_BALANCED: "balanced", pb.EFFORT_THOROUGH: "thorough"},
)
_DECODERS = EnumMap[DecoderName]("decoder", {pb.DECODER_PYAV: "pyav", pb.DECODER_DECORD: "decord"})
_DIALECTS = EnumMap[EdlDialect](
    "edl_dialect", {pb.EDL_DIALECT_AVID: "avid", pb.EDL_DIALECT_RESOLVE: "resolve"}
)
_MAX_EXPORT_COUNT = 16
_MAX_NAME_CHARACTERS = 255


def options_to_message(options: SummaryOptions, video: pb.Source) -> pb.SummarizeOptions:
    """Asks for lossless tiles and no files, so that the client writes a local run's very files."""
    return pb.SummarizeOptions(
        video=video,
        frame_count=options.frame_count,
        window_length=to_duration(options.every_s),
        shots=options.shots,
        poster=options.poster,
        effort=_EFFORTS.number(options.effort),
        start_offset=to_duration(options.start_s),
        end_offset=to_duration(options.end_s),
        width_pixels=options.width_px,
        compare=options.compare,
        lut_name=options.lut.name.encode(errors="replace").decode() if options.lut else None,
        enhance=options.enhance,
        decoder=_DECODERS.number(options.decoder),
        sprite_width_pixels=options.sprite_width_px,
        runners_up=options.runners_up,
        still_format=PICTURE_FORMATS.number(options.still_format),
        thumbnail_format=pb.PICTURE_FORMAT_PNG,
        strip_format=pb.PICTURE_FORMAT_NONE,
    )


def options_from_message(message: pb.SummarizeOptions, lut: bytes) -> SummaryOptions:
    def seconds(field: Any) -> float | None:
        duration = getattr(message, field)
        return (
            (duration.seconds * 10**9 + duration.nanos) / 10**9 if message.HasField(field) else None
        )

    def optional(field: Any) -> int | None:
        return getattr(message, field) if message.HasField(field) else None

    for number in (message.strip_format, message.thumbnail_format):
        PICTURE_FORMATS.value(number, None)
    options = SummaryOptions(
        frame_count=optional("frame_count"),
        every_s=seconds("window_length"),
        shots=message.shots,
        poster=message.poster,
        effort=_EFFORTS.value(message.effort, "balanced"),
        start_s=seconds("start_offset"),
        end_s=seconds("end_offset"),
        width_px=optional("width_pixels"),
        compare=message.compare,
        lut=Lut(message.lut_name or "the colour table", lut) if lut or message.lut_name else None,
        enhance=message.enhance,
        decoder=_DECODERS.value(message.decoder, "pyav"),
        still_format=PICTURE_FORMATS.value(message.still_format, None),
        sprite_width_px=optional("sprite_width_pixels"),
        runners_up=message.runners_up,
    )
    return for_outputs(options, [Path(name) for name in message.export_names])


def export_options_from_message(message: pb.SummarizeOptions) -> ExportOptions:
    if len(message.export_names) > _MAX_EXPORT_COUNT:
        raise LimitError(f"the call is over the limit of {_MAX_EXPORT_COUNT} exports")
    for name in message.export_names:
        if len(name) > _MAX_NAME_CHARACTERS or not {"/", "\\", "\0"}.isdisjoint(name):
            raise OptionError(
                f"the export name is {name!r}; it must be a short name with no folder"
            )
    video = message.video.path or message.video.upload_name
    return ExportOptions(
        PurePosixPath(video).name,
        message.video_uri or quote_path(Path(video)),
        _DIALECTS.value(message.edl_dialect, "avid"),
        message.timeline_start or None,
    )


def to_duration(time_s: float | None) -> Duration | None:
    if time_s is None:
        return None
    duration = Duration()
    duration.FromNanoseconds(round(time_s * 1e9))
    return duration
