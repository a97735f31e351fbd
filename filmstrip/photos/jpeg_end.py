"""Read a JPEG that lacks only its end marker, and still refuse one that lacks pixels."""

import hashlib
import io
from collections.abc import Callable
from typing import BinaryIO

from PIL import Image

_END_MARKER = b"\xff\xd9"
_FILLERS = (bytes(255), bytes(range(254, -1, -1)))


def reader_with_end_marker(file: BinaryIO) -> Callable[[int], bytes]:
    """Reads as `file.read` does, and then gives the marker if nothing else is missing."""
    has_ended = False

    def read(size_bytes: int) -> bytes:
        nonlocal has_ended
        if (data := file.read(size_bytes)) or has_ended:
            return data
        has_ended = True
        file.seek(0)
        return _END_MARKER if _has_every_pixel(file.read().removesuffix(b"\xff")) else b""

    return read


def _has_every_pixel(data: bytes) -> bool:
    """The decoder makes up missing pixels from whatever follows, so two fillers show them up."""
    digests = set()
    for filler in _FILLERS:
        with Image.open(io.BytesIO(data + filler + _END_MARKER), formats=["JPEG"]) as photo:
            digests.add(hashlib.sha256(photo.tobytes()).digest())
    return len(digests) == 1
