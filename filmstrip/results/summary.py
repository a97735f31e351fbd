"""What `summarize` returns."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from fractions import Fraction

    from PIL import Image

    from filmstrip.timecode import Timecode


@dataclass(frozen=True)
class StripLayout:
    """Where the tiles of a strip go."""

    column_count: int
    tile_size: tuple[int, int]
    gap_px: int
    width_px: int


@dataclass(frozen=True)
class Thumbnail:
    """A frame at the size of a tile in the strip."""

    time_s: float
    picture: Image.Image = field(repr=False, compare=False)


@dataclass(frozen=True)
class RunnerUp:
    time_s: float
    timecode: str
    score: float
    preview: bytes = field(repr=False)


@dataclass(frozen=True)
class Pick:
    """The best frame of one window."""

    time_s: float
    """The frame's timestamp less the container's start: what players show and `-ss` takes."""
    timecode: str
    window_start_s: float
    window_end_s: float
    candidate_count: int
    """How many of the window's frames were examined."""
    score: float
    """The predicted human rating, 0 to 1."""
    reasons: tuple[str, ...]
    thumbnail: Image.Image = field(repr=False, compare=False)
    path: Path | None = None
    """The full-size still, if stills were asked for."""
    enhancements: tuple[str, ...] = ()
    """What was done to its colour, if enhancement was asked for."""
    preview: bytes | None = field(default=None, repr=False)
    """A small JPEG, if sprites or a page were asked for."""
    runners_up: tuple[RunnerUp, ...] = ()
    """Best first, if a page was asked for."""


@dataclass(frozen=True)
class Picked:
    """A final pick, with what was asked for beside it."""

    pick: Pick
    layout: StripLayout
    still: bytes | None = field(default=None, repr=False)
    uniform_sample: Thumbnail | None = None


@dataclass(frozen=True)
class VideoInfo:
    """What a timeline needs to know about the source."""

    size_px: tuple[int, int]
    frame_rate: Fraction
    """The nominal rate."""
    timecode: Timecode
    origin_s: float
    """The time at which `timecode` starts."""
    end_s: float
    has_audio: bool


@dataclass(frozen=True)
class Report:
    """What is known once the picks have ended."""

    video: VideoInfo
    warnings: tuple[str, ...]


@dataclass(frozen=True)
class Summary:
    """The picks of a video, in time order."""

    frames: tuple[Pick, ...]
    video: VideoInfo
    layout: StripLayout = field(repr=False)
    warnings: tuple[str, ...] = ()
    """What the video lacked, such as enough frames or an undamaged end."""
    uniform_samples: tuple[Thumbnail, ...] = ()
    """The middle frame of each window, if a comparison was asked for."""
    files: tuple[Path, ...] = field(default=(), compare=False)
    """Every file that was written."""
