"""What `rank_series` and `score_photos` return."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class RankedPhoto:
    path: Path | str
    """Text for a URL, or `photo 2` for the second photo if it has no name."""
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
    path: Path | str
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
