"""Which camera took a photo, and when."""

import contextlib
import re
from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from PIL import ExifTags, Image

from filmstrip.photos.damage import DAMAGE_ERRORS
from filmstrip.photos.load import open_photo
from filmstrip.photos.raw import RAW_EXTENSIONS, read_raw_exif
from triage_model.errors import InputError

_TIME = re.compile(r"(\d{4})\D(\d\d)\D(\d\d)\D(\d\d)\D(\d\d)\D(\d\d)")


@dataclass(frozen=True)
class Capture:
    camera: str = ""
    """Make, model and serial number, as far as they are recorded."""
    time_s: float | None = None
    """By the camera's own clock, from 1970."""


def capture_of(path: Path) -> Capture:
    """With as little of the file read as will do. Empty if it cannot be read."""
    if path.suffix.lower() in RAW_EXTENSIONS and path.is_file():
        capture = _from_exif(lambda: read_raw_exif(path))
        if capture.time_s is not None:
            return capture
    with contextlib.suppress(InputError), open_photo(path) as photo:
        return read_capture(photo)
    return Capture()


def read_capture(photo: Image.Image) -> Capture:
    return _from_exif(photo.getexif)


def _from_exif(read: Callable[[], Image.Exif]) -> Capture:
    """Damaged or absurd tags count as missing."""
    tag = ExifTags.Base
    tags: dict[int, object] = {}
    with contextlib.suppress(*DAMAGE_ERRORS):
        tags |= (exif := read())
        tags |= exif.get_ifd(ExifTags.IFD.Exif)

    def text(number: int) -> str:
        value = tags.get(number)
        return value.strip(" \0") if isinstance(value, str) else ""

    camera = " ".join(filter(None, map(text, (tag.Make, tag.Model, tag.BodySerialNumber))))
    for time_tag, fraction_tag in (
        (tag.DateTimeOriginal, tag.SubsecTimeOriginal),
        (tag.DateTimeDigitized, tag.SubsecTimeDigitized),
        (tag.DateTime, tag.SubsecTime),
    ):
        if found := _TIME.match(text(time_tag)):
            with contextlib.suppress(ValueError):
                time = datetime.strptime("".join(found.groups()), "%Y%m%d%H%M%S")
                digits = re.sub("[^0-9]", "", text(fraction_tag))
                return Capture(camera, time.replace(tzinfo=UTC).timestamp() + float(f"0.{digits}"))
    return Capture(camera)
