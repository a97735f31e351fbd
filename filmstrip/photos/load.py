"""Read a photo as a viewer shows it."""

import io
import math
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps, UnidentifiedImageError

from filmstrip.files import check_readable
from filmstrip.limits import MAX_PHOTO_PIXELS
from filmstrip.photos.damage import DAMAGE_ERRORS
from filmstrip.photos.raw import is_raw, open_raw
from triage_model.errors import InputError, LimitError
from triage_model.pictures import shrink

# Never EPS, for which Pillow would run Ghostscript. MPO opens as JPEG.
_FORMATS = ("JPEG", "PNG", "TIFF", "WEBP", "AVIF", "GIF", "BMP")
_HEIF_BRANDS = (b"heic", b"heix", b"heim", b"heis", b"hevc", b"hevx", b"mif1", b"msf1")


def load_photo(
    path: Path, *, min_pixels: int | None = None, label: str | None = None
) -> Image.Image:
    with open_photo(path, label) as photo:
        return to_upright_srgb(photo, min_pixels)


@contextmanager
def open_photo(
    path: Path, label: str | None = None, *, for_editing: bool = False
) -> Iterator[Image.Image]:
    """The primary picture, not yet decoded. Failures inside the block name the file by `label`.

    `for_editing` develops a RAW file whose preview would lose much of its detail.
    """
    label = label or str(path)
    check_readable(path, label)
    try:
        with _open(path, for_editing) as photo:
            if photo.width * photo.height > MAX_PHOTO_PIXELS:
                raise Image.DecompressionBombError
            yield photo
    except Image.DecompressionBombError as error:
        raise LimitError(f"{label}: is over the limit of {MAX_PHOTO_PIXELS:,} pixels") from error
    except UnidentifiedImageError as error:
        raise InputError(f"{label}: is not a photo in a format that Filmstrip reads") from error
    except DAMAGE_ERRORS as error:
        raise InputError(f"{label}: the photo is cut off or damaged") from error


def looks_like_photo(path: Path) -> bool:
    """By its header, whatever its name."""
    try:
        with open_photo(path):
            return True
    except InputError as error:
        return isinstance(error, LimitError)


def to_upright_srgb(photo: Image.Image, min_pixels: int | None = None) -> Image.Image:
    """Decode to upright 8-bit sRGB, with any transparency on white.

    With `min_pixels` it may come back smaller, but with at least that many pixels. That makes a
    JPEG several times quicker to read.
    """
    if min_pixels is not None:
        scale = math.sqrt(min_pixels / (photo.width * photo.height))
        photo.draft(None, (math.ceil(photo.width * scale), math.ceil(photo.height * scale)))
    turn_upright(photo)
    return to_srgb(photo, photo.info.get("icc_profile"), min_pixels)


def turn_upright(photo: Image.Image) -> None:
    """Decode, and turn in place."""
    photo.load()
    with suppress(*DAMAGE_ERRORS):
        ImageOps.exif_transpose(photo, in_place=True)


def _open(path: Path, for_editing: bool) -> Image.Image:
    with path.open("rb") as file:
        head = file.read(32)
    if is_raw(path, head):
        return open_raw(path, for_editing=for_editing)
    formats: tuple[str, ...] = _FORMATS
    if head[4:8] == b"ftyp" and head[8:12] in _HEIF_BRANDS and b"avif" not in head:
        import pillow_heif

        pillow_heif.register_heif_opener()
        formats = ("HEIF",)
    # Pillow warns of odd tags, and from half its size limit on, which medium-format cameras pass.
    warnings.filterwarnings("ignore", module=r"PIL\.")
    return Image.open(path, formats=formats)


def to_eight_bits(photo: Image.Image) -> Image.Image:
    """Pillow's own conversion clips deep grey to white."""
    if not photo.mode.startswith(("I", "F")):
        return photo
    levels = np.asarray(photo) * np.float32(255 if photo.mode == "F" else 255 / 65535)
    return Image.fromarray(np.clip(levels + 0.5, 0, 255).astype(np.uint8))


def to_srgb(photo: Image.Image, profile: bytes | None, min_pixels: int | None) -> Image.Image:
    photo = to_eight_bits(photo)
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
    except OSError, ImageCms.PyCMSError:
        pass  # Viewers ignore a broken profile too.
    return photo.convert("RGB")
