"""From whatever a caller gives as a video or a photo to a source."""

import io
import os
import threading
from collections.abc import Iterable
from pathlib import Path
from typing import IO, TYPE_CHECKING

from filmstrip.disk.files import StrPath
from filmstrip.sources.source import FileSource, Source
from filmstrip.sources.streams import StreamSource
from filmstrip.sources.url import Url, is_url
from triage_model.errors import OptionError

if TYPE_CHECKING:
    import numpy as np
    from PIL import Image

type VideoInput = StrPath | bytes | bytearray | memoryview | IO[bytes] | Source
"""A path, a URL, the bytes of a file, or a binary file."""
type PhotoInput = VideoInput | Image.Image | np.ndarray
"""Also a Pillow image, or an array of rows of grey, RGB or RGBA pixels."""

_PNG_MODES = ("1", "L", "LA", "I;16", "P", "RGB", "RGBA")


def as_source(
    given: VideoInput, label: str | None = None, *, cancel: threading.Event | None = None
) -> Source:
    """Nothing is read yet. Whoever makes a source of a URL or a pipe closes it."""
    source: Source
    if isinstance(given, Source):
        source = given
    elif is_url(given):
        source = _remote(str(given), is_photo=False)
    elif isinstance(given, str | os.PathLike):
        source = FileSource(Path(given), label)
    elif isinstance(given, bytes | bytearray | memoryview):
        source = StreamSource(io.BytesIO(given), label)
    elif isinstance(given, io.TextIOBase):
        raise OptionError("the input is open as text; open it with mode 'rb'")
    elif hasattr(given, "read"):
        source = StreamSource(given, label)
    else:
        raise OptionError(
            f"the input is a {type(given).__name__}; give a path, a URL, bytes or a binary file"
        )
    source.cancel = cancel or source.cancel
    return source


def photo_source(given: PhotoInput, label: str | None = None) -> Source:
    """As `as_source`, for a photo."""
    if hasattr(given, "__array_interface__"):
        return StreamSource(_encode(given), label)
    if is_url(given):
        return _remote(str(given), is_photo=True)
    return as_source(given, label)


def photo_sources(photos: Iterable[PhotoInput]) -> list[Source]:
    """Those with no name of their own are called `photo 1`, `photo 2` and so on."""
    if isinstance(photos, str | os.PathLike | bytes | io.IOBase):
        raise OptionError("photos is one path or file; pass a list of them")
    sources = [
        photo_source(photo, None if _has_name(photo) else f"photo {number}")
        for number, photo in enumerate(photos, 1)
    ]
    if not sources:
        raise OptionError("there must be at least one photo")
    return sources


def _remote(url: str, *, is_photo: bool) -> Source:
    from filmstrip.sources.remote import Fetching, RemoteSource

    return RemoteSource(Url.parse(url), Fetching(), is_photo=is_photo)


def _has_name(photo: PhotoInput) -> bool:
    return isinstance(photo, str | os.PathLike | Source) or isinstance(
        getattr(photo, "name", None), str
    )


def _encode(pixels: object) -> io.BytesIO:
    """Without loss, so that pixels go the way of every file, to a server too."""
    import numpy as np
    from PIL import Image

    if isinstance(pixels, Image.Image):
        picture = pixels
    else:
        array = np.asarray(pixels)
        is_picture = array.ndim == 2 or (array.ndim == 3 and array.shape[2] in (3, 4))
        if not (is_picture and array.dtype == np.uint8 and array.size):
            raise OptionError(
                f"the array is {array.dtype} of shape {array.shape}; "
                "give uint8 of shape (height, width), (height, width, 3) or (height, width, 4)"
            )
        picture = Image.fromarray(array)
    file, kind = io.BytesIO(), "PNG" if picture.mode in _PNG_MODES else "TIFF"
    try:
        picture.save(file, kind, compress_level=0, exif=picture.getexif())
    except (OSError, ValueError) as error:
        raise OptionError(f"the image cannot be read: {error}") from error
    return file
