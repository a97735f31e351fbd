"""What the jobs return."""

from __future__ import annotations

from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from PIL import Image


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
class Pick:
    """The best frame of one window."""

    time_s: float
    """The frame's timestamp less the container's start: what players show and `-ss` takes."""
    timecode: str
    window_start_s: float
    window_end_s: float
    candidate_count: int
    """How many of the window's frames the model saw."""
    score: float
    """The predicted human rating, 0 to 1."""
    reasons: tuple[str, ...]
    thumbnail: Image.Image = field(repr=False, compare=False)
    path: Path | None = None
    """The full-size still, if stills were asked for."""


@dataclass(frozen=True)
class Picked:
    """A final pick, with what was asked for beside it."""

    pick: Pick
    layout: StripLayout
    still: bytes | None = field(default=None, repr=False)
    uniform_sample: Thumbnail | None = None


@dataclass(frozen=True)
class Summary:
    """The picks of a video, in time order."""

    frames: tuple[Pick, ...]
    layout: StripLayout = field(repr=False)
    warnings: tuple[str, ...] = ()
    """What the video lacked, such as enough frames or an undamaged end."""
    uniform_samples: tuple[Thumbnail, ...] = ()
    """The middle frame of each window, if a comparison was asked for."""


@dataclass(frozen=True)
class RankedPhoto:
    path: Path
    rank: int
    """1 is the best."""
    score: float
    """The predicted human rating, 0 to 1. Ranks come from comparisons, and may differ from it."""
    win_probability: float
    """The chance that people would rate this photo highest in its series."""
    reasons: tuple[str, ...]


@dataclass(frozen=True)
class Ranking:
    """The photos of one series, best first."""

    photos: tuple[RankedPhoto, ...]


@dataclass(frozen=True)
class ScoredPhoto:
    path: Path
    score: float
    """The predicted human rating, 0 to 1."""
    features: dict[str, float]
    """The nine visual features."""
    tags: tuple[str, ...]
    attractiveness: float | None = None
    """The favourites that a fitted scorer expects."""
    is_attractive: bool | None = None


@dataclass(frozen=True)
class Scores:
    """Photos in the order given."""

    photos: tuple[ScoredPhoto, ...]
