"""Picture files."""

import io
from typing import Any, BinaryIO

from PIL import Image

from triage_model.errors import OutputError

_JPEG: dict[str, Any] = {"format": "JPEG", "quality": 95, "subsampling": 0}
# Each extension's settings, and the longest side that its format can hold.
_FORMATS: dict[str, tuple[dict[str, Any], int]] = {
    ".jpg": (_JPEG, 65_500),
    ".jpeg": (_JPEG, 65_500),
    ".png": ({"format": "PNG", "compress_level": 2}, 2**31 - 1),
    ".webp": ({"format": "WEBP", "quality": 90, "method": 2}, 16_383),
}
PICTURE_EXTENSIONS = tuple(_FORMATS)


def write_picture(picture: Image.Image, extension: str, file: BinaryIO) -> None:
    settings, max_side_px = _FORMATS[extension.lower()]
    if max(picture.size) > max_side_px:
        raise OutputError(
            f"a picture of {picture.width}x{picture.height} is too large for {extension}; use .png"
        )
    picture.save(file, **settings)


def encode_picture(picture: Image.Image, format_name: str) -> bytes:
    encoded = io.BytesIO()
    write_picture(picture, f".{format_name}", encoded)
    return encoded.getvalue()
