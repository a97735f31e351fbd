"""What `enhance` returns."""

from dataclasses import dataclass, field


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
    data: bytes = field(repr=False)
    """The result's file: in the output's format, or else in the photo's own."""
    comparison: bytes | None = field(default=None, repr=False)
