"""What `cull` returns."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from filmstrip.results.library import Failure
from filmstrip.results.photos import RankedPhoto

type Verdict = Literal["keeper", "repeat", "passed_over", "copy", "faulty", "rejected"]
"""A `repeat` is sound, but its series has another keeper. A photo that is `passed_over` is sound,
but its series has no place among the album's best. `rejected` is a person's word on a whole series.
"""


@dataclass(frozen=True)
class ShownFace:
    person: int
    """The same number throughout a series, from 0."""
    centre: tuple[float, float]
    """As shares of the photo's width and height."""
    fault: str | None
    """Such as `eyes closed`."""


@dataclass(frozen=True)
class CulledPhoto(RankedPhoto):
    path: Path
    is_keeper: bool
    is_poor: bool
    stars: int
    twins: tuple[Path, ...]
    """Other files of the same shot, such as a JPEG's RAW twin."""
    duplicate_of: Path | None
    """The original, if this is a copy of it."""
    verdict: Verdict
    faults: tuple[str, ...]
    """Those of its reasons that spoil it."""
    is_suggested: bool
    """It would be a keeper if no person had chosen."""
    is_new: bool
    """A person chose among its series without seeing it."""
    faces: tuple[ShownFace, ...]
    small_face_count: int
    """Further faces, too small to check."""


@dataclass(frozen=True)
class CulledSeries:
    name: str
    photos: tuple[CulledPhoto, ...]
    """Best first."""
    is_poor: bool
    """Even its best photo is poor."""
    is_chosen: bool
    """Saved choices, and not the model, named its keepers."""
    is_close_call: bool
    """A sound photo only just missed being suggested."""


@dataclass(frozen=True)
class Culling:
    """Every readable photo of an album, each in exactly one series."""

    album: Path
    series: tuple[CulledSeries, ...]
    unreadable: tuple[Failure, ...]
    warnings: tuple[str, ...] = ()
    videos: tuple[Path, ...] = ()
    """Left out, since they belong to no photo."""

    @property
    def keepers(self) -> list[CulledPhoto]:
        return [photo for series in self.series for photo in series.photos if photo.is_keeper]
