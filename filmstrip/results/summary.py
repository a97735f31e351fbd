"""What `summarize` returns."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from fractions import Fraction

    from PIL import Image

    from filmstrip.results.timecode import Timecode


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
    paths: tuple[Path, ...] = ()
    """The stills that were written, one for each width."""
    enhancements: tuple[str, ...] = ()
    """What was done to its colour, if enhancement was asked for."""
    preview: bytes | None = field(default=None, repr=False)
    """A small JPEG, if sprites or a page were asked for."""
    runners_up: tuple[RunnerUp, ...] = ()
    """Best first, if a page was asked for."""
    rank: int | None = None
    """Among the best moments, if those were asked for. 1 is the best."""
    stills: tuple[bytes, ...] = field(default=(), repr=False)
    """The encoded stills, one for each width, if they were to be kept."""
    clip: tuple[bytes, ...] = field(default=(), repr=False)
    """Small JPEGs of the frames around it, if an animated preview was asked for."""

    @property
    def path(self) -> Path | None:
        return self.paths[0] if self.paths else None

    @property
    def still(self) -> bytes | None:
        return self.stills[0] if self.stills else None


@dataclass(frozen=True)
class Picked:
    """A final pick, with what was asked for beside it."""

    pick: Pick
    layout: StripLayout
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
    audio_channel_count: int = 0
    """Of the first audio stream."""
    audio_rate_hz: int = 0
    colour_codes: tuple[int, int, int] = (2, 2, 2)
    """The primaries, transfer and matrix, as H.273 numbers them."""
    has_private_timecode: bool = False
    """The start timecode is in a maker's own track, such as Sony's `rtmd`."""
    size_bytes: int = 0
    container_start_s: float = 0
    """The file's own timestamp for time 0."""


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
    encoded: dict[str, bytes] = field(default_factory=dict, repr=False, compare=False)
    """The files that were asked for in memory, by name."""
