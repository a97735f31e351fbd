"""What a job can be asked for, and the limits on it."""

import numbers
import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal, get_args

from filmstrip.limits import check_window_count
from filmstrip.outputs import check_extension
from filmstrip.timecode import is_timecode
from triage_model.errors import OptionError

Effort = Literal["fast", "balanced", "thorough"]
StillFormat = Literal["jpg", "png"]
DecoderName = Literal["pyav", "decord"]
EdlDialect = Literal["avid", "resolve"]

DEFAULT_FRAME_COUNT = 5
DEFAULT_MAX_SERIES_SIZE = 30
DEFAULT_QUALITY = 95
DEFAULT_STALL_S = 600
DEFAULT_SPRITE_WIDTH_PX = 320
MAX_ASPECT = 10
PHOTO_EXTENSIONS = {
    ".jpg": "JPEG",
    ".jpeg": "JPEG",
    ".png": "PNG",
    ".tif": "TIFF",
    ".tiff": "TIFF",
    ".webp": "WEBP",
    ".avif": "AVIF",
    ".heic": "HEIF",
    ".heif": "HEIF",
}
"""Those that `enhance` writes, with Pillow's name for each format."""
STRIP_EXTENSIONS = (".jpg", ".jpeg", ".png", ".webp")
SUMMARY_EXTENSIONS = (
    *STRIP_EXTENSIONS,
    *(".json", ".csv", ".html", ".otio", ".fcpxml", ".xml", ".edl", ".vtt", ".bif"),
)

_WIDTHS_PX = (64, 16_000)
_SPRITE_WIDTHS_PX = (32, 1280)
_MIN_EVERY_S = 0.001
_MAX_TIME_S = 10**9


@dataclass(frozen=True)
class Lut:
    name: str
    data: bytes = field(repr=False)


@dataclass(frozen=True, kw_only=True)
class SummaryOptions:
    """Checked when made."""

    frame_count: int | None = None
    every_s: float | None = None
    shots: bool = False
    poster: bool = False
    effort: Effort = "balanced"
    start_s: float | None = None
    end_s: float | None = None
    width_px: int | None = None
    compare: bool = False
    lut: Lut | None = None
    enhance: bool = False
    decoder: DecoderName = "pyav"
    still_format: StillFormat | None = None
    """None makes no stills."""
    sprite_width_px: int | None = None
    """None makes no previews."""
    runners_up: bool = False

    @property
    def window_count(self) -> int | None:
        """How many equal windows, unless they are chosen in another way."""
        if self.every_s or self.shots or self.poster:
            return None
        return self.frame_count or DEFAULT_FRAME_COUNT

    def __post_init__(self) -> None:
        ways = (self.frame_count is not None, self.every_s is not None, self.shots, self.poster)
        if sum(map(bool, ways)) > 1:
            raise OptionError("n, every, shots and poster each choose the windows; give only one")
        if self.poster and self.compare:
            raise OptionError("a poster is a single frame, so it cannot be drawn with compare")
        if self.frame_count is not None:
            check_count("n", self.frame_count)
            check_window_count(self.frame_count, f"n is {self.frame_count}")
        if self.every_s is not None and not _MIN_EVERY_S <= self.every_s <= _MAX_TIME_S:
            raise OptionError(f"every is {self.every_s}; it must be {_MIN_EVERY_S} seconds or more")
        _check_choice("effort", self.effort, Effort)
        _check_choice("decoder", self.decoder, DecoderName)
        if self.still_format is not None:
            _check_choice("the still format", self.still_format, StillFormat)
        for name, time_s in (("start", self.start_s), ("end", self.end_s)):
            if time_s is not None and not 0 <= time_s <= _MAX_TIME_S:
                raise OptionError(
                    f"{name} is {time_s}; it must be from 0 to {_MAX_TIME_S:,} seconds"
                )
        if self.end_s is not None and self.end_s <= (self.start_s or 0):
            raise OptionError(
                f"end ({self.end_s:g} s) must come after start ({self.start_s or 0:g} s)"
            )
        for name, width_px, (low, high) in (
            ("width", self.width_px, _WIDTHS_PX),
            ("the sprite width", self.sprite_width_px, _SPRITE_WIDTHS_PX),
        ):
            if width_px is not None and width_px not in range(low, high + 1):
                raise OptionError(f"{name} is {width_px}; it must be from {low} to {high:,} pixels")


def for_outputs(options: SummaryOptions, outputs: Sequence[Path]) -> SummaryOptions:
    """With the pictures that these outputs need."""
    for path in outputs:
        check_extension(path, SUMMARY_EXTENSIONS)
    extensions = {path.suffix.lower() for path in outputs}
    if extensions.isdisjoint((".vtt", ".bif", ".html")):
        return options
    return replace(
        options,
        sprite_width_px=options.sprite_width_px or DEFAULT_SPRITE_WIDTH_PX,
        runners_up=options.runners_up or ".html" in extensions,
    )


@dataclass(frozen=True)
class ExportOptions:
    """Checked when made."""

    video_name: str
    video_uri: str
    edl_dialect: EdlDialect = "avid"
    timeline_start: str | None = None

    def __post_init__(self) -> None:
        _check_choice("the EDL dialect", self.edl_dialect, EdlDialect)
        if self.timeline_start is not None and not is_timecode(self.timeline_start):
            raise OptionError(
                f"the timeline start is {self.timeline_start!r}; write it as 01:00:00:00"
            )


@dataclass(frozen=True, kw_only=True)
class EnhanceOptions:
    """Checked when made."""

    crop: bool = True
    color: bool = True
    aspect: float | None = None
    """Width over height."""
    strength: float = 1
    """Of the colour change."""
    pad: bool = False
    keep: tuple[float, float] | None = None
    """A point that stays in the picture, in shares of its width and height."""
    extension: str | None = None
    """None keeps the photo's own format."""
    quality: int = DEFAULT_QUALITY
    comparison_format: StillFormat | None = None

    def __post_init__(self) -> None:
        if self.aspect is not None and not 1 / MAX_ASPECT <= self.aspect <= MAX_ASPECT:
            raise OptionError(
                f"the aspect is {self.aspect:g}; it must be from 1:{MAX_ASPECT} to {MAX_ASPECT}:1"
            )
        if not 0 <= self.strength <= 2:
            raise OptionError(f"strength is {self.strength:g}; it must be from 0 to 2")
        if self.keep is not None and not all(0 <= share <= 1 for share in self.keep):
            raise OptionError(f"the point to keep is {self.keep}; each share must be from 0 to 1")
        if self.pad and self.aspect is None:
            raise OptionError("pad needs an aspect")
        if self.extension not in (None, *PHOTO_EXTENSIONS):
            raise OptionError(
                f"the format is {self.extension!r}; choose from {', '.join(PHOTO_EXTENSIONS)}"
            )
        if not isinstance(self.quality, numbers.Integral) or not 1 <= self.quality <= 100:
            raise OptionError(f"quality is {self.quality!r}; it must be a whole number, 1 to 100")


def parse_aspect(aspect: str | float) -> float:
    """From `16:9`, `16x9`, `16/9` or `1.78`."""
    width, height, *rest = [*re.split("[:x/]", str(aspect)), "1"]
    try:
        if len(rest) < 2:
            return float(width) / float(height)
    except ValueError, ZeroDivisionError:
        pass
    raise OptionError(f"the aspect is {aspect!r}; write it as 16:9")


def check_count(name: str, count: int) -> None:
    if not isinstance(count, numbers.Integral) or count < 1:
        raise OptionError(f"{name} is {count!r}; it must be a whole number, 1 or more")


def _check_choice(name: str, value: str, choices: object) -> None:
    if value not in get_args(choices):
        raise OptionError(f"{name} is {value!r}; choose from {', '.join(get_args(choices))}")
