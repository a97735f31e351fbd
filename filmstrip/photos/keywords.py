"""The keywords that photo tools store in a photo or beside it."""

import contextlib
from collections.abc import Iterable, Sequence
from pathlib import Path
from xml.etree import ElementTree

from PIL import Image, IptcImagePlugin

_XMP_SUBJECTS = (
    ".//{http://purl.org/dc/elements/1.1/}subject//{http://www.w3.org/1999/02/22-rdf-syntax-ns#}li"
)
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
    photos: Sequence[Path], tags: Iterable[str], *, sidecars: bool = True
) -> list[list[str]]:
    """For each photo, the tags that were given, or else those in its sidecar."""
    given = [tags] if isinstance(tags, str) else list(tags)
    return [given or (sidecar_keywords(photo) if sidecars else []) for photo in photos]


def sidecar_keywords(photo: Path) -> list[str]:
    for sidecar in (
        photo.with_name(f"{photo.name}.xmp"),
        photo.with_suffix(".xmp"),
        photo.with_suffix(".XMP"),
    ):
        with contextlib.suppress(OSError):
            if sidecar.is_file() and (keywords := _xmp_keywords(sidecar.read_bytes())):
                return keywords
    return []


def _xmp_keywords(packet: bytes) -> list[str]:
    try:
        return [
            item.text
            for item in ElementTree.fromstring(packet.rstrip(b"\0")).iterfind(_XMP_SUBJECTS)
            if item.text
        ]
    except ElementTree.ParseError:
        return []
