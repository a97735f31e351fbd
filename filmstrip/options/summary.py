"""The options of a summary. The command line, the help and the service are built from these."""

# ruff: noqa: RUF009 (`_option` makes a field)

import dataclasses
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, Self, TypedDict

from filmstrip.disk.files import StrPath, check_readable
from filmstrip.options import kinds
from filmstrip.options.limits import check_lut_size, check_window_count
from triage_model.errors import LimitError, OptionError

Effort = Literal["fast", "balanced", "thorough"]
StillFormat = Literal["jpg", "png", "webp", "avif"]
DecoderName = Literal["pyav", "decord"]
EdlDialect = Literal["avid", "resolve"]

DEFAULT_FRAME_COUNT = 5
DEFAULT_SPRITE_WIDTH_PX = 320
DEFAULT_CLIP_WIDTH_PX = 480
DEFAULT_CLIP_S = 1

_MAX_STILL_SIZE_COUNT = 8
# Every pair of moments is compared.
_MAX_BEST_COUNT = 200
_WAYS = "which frames (give at most one of the first six)"
_PICKING, _PICTURES, _SHEET, _EXPORTS = "picking", "pictures", "the strip", "other outputs"


@dataclass(frozen=True)
class Lut:
    name: str
    data: bytes = field(repr=False)


@dataclass(frozen=True)
class Option:
    group: str
    flag: str
    kind: kinds.Kind
    help: str
    keyword: str = ""
    """In Python. The default is the field's name."""
    wire: str = ""
    """In the message SummarizeOptions. The default is the field's name."""

    @property
    def title(self) -> str:
        return self.flag.lstrip("-")


def _option(default: Any, group: str, flag: str, kind: kinds.Kind, help: str, **names: str) -> Any:
    return field(default=default, metadata={"option": Option(group, flag, kind, help, **names)})


# fmt: off
@dataclass(frozen=True, kw_only=True)
class SummaryOptions:
    """Checked when made. A new option is a field here, in `SummaryKeywords` and in the proto."""

    frame_count: int | None = _option(
        None, _WAYS, "-n", kinds.Count(),
        f"how many equal windows (default: {DEFAULT_FRAME_COUNT})", keyword="n")
    every_s: float | None = _option(
        None, _WAYS, "--every", kinds.Time(0.001), "windows of this length", wire="window_length")
    shots: bool = _option(
        False, _WAYS, "--shots", kinds.Switch(), "a window for each shot; decodes every frame")
    best_count: int | None = _option(
        None, _WAYS, "--best", kinds.Count(),
        "this many of the best distinct moments, wherever they lie, with ranks", keyword="best")
    poster: bool = _option(
        False, _WAYS, "--poster", kinds.Switch(), "the single best frame, alone and at full size")
    at_s: tuple[float, ...] = _option(
        (), _WAYS, "--at", kinds.Several(kinds.Time()),
        "the frames on show at these times", wire="at_offsets")
    start_s: float | None = _option(
        None, _WAYS, "--start", kinds.Time(), "ignore frames before this time", wire="start_offset")
    end_s: float | None = _option(
        None, _WAYS, "--end", kinds.Time(), "ignore frames from this time on", wire="end_offset")

    effort: Effort = _option(
        "balanced", _PICKING, "--effort", kinds.Choice(Effort), "how hard to look")
    lut: Lut | None = _option(
        None, _PICKING, "--lut", kinds.Kind(),
        "a .cube table for log footage, applied before frames are judged", wire="lut_name")
    decoder: DecoderName = _option(
        "pyav", _PICKING, "--decoder", kinds.Choice(DecoderName), "the library that decodes")

    aspect: float | None = _option(
        None, _PICTURES, "--aspect", kinds.Aspect(),
        "crop every picture to this shape, such as 9:16, keeping its subject")
    enhance: bool = _option(
        False, _PICTURES, "--enhance", kinds.Switch(),
        "improve each pick's colour, where that clearly helps")
    still_format: StillFormat | None = _option(
        None, _PICTURES, "--frame-format", kinds.Choice(StillFormat),
        "the format of the stills (default: jpg)", keyword="frame_format")
    """None makes no stills."""
    still_widths_px: tuple[int, ...] = _option(
        (), _PICTURES, "--frame-width", kinds.Several(kinds.Width(16, 8192)),
        "one width for the stills, or several (default: full size)",
        keyword="frame_width_px", wire="still_widths_pixels")
    quality: int | None = _option(
        None, _PICTURES, "--quality", kinds.Count(100),
        "of stills and strips in JPEG, WebP and AVIF, 1 to 100 (default: 95, 90 and 75)")

    width_px: int | None = _option(
        None, _SHEET, "--width", kinds.Width(64, 16_000),
        "the width of the strip or the poster", wire="width_pixels")
    column_count: int | None = _option(
        None, _SHEET, "--columns", kinds.Count(), "tiles in a row", keyword="columns")
    timestamps: bool = _option(
        True, _SHEET, "--timestamps", kinds.Switch(), "label each tile with its time")
    header: bool = _option(
        False, _SHEET, "--header", kinds.Switch(), "put the video's name, length and size on top")
    compare: bool = _option(
        False, _SHEET, "--compare", kinds.Switch(),
        "draw each window's middle frame above its pick")

    sprite_width_px: int | None = _option(
        None, _EXPORTS, "--sprite-width", kinds.Width(32, 1280),
        f"of each picture in .vtt, .bif and .html (default: {DEFAULT_SPRITE_WIDTH_PX})",
        wire="sprite_width_pixels")
    """None makes no previews."""
    clip_s: float | None = _option(
        None, _EXPORTS, "--clip-length", kinds.Time(0.1, 10),
        f"how long an animated preview shows each pick (default: {DEFAULT_CLIP_S} s)",
        wire="clip_length")
    clip_width_px: int | None = _option(
        None, _EXPORTS, "--clip-width", kinds.Width(32, 1920),
        f"of an animated preview (default: {DEFAULT_CLIP_WIDTH_PX} on its longer side)",
        wire="clip_width_pixels")
    edl_dialect: EdlDialect = _option(
        "avid", _EXPORTS, "--edl-dialect", kinds.Choice(EdlDialect),
        "whose kind of markers an .edl holds")
    timeline_start: str | None = _option(
        None, _EXPORTS, "--timeline-start", kinds.TimecodeText(),
        "the timecode at which timelines start (default: the source's own)")
    # fmt: on

    # The outputs decide these.
    runners_up: bool = False
    clips: bool = False

    @classmethod
    def from_keywords(cls, keywords: Mapping[str, Any], *, with_stills: bool) -> Self:
        """None stands for an option's default."""
        names = {option.keyword: name for name, option in SUMMARY_OPTIONS.items()}
        if unknown := keywords.keys() - names:
            raise TypeError(f"got an unexpected keyword argument {min(unknown)!r}")
        values = {names[key]: value for key, value in keywords.items() if value is not None}
        if "lut" in values:
            values["lut"] = _read_lut(Path(values["lut"]))
        values.setdefault("still_format", "jpg")
        options = cls(**values)
        if "at_s" in values and not options.at_s:
            raise OptionError("at is empty; give at least one time")
        return options if with_stills else dataclasses.replace(options, still_format=None)

    def __post_init__(self) -> None:
        for name, option in SUMMARY_OPTIONS.items():
            if (value := getattr(self, name)) is not None:
                object.__setattr__(self, name, option.kind.checked(option.title, value))
        check_window_count(self.frame_count or 0, f"n is {self.frame_count}")
        check_window_count(len(self.at_s), f"at has {len(self.at_s):,} times")
        if (self.best_count or 0) > _MAX_BEST_COUNT:
            raise LimitError(f"best is {self.best_count}; the limit is {_MAX_BEST_COUNT} moments")
        ways = (self.frame_count, self.every_s, self.shots, self.best_count, self.poster, self.at_s)
        if sum(map(bool, ways)) > 1:
            raise OptionError(
                "n, every, shots, best, poster and at each choose the frames; give only one"
            )
        if self.poster and (self.compare or self.header):
            raise OptionError(
                "a poster is a single frame, so it cannot be drawn with compare or a header"
            )
        if self.at_s and (self.start_s is not None or self.end_s is not None):
            raise OptionError("at gives the very frames, so start and end cannot go with it")
        if self.end_s is not None and self.end_s <= (self.start_s or 0):
            raise OptionError(
                f"end ({self.end_s:g} s) must come after start ({self.start_s or 0:g} s)"
            )
        if len(self.still_widths_px) > _MAX_STILL_SIZE_COUNT:
            raise LimitError(f"the stills are over the limit of {_MAX_STILL_SIZE_COUNT} widths")

    @property
    def window_count(self) -> int | None:
        """How many equal windows, unless the frames are chosen in another way."""
        if self.every_s or self.shots or self.poster or self.best_count or self.at_s:
            return None
        return self.frame_count or DEFAULT_FRAME_COUNT

    @property
    def max_pick_count(self) -> int | None:
        """None if only the video can tell."""
        return 1 if self.poster else self.window_count or self.best_count or len(self.at_s) or None

    @property
    def is_drawn_alone(self) -> bool:
        """Whether the strip is one frame at full size, with no border and no label."""
        return self.poster or (len(self.at_s) == 1 and not (self.header or self.compare))

    def as_record(self) -> dict[str, Any]:
        """As JSON holds them, less those that are unset, so that a new option changes no record."""
        values = vars(self) | {"frame_count": self.window_count}
        if self.lut:
            import hashlib

            values["lut"] = hashlib.sha256(self.lut.data).hexdigest()
        return {
            name: list(value) if isinstance(value, tuple) else value
            for name, value in values.items()
            if isinstance(value, str) or value != getattr(SummaryOptions, name)
        }


class SummaryKeywords(TypedDict, total=False):
    """The options besides `n`, as type checkers see them."""

    every_s: float | None
    shots: bool
    best: int | None
    poster: bool
    at_s: float | Iterable[float] | None
    start_s: float | None
    end_s: float | None
    effort: Effort
    lut: StrPath | None
    decoder: DecoderName
    aspect: str | float | None
    enhance: bool
    frame_format: StillFormat
    frame_width_px: int | Iterable[int] | None
    quality: int | None
    width_px: int | None
    columns: int | None
    timestamps: bool
    header: bool
    compare: bool
    sprite_width_px: int | None
    clip_s: float | None
    clip_width_px: int | None
    edl_dialect: EdlDialect
    timeline_start: str | None


SUMMARY_OPTIONS: dict[str, Option] = {
    one.name: dataclasses.replace(
        option, keyword=option.keyword or one.name, wire=option.wire or one.name
    )
    for one in dataclasses.fields(SummaryOptions)
    if (option := one.metadata.get("option"))
}
"""By the name of each one's field."""


@dataclass(frozen=True)
class ExportOptions:
    """What the writer of a file needs besides the summary."""

    video_name: str
    video_uri: str
    asked: SummaryOptions = field(default_factory=SummaryOptions)

    @property
    def edl_dialect(self) -> EdlDialect:
        return self.asked.edl_dialect

    @property
    def timeline_start(self) -> str | None:
        return self.asked.timeline_start


def _read_lut(path: Path) -> Lut:
    check_readable(path)
    check_lut_size(path.stat().st_size)
    return Lut(str(path), path.read_bytes())
