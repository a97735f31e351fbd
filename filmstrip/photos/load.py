"""Read a photo as a viewer shows it."""

import io
import math
import struct
import warnings
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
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
DAMAGE_ERRORS = (
    *(OSError, ValueError, SyntaxError, EOFError, RuntimeError, struct.error),
    *(LookupError, TypeError, AttributeError, ArithmeticError),
)
"""What Pillow raises on damaged pixels, and on damaged EXIF, which viewers ignore."""

# Each thread may hold a whole photo.
_MAX_THREADS = 8

_Result = TypeVar("_Result")


def map_photos(work: Callable[..., _Result], *arguments: Iterable[object]) -> list[_Result]:
    """Like `map`, on all cores."""
    return list(stream_photos(work, *arguments))


def stream_photos(
    work: Callable[..., _Result], *arguments: Iterable[object]
) -> Generator[_Result, None, None]:
    """Results in order, with few of them waiting to be taken."""
    thread_count = min(core_count(), _MAX_THREADS)
    pool, pending = ThreadPoolExecutor(thread_count, "photo"), deque[Future[_Result]]()
    try:
        for each in zip(*arguments, strict=True):
            pending.append(pool.submit(work, *each))
            if len(pending) > 4 * thread_count:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)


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
    except (OSError, ImageCms.PyCMSError):
        pass  # Viewers ignore a broken profile too.
    return photo.convert("RGB")
