"""All that a photo's file holds beside its pixels."""

import io
from contextlib import suppress
from dataclasses import dataclass

from PIL import ExifTags, Image, TiffImagePlugin, TiffTags

from filmstrip.photos.damage import DAMAGE_ERRORS

IPTC_RESOURCE = 0x0404

_IFD = ExifTags.IFD
# ImageMagick's copies of whole EXIF and Photoshop blocks, which hold thumbnails.
_OPAQUE_TEXTS = ("Raw profile type", "XML:com.adobe.xmp", "exif:")


@dataclass(frozen=True)
class Metadata:
    exif: Image.Exif
    xmp: bytes | None
    iptc: bytes | None
    """The records of the older standard, IIM, as they are stored."""
    texts: dict[str, str]
    """A PNG's texts, or a JPEG's `Comment`."""
    dpi: tuple[float, float] | None


def read_metadata(photo: Image.Image, data: bytes) -> Metadata:
    """`data` is the file. The photo must be decoded, since a PNG's texts may follow its pixels."""
    info, xmp = photo.info, photo.info.get("xmp")
    texts = {
        name: text
        for name, text in getattr(photo, "text", {}).items()
        if not name.startswith(_OPAQUE_TEXTS)
    }
    if isinstance(comment := info.get("comment"), bytes):
        texts["Comment"] = comment.decode("latin-1")
    iptc = info.get("photoshop", {}).get(IPTC_RESOURCE)
    return Metadata(
        _read_exif(photo),
        xmp.encode() if isinstance(xmp, str) else xmp,
        _tiff_iptc(data) if photo.format == "TIFF" else iptc,
        texts,
        info.get("dpi"),
    )


def _tiff_iptc(data: bytes) -> bytes | None:
    """Photoshop declares the records to be numbers, of which Pillow would keep only the first."""
    with suppress(*DAMAGE_ERRORS):
        file, tags = io.BytesIO(data), TiffImagePlugin.ImageFileDirectory_v2(data[:8])
        file.seek(tags.next)
        tags.load(file)
        tags.tagtype[ExifTags.Base.IPTCNAA] = TiffTags.UNDEFINED
        return bytes(tags[ExifTags.Base.IPTCNAA])
    return None


def _read_exif(photo: Image.Image) -> Image.Exif:
    """A copy that outlives the file, less any tag that is too damaged to be written again."""
    exif = Image.Exif()
    with suppress(*DAMAGE_ERRORS):
        source = photo.getexif()
        exif.endian = source.endian
        for tag in source:
            with suppress(*DAMAGE_ERRORS):
                if tag in (_IFD.Exif, _IFD.GPSInfo):
                    exif[tag] = _read_directory(source, tag)
                elif _is_writable(tag, source[tag]):
                    exif[tag] = source[tag]
    return exif


def _read_directory(source: Image.Exif, tag: int) -> dict[int, object]:
    entries = dict(source.get_ifd(tag))
    if entries.pop(_IFD.Interop, None):
        # A camera marks Adobe RGB here, and embeds no profile.
        with suppress(*DAMAGE_ERRORS):
            entries[_IFD.Interop] = dict(source.get_ifd(_IFD.Interop))
    return {name: value for name, value in entries.items() if _is_writable(tag, {name: value})}


def _is_writable(tag: int, value: object) -> bool:
    trial = Image.Exif()
    trial[tag] = value
    with suppress(*DAMAGE_ERRORS):
        return bool(trial.tobytes())
    return False
