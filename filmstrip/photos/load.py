"""Read a photo as a viewer shows it."""

import math
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from PIL import Image, ImageOps, UnidentifiedImageError

from filmstrip.options.limits import MAX_PHOTO_PIXELS
from filmstrip.photos.colour_space import read_code_points, to_srgb
from filmstrip.photos.damage import DAMAGE_ERRORS
from filmstrip.photos.jpeg_end import reader_with_end_marker
from filmstrip.photos.jxl import JxlImage, is_jxl
from filmstrip.photos.raw import is_raw, open_raw
from filmstrip.sources.given import as_source
from filmstrip.sources.source import Source
from triage_model.errors import InputError, LimitError, MissingExtraError

# Never EPS, for which Pillow would run Ghostscript. MPO opens as JPEG.
_FORMATS = ("JPEG", "PNG", "TIFF", "WEBP", "AVIF", "GIF", "BMP")
_HEIF_BRANDS = (b"heic", b"heix", b"heim", b"heis", b"hevc", b"hevx", b"mif1", b"msf1")


def load_photo(
    path: Path | Source, *, min_pixels: int | None = None, label: str | None = None
) -> Image.Image:
    with open_photo(path, label) as photo:
        return to_upright_srgb(photo, min_pixels)


@contextmanager
def open_photo(
    path: Path | Source, label: str | None = None, *, for_editing: bool = False
) -> Iterator[Image.Image]:
    """The primary picture, not yet decoded. Failures inside the block name the file by `label`.

    `for_editing` develops a RAW file whose preview would lose much of its detail.
    """
    source = as_source(path, label)
    with source.open() as file:
        try:
            with _open(file, source.suffix, for_editing) as photo:
                if photo.width * photo.height > MAX_PHOTO_PIXELS:
                    raise Image.DecompressionBombError
                if photo.format != "RAW":
                    photo.filename = str(source.path or "")  # type: ignore[attr-defined]
                photo.info["code_points"] = read_code_points(photo, file)
                yield photo
        except Image.DecompressionBombError as error:
            raise LimitError(
                f"{source}: is over the limit of {MAX_PHOTO_PIXELS:,} pixels"
            ) from error
        except MissingExtraError as error:
            # A fault of this photo alone, so that the rest of an album is still read.
            raise InputError(f"{source}: {error}") from error
        except UnidentifiedImageError as error:
            raise InputError(
                f"{source}: is not a photo in a format that Filmstrip reads"
            ) from error
        except DAMAGE_ERRORS as error:
            raise InputError(f"{source}: the photo is cut off or damaged") from error
        finally:
            source.check()


def looks_like_photo(path: Path) -> bool:
    """By its header, whatever its name."""
    try:
        with open_photo(path):
            return True
    except InputError as error:
        return isinstance(error.__cause__, Image.DecompressionBombError | MissingExtraError)


def to_upright_srgb(photo: Image.Image, min_pixels: int | None = None) -> Image.Image:
    """Decode to upright 8-bit sRGB, with any transparency on white.

    With `min_pixels` it may come back smaller, but with at least that many pixels. That makes a
    JPEG several times quicker to read.
    """
    if min_pixels is not None:
        scale = math.sqrt(min_pixels / (photo.width * photo.height))
        photo.draft(None, (math.ceil(photo.width * scale), math.ceil(photo.height * scale)))
    turn_upright(photo)
    space = photo.info.get("code_points") or photo.info.get("icc_profile")
    return to_srgb(photo, space, min_pixels)


def turn_upright(photo: Image.Image) -> None:
    """Decode, and turn in place."""
    photo.load()
    with suppress(*DAMAGE_ERRORS):
        ImageOps.exif_transpose(photo, in_place=True)


def _open(file: BinaryIO, suffix: str, for_editing: bool) -> Image.Image:
    head = file.read(32)
    file.seek(0)
    # Pillow warns of odd tags, and from half its size limit on, which medium-format cameras pass.
    warnings.filterwarnings("ignore", module=r"PIL\.")
    if is_raw(suffix, head):
        return open_raw(file, for_editing=for_editing)
    formats: tuple[str, ...] = _FORMATS
    if head[4:8] == b"ftyp" and head[8:12] in _HEIF_BRANDS and b"avif" not in head:
        import pillow_heif

        pillow_heif.register_heif_opener()
        formats = ("HEIF",)
    try:
        photo = JxlImage(file) if is_jxl(head) else Image.open(file, formats=formats)
    except Image.DecompressionBombError:
        _raise_pillows_limit(MAX_PHOTO_PIXELS // 2)
        photo = Image.open(file, formats=formats)
    # Pillow refuses a picture at twice its setting, but an AVIF at half.
    pixel_count = min(photo.width * photo.height, MAX_PHOTO_PIXELS)
    _raise_pillows_limit(math.ceil(pixel_count * (2 if photo.format == "AVIF" else 0.5)))
    if photo.format in ("JPEG", "MPO"):
        photo.load_read = reader_with_end_marker(file)  # type: ignore[union-attr]
    return photo


def _raise_pillows_limit(setting: int) -> None:
    """It guards the whole process, so it rises only when a photo needs that."""
    if Image.MAX_IMAGE_PIXELS is not None:
        Image.MAX_IMAGE_PIXELS = max(Image.MAX_IMAGE_PIXELS, setting)
