"""Picture files."""

import io
from typing import Any

from PIL import Image

from triage_model.errors import OutputError

BACKGROUND = (18, 18, 20)
"""Around the pictures of a sheet."""

_JPEG: dict[str, Any] = {"format": "JPEG", "quality": 95, "subsampling": 0}
# Each extension's settings, and the longest side that its format can hold.
_FORMATS: dict[str, tuple[dict[str, Any], int]] = {
    ".jpg": (_JPEG, 65_500),
    ".jpeg": (_JPEG, 65_500),
    ".png": ({"format": "PNG", "compress_level": 2}, 2**31 - 1),
    ".webp": ({"format": "WEBP", "quality": 90, "method": 2}, 16_383),
    ".avif": ({"format": "AVIF", "quality": 75, "speed": 8, "max_threads": 2}, 16_384),
}


def encode_picture(picture: Image.Image, extension: str, quality: int | None = None) -> bytes:
    """`extension` has no dot. PNG has no quality."""
    settings, max_side_px = _FORMATS[f".{extension}"]
    if max(picture.size) > max_side_px:
        raise OutputError(
            f"a picture of {picture.width}x{picture.height} is too large for .{extension}; use .png"
        )
    return _encode(picture, settings | ({"quality": quality} if quality else {}))


def encode_preview(picture: Image.Image, quality: int = 85) -> bytes:
    """A small JPEG, for pages and players."""
    return _encode(picture, {"format": "JPEG", "quality": quality, "comment": b""})


def _encode(picture: Image.Image, settings: dict[str, Any]) -> bytes:
    encoded = io.BytesIO()
    picture.save(encoded, **settings)
    return encoded.getvalue()
