"""Input past these is refused at once. Each lies above what people really bring."""

from triage_model.errors import LimitError

MAX_FRAME_COUNT = 10_000
"""Picks from one video."""

MAX_FRAME_PIXELS = 140_000_000
"""A little over 16K."""

MAX_VIDEO_FRAMES = 10_000_000
"""46 hours at 60 frames a second."""

MAX_PHOTO_PIXELS = 250_000_000
"""Phones take photos of 200 million."""

MAX_SERIES_SIZE = 1000
"""Every pair is compared, so the work grows with the square of this."""

MAX_ALBUM_SIZE = 200_000
"""Photos in one cull."""

MAX_LUT_BYTES = 32_000_000
"""A table of 65 points a side takes about 10 MB."""


def check_window_count(count: int, cause: str) -> None:
    if count > MAX_FRAME_COUNT:
        raise LimitError(f"{cause}; the limit is {MAX_FRAME_COUNT:,} picks")


def check_lut_size(size_bytes: int) -> None:
    if size_bytes > MAX_LUT_BYTES:
        raise LimitError(f"the colour table is over the limit of {MAX_LUT_BYTES:,} bytes")


def check_series_size(photo_count: int) -> None:
    if photo_count > MAX_SERIES_SIZE:
        raise LimitError(f"the series is over the limit of {MAX_SERIES_SIZE:,} photos")
