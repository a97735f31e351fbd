"""Read the gain map with which a phone's photo shines on an HDR screen."""

import io
import re
import struct
from dataclasses import dataclass

import numpy as np
from PIL import Image, JpegImagePlugin

from filmstrip.photos.xmp import Packet

HDRGM_NAMESPACE = "http://ns.adobe.com/hdr-gain-map/1.0/"
ISO_SIGNATURE = b"urn:iso:std:iso:ts:21496:-1\0"
_APPLE_KIND = "urn:com:apple:photo:2020:aux:hdrgainmap"

_MP_ENTRIES = 0xB002
_APPLE_NOTE = b"Apple iOS\0"
_APPLE_HEADROOM_TAGS = (33, 48)


@dataclass(frozen=True)
class GainMap:
    picture: Image.Image
    """Stretched over the photo, at any size."""
    xmp: bytes | None
    iso_segment: bytes | None
    """With `xmp`, or in its place: what the levels mean."""


def read_gain_map(photo: Image.Image, data: bytes) -> GainMap | None:
    """As it is stored, before any EXIF turn. `data` is the photo's file."""
    exif = bytes(photo.info.get("exif") or b"")
    if numbers := photo.info.get("aux", {}).get(_APPLE_KIND):
        import pillow_heif

        return _from_apple(pillow_heif.open_heif(data).get_aux_image(numbers[0]).to_pillow(), exif)
    for start in _further_picture_offsets(photo, data):
        picture = Image.open(io.BytesIO(data[start:]), formats=["JPEG"])
        assert isinstance(picture, JpegImagePlugin.JpegImageFile)
        xmp = picture.info.get("xmp", b"")
        iso = next((s for _, s in picture.applist if s.startswith(ISO_SIGNATURE)), None)
        if (has_xmp := HDRGM_NAMESPACE.encode() in xmp) or iso:
            return GainMap(picture.copy(), xmp if has_xmp else None, iso)
        if _APPLE_KIND.encode() in xmp:
            return _from_apple(picture, exif)
    return None


def _further_picture_offsets(photo: Image.Image, data: bytes) -> list[int]:
    """Where the pictures after a JPEG file's first one start."""
    if not (index := photo.info.get("mp")):
        return []
    tags = Image.Exif()
    tags.load(index)
    entries = struct.iter_unpack(f"{tags.endian}8xI4x", tags[_MP_ENTRIES])
    return [data.index(index) + offset for (offset,) in entries if offset]


def _from_apple(picture: Image.Image, exif: bytes) -> GainMap | None:
    """Apple's levels give the gain itself, where the common format has its logarithm."""
    if (stops := _apple_stops(exif)) <= 0:
        return None
    levels = np.linspace(0, 1, 256)
    linear = np.where(levels < 0.081, levels / 4.5, ((levels + 0.099) / 1.099) ** (1 / 0.45))
    table = np.rint(255 * np.log2(1 + (2**stops - 1) * linear) / stops).astype(int).tolist()
    facts = {"Version": "1.0", "GainMapMin": 0, "GainMapMax": f"{stops:.4f}", "Gamma": 1}
    facts |= {"OffsetSDR": 0, "OffsetHDR": 0, "HDRCapacityMin": 0, "HDRCapacityMax": f"{stops:.4f}"}
    attributes, packet = "".join(f' hdrgm:{name}="{v}"' for name, v in facts.items()), Packet()
    packet.add_description("", f'xmlns:hdrgm="{HDRGM_NAMESPACE}"{attributes}')
    return GainMap(picture.convert("L").point(table), packet.to_bytes(), None)


def _apple_stops(exif: bytes) -> float:
    """The headroom, by Apple's formula over two fractions in its maker note. 0 without them."""
    note, values = exif[max(exif.find(_APPLE_NOTE), 0) :], []
    for tag in _APPLE_HEADROOM_TAGS:
        if not (entry := re.search(re.escape(struct.pack(">HHI", tag, 10, 1)), note)):
            return 0
        [offset] = struct.unpack_from(">I", note, entry.end())
        numerator, denominator = struct.unpack_from(">ii", note, offset)
        values.append(numerator / denominator)
    headroom, gain = values
    if headroom < 1:
        return float(1.8 - 20 * gain if gain <= 0.01 else 1.601 - 0.101 * gain)
    return float(3 - 70 * gain if gain <= 0.01 else 2.303 - 0.303 * gain)
