"""Change the XMP inside a photo's file, and leave its picture and all else as it is."""

import struct
from collections.abc import Callable
from pathlib import Path

from filmstrip.disk.files import read_bytes
from filmstrip.export.embedded_xmp import heif, jpeg, tiff
from filmstrip.photos.xmp import Packet

# Lightroom ignores the sidecars of these. Cameras' own RAW formats are never written to.
_FORMATS = {
    **dict.fromkeys((".jpg", ".jpeg", ".jpe", ".jfif", ".mpo"), jpeg.change_packet),
    **dict.fromkeys((".dng", ".tif", ".tiff"), tiff.change_packet),
    **dict.fromkeys((".heic", ".heif", ".hif", ".avif"), heif.change_packet),
}


def with_changed_xmp(path: Path, change: Callable[[Packet], Packet]) -> bytes | None:
    """The file's new content. None if its XMP cannot be changed without loss."""

    def change_bytes(old: bytes) -> bytes:
        packet = Packet(old)
        before = packet.to_bytes()
        return old if (after := change(packet).to_bytes()) == before else after

    if (change_packet := _FORMATS.get(path.suffix.lower())) is None:
        return None
    try:
        return change_packet(read_bytes(path), change_bytes)
    except ValueError, LookupError, OverflowError, struct.error:
        return None
