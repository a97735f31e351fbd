"""Whether two small pictures are one picture, as against two frames of a burst."""

import numpy as np
from PIL import Image, ImageFilter

_MAX_SIDE_PX = 320
_MAX_ASPECT_RATIO = 1.02
# A lost colour profile shifts whole areas, so only what is finer than this is compared.
_AREA_RADIUS_PX = 6
_SPOT_RADIUS_PX = 2
_MAX_SPOT_LEVELS = 10


def is_same_picture(first: Image.Image, second: Image.Image, source_pixel_count: int) -> bool:
    """`source_pixel_count` is that of the smaller of the two files that they were made from."""
    ratio = first.width * second.height / (first.height * second.width)
    if not 1 / _MAX_ASPECT_RATIO < ratio < _MAX_ASPECT_RATIO:
        return False
    return spot_levels(first, second, source_pixel_count) <= _MAX_SPOT_LEVELS


def spot_levels(first: Image.Image, second: Image.Image, source_pixel_count: int) -> float:
    """How much the detail differs in the spot where it differs most, such as a blinking eye."""
    # Halving averages away the damage that compression does.
    scale = min(
        _MAX_SIDE_PX / max(first.size), (source_pixel_count / first.width / first.height) ** 0.5 / 2
    )
    size = (max(round(first.width * scale), 1), max(round(first.height * scale), 1))
    first_detail, second_detail = (_detail(picture, size) for picture in (first, second))
    difference = np.minimum(np.abs(first_detail - second_detail), 255).astype(np.uint8)
    spots = Image.fromarray(difference).filter(ImageFilter.BoxBlur(_SPOT_RADIUS_PX))
    return float(np.asarray(spots).max())


def _detail(picture: Image.Image, size: tuple[int, int]) -> np.ndarray:
    luma = picture.convert("L").resize(size, Image.Resampling.BILINEAR)
    areas = luma.filter(ImageFilter.BoxBlur(_AREA_RADIUS_PX))
    return np.asarray(np.subtract(np.asarray(luma), np.asarray(areas), dtype=np.int16))
