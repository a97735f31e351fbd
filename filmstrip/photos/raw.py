"""Camera RAW, through the preview that the camera embedded wherever that will do."""

import contextlib
import io
import re
from pathlib import Path
from typing import BinaryIO

import numpy as np
from PIL import ExifTags, Image, UnidentifiedImageError

from filmstrip.photos.damage import DAMAGE_ERRORS

RAW_EXTENSIONS = frozenset((
    ".3fr", ".arw", ".cr2", ".cr3", ".crw", ".dng", ".erf", ".iiq", ".mef", ".mos", ".mrw",
    ".nef", ".nrw", ".orf", ".pef", ".raf", ".rw2", ".rwl", ".sr2", ".srf", ".srw",
))  # fmt: skip

_MIN_PREVIEW_SIDE_PX = 640
# Of the sensor's pixels. The camera renders better than LibRaw, so a large preview is kept.
_MIN_EDITED_PREVIEW_SHARE = 0.5
_EXIF_ORIENTATION_FOR_LIBRAW_FLIP = {0: 1, 1: 2, 2: 4, 3: 3, 4: 5, 5: 8, 6: 6, 7: 7}
_HEADER_BYTES = 1 << 20
_XMP_PACKET = re.compile(rb"<x:xmpmeta .{,200000}?</x:xmpmeta>", re.DOTALL)
_Tag = ExifTags.Base
_CAMERA_TAGS = (_Tag.Make, _Tag.Model, _Tag.DateTime, _Tag.Artist, _Tag.Copyright, _Tag.Rating)


def is_raw(suffix: str, head: bytes) -> bool:
    """Most RAW files are TIFF inside, so only the extension tells them from one."""
    return suffix.lower() in RAW_EXTENSIONS and not head.startswith(b"\xff\xd8")


def open_raw(file: BinaryIO, *, for_editing: bool) -> Image.Image:
    """The preview, or a development if that is too small, with the RAW file's own EXIF."""
    import rawpy

    try:
        with rawpy.imread(file) as raw:
            orientation = _EXIF_ORIENTATION_FOR_LIBRAW_FLIP.get(raw.sizes.flip, 1)
            picture = None
            with contextlib.suppress(
                rawpy.LibRawNoThumbnailError, rawpy.LibRawUnsupportedThumbnailError
            ):
                picture = _open_preview(raw.extract_thumb().data)
            min_pixels = _MIN_EDITED_PREVIEW_SHARE * raw.sizes.width * raw.sizes.height
            if (
                picture is None
                or max(picture.size) < _MIN_PREVIEW_SIDE_PX
                or (for_editing and picture.width * picture.height < min_pixels)
            ):
                pixels = raw.postprocess(half_size=not for_editing, use_camera_wb=True)
                picture, orientation = Image.fromarray(pixels), 1
            file.seek(0)
            header = file.read(_HEADER_BYTES)
            _copy_exif(header, picture.getexif())
            if packet := _XMP_PACKET.search(header):
                picture.info["xmp"] = packet[0]
            picture.getexif()[_Tag.Orientation] = orientation
            picture.format = "RAW"
            return picture
    except rawpy.LibRawFileUnsupportedError as error:
        raise UnidentifiedImageError from error
    except rawpy.LibRawError as error:
        raise OSError from error


def read_raw_exif(path: Path) -> Image.Exif:
    """From the header alone, without LibRaw. Empty for a kind of file that keeps it elsewhere."""
    exif = Image.Exif()
    with contextlib.suppress(OSError), path.open("rb") as file:
        _copy_exif(file.read(_HEADER_BYTES), exif)
    return exif


def _open_preview(data: bytes | np.ndarray) -> Image.Image:
    if isinstance(data, bytes):
        return Image.open(io.BytesIO(data), formats=["JPEG"])
    return Image.fromarray(data)


def _copy_exif(header: bytes, exif: Image.Exif) -> None:
    """Most previews have no EXIF. Fujifilm's do, and its RAW header is left alone."""

    def directory(tiff: bytes) -> Image.Exif:
        tags = Image.Exif()
        # Olympus and Panasonic use TIFF with a signature of their own.
        tags.load((b"II*\0" if tiff.startswith(b"II") else b"MM\0*") + tiff[4:])
        return tags

    with contextlib.suppress(*DAMAGE_ERRORS):
        if header[4:12] == b"ftypcrx ":
            # Canon's CR3 keeps each directory as a TIFF in a box of its own.
            main, shot = (directory(header.partition(box)[2]) for box in (b"CMT1", b"CMT2"))
            shot_tags = dict(shot)
        elif header.startswith((b"II", b"MM")):
            main = directory(header)
            shot_tags = main.get_ifd(ExifTags.IFD.Exif)
        else:
            return
        exif.update({tag: main[tag] for tag in _CAMERA_TAGS if tag in main})
        # Maker notes point into the RAW file, and mean nothing outside it.
        exif.get_ifd(ExifTags.IFD.Exif).update(
            {tag: value for tag, value in shot_tags.items() if tag != _Tag.MakerNote}
        )
