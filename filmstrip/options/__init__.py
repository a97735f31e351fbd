"""What a job can be asked for, and the limits on it."""

from filmstrip.options.kinds import MAX_ASPECT, check_count, parse_aspect
from filmstrip.options.photos import (
    DEFAULT_MAX_SERIES_SIZE,
    DEFAULT_QUALITY,
    PHOTO_EXTENSIONS,
    EnhanceOptions,
)
from filmstrip.options.summary import (
    DEFAULT_FRAME_COUNT,
    SUMMARY_OPTIONS,
    DecoderName,
    EdlDialect,
    Effort,
    ExportOptions,
    StillFormat,
    SummaryKeywords,
    SummaryOptions,
)

DEFAULT_STALL_S = 600

__all__ = [
    "DEFAULT_FRAME_COUNT",
    "DEFAULT_MAX_SERIES_SIZE",
    "DEFAULT_QUALITY",
    "DEFAULT_STALL_S",
    "MAX_ASPECT",
    "PHOTO_EXTENSIONS",
    "SUMMARY_OPTIONS",
    "DecoderName",
    "EdlDialect",
    "Effort",
    "EnhanceOptions",
    "ExportOptions",
    "StillFormat",
    "SummaryKeywords",
    "SummaryOptions",
    "check_count",
    "parse_aspect",
]
