"""Write a JPEG with a gain map after it, as Ultra HDR and ISO 21496-1 lay them out."""

import io
import struct

from filmstrip.photos.gain_map import HDRGM_NAMESPACE, ISO_SIGNATURE, GainMap
from filmstrip.photos.xmp import Packet

_APP2, _TABLES = 0xE2, 0xDB
_QUALITY = 92
_ATTRIBUTES = f"""xmlns:Container="http://ns.google.com/photos/1.0/container/"
 xmlns:Item="http://ns.google.com/photos/1.0/container/item/"
 xmlns:hdrgm="{HDRGM_NAMESPACE}" hdrgm:Version="1.0" """
_DIRECTORY = """<Container:Directory><rdf:Seq>
<rdf:li rdf:parseType="Resource"><Container:Item Item:Semantic="Primary" Item:Mime="image/jpeg"/>
</rdf:li><rdf:li rdf:parseType="Resource">
<Container:Item Item:Semantic="GainMap" Item:Mime="image/jpeg" Item:Length="{}"/></rdf:li>
</rdf:Seq></Container:Directory>"""
# A TIFF directory of the version, the number of pictures, and where their two entries lie.
_INDEX_HEAD = struct.pack(
    ">4sIH HHI4s HHII HHII I",
    *(b"MM\0*", 8, 3, 0xB000, 7, 4, b"0100", 0xB001, 4, 1, 2, 0xB002, 7, 32, 50, 0),
)
_PRIMARY_KIND = 0x030000


def segment(marker: int, content: bytes) -> bytes:
    return struct.pack(">BBH", 0xFF, marker, len(content) + 2) + content


def encode_gain_map(gain_map: GainMap) -> bytes:
    encoded, iso = io.BytesIO(), gain_map.iso_segment
    extra = segment(_APP2, iso) if iso else b""
    gain_map.picture.save(encoded, "JPEG", quality=_QUALITY, xmp=gain_map.xmp, extra=extra)
    return encoded.getvalue()


def announce_gain_map(xmp: bytes | None, size_bytes: int) -> bytes:
    """The photo's own XMP, with the map listed in it."""
    packet = Packet(xmp)
    packet.add_description(_DIRECTORY.format(size_bytes), _ATTRIBUTES)
    return packet.to_bytes()


def append_gain_map(jpeg: bytes, encoded_map: bytes, *, is_iso: bool) -> bytes:
    """The index counts from itself, so it goes after all metadata, which others may resize."""
    split = 2
    while jpeg[split + 1] != _TABLES:
        split += 2 + int.from_bytes(jpeg[split + 2 : split + 4])
    head = jpeg[:split] + (segment(_APP2, ISO_SIGNATURE + bytes(4)) if is_iso else b"")
    distance = len(_INDEX_HEAD) + 32 + len(jpeg) - split
    entries = struct.pack(
        ">3I4x3I4x", _PRIMARY_KIND, len(head) + 8 + distance, 0, 0, len(encoded_map), distance
    )
    index = segment(_APP2, b"MPF\0" + _INDEX_HEAD + entries)
    return b"".join((head, index, jpeg[split:], encoded_map))
