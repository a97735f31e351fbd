"""The options of the jobs on photos."""

from dataclasses import dataclass

from filmstrip.options.kinds import Aspect, check_count
from filmstrip.options.summary import StillFormat
from triage_model.errors import OptionError

DEFAULT_MAX_SERIES_SIZE = 30
DEFAULT_QUALITY = 95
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
        if self.aspect is not None:
            Aspect().checked("the aspect", self.aspect)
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
        check_count("quality", self.quality, 100)
