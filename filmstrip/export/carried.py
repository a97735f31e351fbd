"""Which of a photo's metadata is still true of its edit, and where the new file can hold it."""

import struct
from collections import defaultdict
from dataclasses import replace
from html import escape

from PIL import ExifTags, Image

from filmstrip.photos.gain_map import HDRGM_NAMESPACE
from filmstrip.photos.master import MOTION_VIDEO, Master
from filmstrip.photos.metadata import Metadata
from filmstrip.photos.xmp import NAMESPACES, Packet

_Tag = ExifTags.Base
# These describe how the old file was laid out, and would be false of the new one.
_LAYOUT_TAGS = {*range(254, 269), 273, *range(277, 282), 284, *range(317, 348), *range(512, 533)}
_LAYOUT_TAGS |= {_Tag.Orientation, _Tag.XMLPacket, _Tag.InterColorProfile, _Tag.IPTCNAA}
# Photoshop's thumbnail and layers show the photo as it was.
_PHOTOSHOP_LAYERS = 37724
_LAYOUT_TAGS |= {_Tag.ImageResources, _PHOTOSHOP_LAYERS}
_PLACE_TAGS = (0x9214, 0xA214)
_JPEG_START = b"\xff\xd8\xff"

_GOOGLE = "http://ns.google.com/photos/"
_SETTINGS, _REGIONS = "develop settings", "face regions"
# By how a property's namespace and name start: what to call its loss, if it is one.
_STALE = {
    f"{NAMESPACES['xmp']}Thumbnails": "",
    "http://ns.adobe.com/xmp/note/HasExtendedXMP": "extended XMP",
    "http://ns.adobe.com/tiff/1.0/Image": "",
    "http://ns.adobe.com/tiff/1.0/Orientation": "",
    "http://ns.adobe.com/exif/1.0/Pixel": "",
    "http://ns.adobe.com/camera-raw-": _SETTINGS,
    NAMESPACES["darktable"]: _SETTINGS,
    HDRGM_NAMESPACE: "",
    "http://ns.apple.com/HDRGainMap/": "",
    f"{_GOOGLE}1.0/camera/MotionPhoto": MOTION_VIDEO,
    f"{_GOOGLE}1.0/camera/MicroVideo": MOTION_VIDEO,
    f"{_GOOGLE}1.0/container/": "",
    f"{_GOOGLE}1.0/image/": "",
    f"{_GOOGLE}1.0/depthmap/": "the depth map",
    f"{_GOOGLE}dd/": "the depth map",
}
_STILL_TRUE = (
    "http://ns.adobe.com/tiff/1.0/ImageDescription",
    f"{NAMESPACES['darktable']}colorlabels",
)
_STALE_ONCE_MOVED = {
    "http://www.metadataworkinggroup.com/schemas/regions/": _REGIONS,
    "http://ns.microsoft.com/photo/1.2/RegionInfo": _REGIONS,
    "http://ns.acdsee.com/regions/": _REGIONS,
    "http://iptc.org/std/Iptc4xmpExt/2008-02-29/ImageRegion": _REGIONS,
    "http://ns.adobe.com/exif/1.0/SubjectArea": "",
    "http://ns.adobe.com/exif/1.0/SubjectLocation": "",
    f"{_GOOGLE}1.0/panorama/": "the panorama's geometry",
}
_IPTC_FORMATS = ("JPEG", "TIFF")
_IPTC_IN_XMP = {
    5: ("title", "Alt"),
    25: ("subject", "Bag"),
    80: ("creator", "Seq"),
    116: ("rights", "Alt"),
    120: ("description", "Alt"),
}
_IPTC_PREVIEW = 202


def carry_over(master: Master, format_name: str) -> tuple[Metadata, list[str]]:
    """The metadata to write, and names for what is left behind."""
    old = master.metadata
    exif, lost = _carry_exif(master)
    try:
        packet = Packet(old.xmp)
    except ValueError:
        packet = Packet()
        lost.append("damaged XMP")
    stale = _STALE | (_STALE_ONCE_MOVED if master.is_cropped or master.was_turned else {})

    def is_stale(namespace: str, name: str) -> bool:
        found = [loss for start, loss in stale.items() if (namespace + name).startswith(start)]
        if namespace + name in _STILL_TRUE:
            return False
        lost.extend(found)
        return bool(found)

    packet.remove_where(is_stale)
    records = [record for record in _iptc_records(old.iptc or b"") if record[2] != _IPTC_PREVIEW]
    if format_name not in _IPTC_FORMATS:
        lost += _move_to_xmp(records, packet)
    holds = {"PNG": old.texts.keys(), "JPEG": {"Comment"}}.get(format_name, set())
    lost += ["comments"] if old.texts.keys() - holds else []
    carried = replace(
        old,
        exif=exif,
        xmp=packet.to_bytes() if old.xmp or records else None,
        iptc=b"".join(records),
    )
    return carried, list(filter(None, dict.fromkeys([*master.left_in_file, *lost])))


def _carry_exif(master: Master) -> tuple[Image.Exif, list[str]]:
    old, exif = master.metadata.exif, Image.Exif()
    exif.endian = old.endian
    exif.update({tag: value for tag, value in old.items() if tag not in _LAYOUT_TAGS})
    lost = ["Photoshop's layers"] if _PHOTOSHOP_LAYERS in old else []
    if shot := dict(old.get(ExifTags.IFD.Exif, {})):
        shot[_Tag.ExifImageWidth], shot[_Tag.ExifImageHeight] = master.picture.size
        for tag in _PLACE_TAGS if master.is_cropped or master.was_turned else ():
            shot.pop(tag, None)
        note = shot.get(_Tag.MakerNote)
        if master.is_cropped and isinstance(note, bytes) and _JPEG_START in note:
            del shot[_Tag.MakerNote]
            lost.append("the maker note, which holds an uncropped preview")
        exif[ExifTags.IFD.Exif] = shot
    return exif, lost


def _iptc_records(data: bytes) -> list[bytes]:
    """Each is a marker, two numbers that say what it is, a length, and its value."""
    records, start = [], 0
    while data[start : start + 1] == b"\x1c" and start + 5 <= len(data):
        [length] = struct.unpack_from(">H", data, start + 3)
        records.append(data[start : start + 5 + length])
        start += 5 + length
    return records


def _move_to_xmp(records: list[bytes], packet: Packet) -> list[str]:
    """Where XMP has a field already, it is the newer."""
    encoding = "utf-8" if b"\x1c\x01\x5a\0\x03\x1b%G" in records else "cp1252"
    fields = defaultdict(list)
    for record in records:
        if record[1] == 2 and record[2]:
            text = record[5:].decode(encoding, "replace")
            fields[record[2]].append("".join(c for c in text if c >= " " or c in "\t\r\n"))
    for number, (name, kind) in _IPTC_IN_XMP.items():
        if (texts := fields.pop(number, None)) and packet.text(f"dc:{name}") is None:
            language = ' xml:lang="x-default"' if kind == "Alt" else ""
            items = "".join(f"<rdf:li{language}>{escape(text)}</rdf:li>" for text in texts)
            packet.add_description(
                f'<dc:{name} xmlns:dc="{NAMESPACES["dc"]}">\n'
                f"<rdf:{kind}>\n{items}</rdf:{kind}></dc:{name}>"
            )
    return ["IPTC fields other than title, caption, keywords, creator and copyright"] * bool(fields)
