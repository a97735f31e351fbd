"""What `enhance` returns."""

from dataclasses import dataclass, field
from pathlib import Path


@dataclass(frozen=True)
class CropBox:
    """On the upright original. It reaches past the edge where bars were added."""

    left_px: int
    top_px: int
    width_px: int
    height_px: int
    rotation_degrees: float
    """Of the box about its centre, clockwise."""


@dataclass(frozen=True)
class Enhancement:
    changes: tuple[str, ...]
    """Short phrases, such as "brighter". None means that the original won."""
    preference: float
    """The model's probability that people prefer the result to the original."""
    crop: CropBox | None
    size_px: tuple[int, int]
    warnings: tuple[str, ...]
    """Who a crop left out, and what the new file could not take over from the old."""
    data: bytes = field(repr=False)
    """The result's file: in the output's format, or else in the photo's own."""
    comparison: bytes | None = field(default=None, repr=False)


@dataclass(frozen=True)
class EnhancedPhoto:
    photo: Path | str
    path: Path
    """Of the result."""
    enhancement: Enhancement
    """With no `data`."""


@dataclass(frozen=True)
class Enhancements:
    photos: tuple[EnhancedPhoto, ...]
    skipped: tuple[str, ...]
    """For each photo or folder that could not be read, its name and the cause."""
