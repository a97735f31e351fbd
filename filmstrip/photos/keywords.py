"""The keywords that photo tools store in a photo or beside it."""

import contextlib
import os
from collections.abc import Iterable, Sequence
from pathlib import Path

from PIL import Image, IptcImagePlugin

from filmstrip.photos.xmp import Packet
from filmstrip.sources.source import Source

_IPTC_KEYWORDS = (2, 25)
_WINDOWS_KEYWORDS = 0x9C9E


def embedded_keywords(photo: Image.Image) -> list[str]:
    """From XMP, or else from the older IPTC and Windows fields."""
    if keywords := _xmp_keywords(photo.info.get("xmp") or b""):
        return keywords
    with contextlib.suppress(OSError, SyntaxError):
        if stored := (IptcImagePlugin.getiptcinfo(photo) or {}).get(_IPTC_KEYWORDS):  # type: ignore[arg-type]
            return [
                one.decode(errors="replace")
                for one in (stored if isinstance(stored, list) else [stored])
            ]
    stored = photo.getexif().get(_WINDOWS_KEYWORDS)
    return (
        stored.decode("utf-16-le", "replace").rstrip("\0").split(";")
        if isinstance(stored, bytes)
        else []
    )


def tags_for(
    photos: Sequence[Path | Source], tags: Iterable[str], *, sidecars: bool = True
) -> list[list[str]]:
    """For each photo, the tags that were given, or else those in its sidecar."""
    given = [tags] if isinstance(tags, str) else list(tags)
    paths = (photo.path if isinstance(photo, Source) else photo for photo in photos)
    return [given or (sidecar_keywords(path) if sidecars and path else []) for path in paths]


def existing_sidecars(photo: Path) -> list[Path]:
    """Under darktable's and digiKam's name, `IMG.CR3.xmp`, and under Lightroom's, `IMG.xmp`."""
    spellings = (
        [photo.with_name(f"{base}.{x}") for x in ("xmp", "XMP")]
        for base in (photo.name, photo.stem)
    )
    # Where case is ignored, both spellings are one file.
    found = (next(filter(os.path.isfile, names), None) for names in spellings)
    return list(dict.fromkeys(filter(None, found)))


def sidecar_keywords(photo: Path) -> list[str]:
    for sidecar in existing_sidecars(photo):
        with contextlib.suppress(OSError):
            if keywords := _xmp_keywords(sidecar.read_bytes()):
                return keywords
    return []


def _xmp_keywords(data: bytes) -> list[str]:
    try:
        packet = Packet(data)
    except ValueError:
        return []
    series_name = packet.text("filmstrip:Series")
    return [keyword for keyword in packet.items("dc:subject") if keyword not in ("", series_name)]
