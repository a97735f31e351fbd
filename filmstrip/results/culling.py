"""What `cull` returns."""

from dataclasses import dataclass
from pathlib import Path

from filmstrip.results.library import Failure
from filmstrip.results.photos import RankedPhoto


@dataclass(frozen=True)
class CulledPhoto(RankedPhoto):
    is_keeper: bool
    is_poor: bool
    stars: int
    twins: tuple[Path, ...]
    """Other files of the same shot, such as a JPEG's RAW twin."""
    duplicate_of: Path | None
    """A better-ranked photo that looks just the same."""


@dataclass(frozen=True)
class CulledSeries:
    name: str
    photos: tuple[CulledPhoto, ...]
    """Best first."""
    is_poor: bool
    """Even its best photo is poor."""
    is_chosen: bool
    """Saved choices, and not the model, named its keepers."""


@dataclass(frozen=True)
class Culling:
    """Every readable photo of an album, each in exactly one series."""

    album: Path
    series: tuple[CulledSeries, ...]
    unreadable: tuple[Failure, ...]
    warnings: tuple[str, ...] = ()

    @property
    def keepers(self) -> list[CulledPhoto]:
        return [photo for series in self.series for photo in series.photos if photo.is_keeper]
