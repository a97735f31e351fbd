"""Read a photo as a viewer shows it."""

import io
import math
import struct
import warnings
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

import numpy as np
from PIL import Image, ImageOps, UnidentifiedImageError

from filmstrip.files import check_readable
from filmstrip.limits import MAX_PHOTO_PIXELS
from filmstrip.photos.raw import is_raw, open_raw
from triage_model.errors import InputError, LimitError
from triage_model.judge import core_count
from triage_model.pictures import shrink

# Never EPS, for which Pillow would run Ghostscript. MPO opens as JPEG.
_FORMATS = ("JPEG", "PNG", "TIFF", "WEBP", "AVIF", "GIF", "BMP")
_HEIF_BRANDS = (b"heic", b"heix", b"heim", b"heis", b"hevc", b"hevx", b"mif1", b"msf1")
_DECODING_ERRORS = (OSError, ValueError, SyntaxError, EOFError, RuntimeError, struct.error)
# Each thread may hold a whole photo.
_MAX_THREADS = 8

_Result = TypeVar("_Result")


def map_photos(work: Callable[..., _Result], *arguments: Iterable[object]) -> list[_Result]:
    """Like `map`, on all cores."""
    with ThreadPoolExecutor(min(core_count(), _MAX_THREADS), "photo") as pool:
        return list(pool.map(work, *arguments))


def load_photo(
    path: Path, *, min_pixels: int | None = None, label: str | None = None
) -> Image.Image:
    with open_photo(path, label) as photo:
        return to_upright_srgb(photo, min_pixels)


@contextmanager
def open_photo(path: Path, label: str | None = None) -> Iterator[Image.Image]:
    """The primary picture, not yet decoded. Failures inside the block name the file by `label`."""
    label = label or str(path)
    check_readable(path, label)
    try:
        with _open(path) as photo:
            if photo.width * photo.height > MAX_PHOTO_PIXELS:
                raise Image.DecompressionBombError
            yield photo
    except Image.DecompressionBombError as error:
        raise LimitError(f"{label}: is over the limit of {MAX_PHOTO_PIXELS:,} pixels") from error
    except UnidentifiedImageError as error:
        raise InputError(f"{label}: is not a photo in a format that Filmstrip reads") from error
    except _DECODING_ERRORS as error:
        raise InputError(f"{label}: the photo is cut off or damaged") from error


def to_upright_srgb(photo: Image.Image, min_pixels: int | None = None) -> Image.Image:
    """Decode to upright 8-bit sRGB, with any transparency on white.

    With `min_pixels` it may come back smaller, but with at least that many pixels. That makes a
    JPEG several times quicker to read.
    """
    if min_pixels is not None:
        scale = math.sqrt(min_pixels / (photo.width * photo.height))
        photo.draft(None, (math.ceil(photo.width * scale), math.ceil(photo.height * scale)))
    ImageOps.exif_transpose(photo, in_place=True)
    return _to_srgb(photo, min_pixels)


def _open(path: Path) -> Image.Image:
    with path.open("rb") as file:
        head = file.read(32)
    if is_raw(path, head):
        return open_raw(path)
    formats: tuple[str, ...] = _FORMATS
    if head[4:8] == b"ftyp" and head[8:12] in _HEIF_BRANDS and b"avif" not in head:
        import pillow_heif

        pillow_heif.register_heif_opener()
        formats = ("HEIF",)
    # Pillow warns from half its limit on, which medium-format cameras pass.
    warnings.filterwarnings("ignore", category=Image.DecompressionBombWarning)
    return Image.open(path, formats=formats)


def _to_srgb(photo: Image.Image, min_pixels: int | None) -> Image.Image:
    profile = photo.info.get("icc_profile")
    if photo.mode.startswith("I") or photo.mode == "F":
        white = 1 if photo.mode == "F" else 65535
        photo = Image.fromarray(
            np.clip(np.asarray(photo) * np.float32(255 / white) + 0.5, 0, 255).astype(np.uint8)
        )
    if photo.has_transparency_data:
        photo = Image.alpha_composite(Image.new("RGBA", photo.size, "white"), photo.convert("RGBA"))
    if photo.mode not in ("RGB", "CMYK", "L"):
        photo = photo.convert("RGB")
    if min_pixels is not None:
        photo = shrink(photo, min_pixels)
    return _apply_profile(photo, profile) if profile else photo.convert("RGB")


def _apply_profile(photo: Image.Image, profile: bytes) -> Image.Image:
    from PIL import ImageCms

    try:
        source = ImageCms.ImageCmsProfile(io.BytesIO(profile))
        if not (photo.mode == "RGB" and ImageCms.getProfileDescription(source).startswith("sRGB")):
            transform = ImageCms.buildTransform(
                source, ImageCms.createProfile("sRGB"), photo.mode, "RGB"
            )
            return transform.apply(photo)
    except (OSError, ImageCms.PyCMSError):
        pass  # Viewers ignore a broken profile too.
    return photo.convert("RGB")
