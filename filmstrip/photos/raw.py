"""Camera RAW, through the preview that the camera embedded."""

import io
from pathlib import Path

from PIL import ExifTags, Image, UnidentifiedImageError

RAW_EXTENSIONS = frozenset(
    [
        ".3fr",
        ".arw",
        ".cr2",
        ".cr3",
        ".crw",
        ".dng",
        ".erf",
        ".iiq",
        ".mef",
        ".mos",
        ".mrw",
        ".nef",
        ".nrw",
        ".orf",
        ".pef",
        ".raf",
        ".rw2",
        ".rwl",
        ".sr2",
        ".srf",
        ".srw",
    ]
)

_MIN_PREVIEW_SIDE_PX = 640
_EXIF_ORIENTATION_FOR_LIBRAW_FLIP = {0: 1, 1: 2, 2: 4, 3: 3, 4: 5, 5: 8, 6: 6, 7: 7}


def is_raw(path: Path, head: bytes) -> bool:
    """Most RAW files are TIFF inside, so only the extension tells them from one."""
    return path.suffix.lower() in RAW_EXTENSIONS and not head.startswith(b"\xff\xd8")


def open_raw(path: Path) -> Image.Image:
    """The preview, tagged with its orientation, or a quick development if it is tiny."""
    import rawpy

    try:
        with path.open("rb") as file, rawpy.imread(file) as raw:
            try:
                thumbnail = raw.extract_thumb()
            except (rawpy.LibRawNoThumbnailError, rawpy.LibRawUnsupportedThumbnailError):
                pass
            else:
                data = thumbnail.data
                preview = (
                    Image.open(io.BytesIO(data), formats=["JPEG"])
                    if isinstance(data, bytes)
                    else Image.fromarray(data)
                )
                if max(preview.size) >= _MIN_PREVIEW_SIDE_PX:
                    orientation = _EXIF_ORIENTATION_FOR_LIBRAW_FLIP.get(raw.sizes.flip, 1)
                    preview.getexif()[ExifTags.Base.Orientation] = orientation
                    return preview
            return Image.fromarray(raw.postprocess(half_size=True, use_camera_wb=True))
    except rawpy.LibRawFileUnsupportedError as error:
        raise UnidentifiedImageError from error
    except rawpy.LibRawError as error:
        raise OSError from error
