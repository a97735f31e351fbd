"""The sizes at which the model sees a picture, in training and in use."""

import functools
import math

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps

type Pixels = NDArray[np.uint8]
"""Upright sRGB, shaped (height, width, 3)."""

type Floats = NDArray[np.float32]

MEAN_COLOUR = (123.675, 116.28, 103.53)
COLOUR_DEVIATION = (58.395, 57.12, 57.375)
"""Of ImageNet, on which the encoders were first trained."""

PADDED_SIDES_PX = {"vgg16": 224, "alexnet": 227}
"""Chang et al.'s encoders take squares of a fixed size."""

SOURCE_PIXELS = 512 * 512
"""A picture needs no more pixels than this on its way to the model."""

QUICK_AREA_PX = 288 * 288
"""For trial edits, and for frames when speed comes first."""

FINE_AREA_PX = 384 * 384
"""For photos and frames that are ranked or scored."""

_ENCODER_STRIDE_PX = 32
_MAX_ASPECT = 4.0


def model_size(aspect: float, area_px: int = QUICK_AREA_PX) -> tuple[int, int]:
    """Width and height in about the ratio `aspect`, and of about `area_px` pixels.

    A fixed area keeps a large picture from beating a small one, and keeps the cost constant.
    """
    aspect = min(max(aspect, 1 / _MAX_ASPECT), _MAX_ASPECT)

    def side_px(ratio: float) -> int:
        return round(math.sqrt(area_px * ratio) / _ENCODER_STRIDE_PX) * _ENCODER_STRIDE_PX

    return side_px(aspect), side_px(1 / aspect)


def resize_for_model(
    picture: Image.Image, aspect: float | None = None, *, area_px: int = QUICK_AREA_PX
) -> Pixels:
    """Resample an RGB picture to the model size for its own shape, or for width / height given."""
    size = model_size(aspect or picture.width / picture.height, area_px)
    return np.asarray(picture.resize(size, Image.Resampling.BILINEAR))


def shrink(picture: Image.Image, min_pixels: int) -> Image.Image:
    """Reduce by the largest whole factor that leaves `min_pixels`: quick, and with no aliasing."""
    factor = math.isqrt(picture.width * picture.height // min_pixels)
    return picture.reduce(factor) if factor > 1 else picture


def quick_pixels(photo: Image.Image) -> Pixels:
    return resize_for_model(shrink(photo, SOURCE_PIXELS))


def fine_pixels(photo: Image.Image) -> Pixels:
    return resize_for_model(shrink(photo, SOURCE_PIXELS), area_px=FINE_AREA_PX)


def pad_for_encoder(picture: Pixels, encoder_name: str) -> Pixels:
    """For an encoder that takes squares, fit the picture into one filled with the mean colour."""
    if (side_px := PADDED_SIDES_PX.get(encoder_name)) is None:
        return picture
    fill = tuple(round(level) for level in MEAN_COLOUR)
    return np.asarray(
        ImageOps.pad(Image.fromarray(picture), (side_px, side_px), Image.Resampling.BILINEAR, fill)
    )


def is_model_size(picture: Pixels) -> bool:
    """Whether a picture needs no resampling: `model_size` gives its sides for some shape."""
    return picture.shape[:2] in _model_sizes()


@functools.cache
def _model_sizes() -> frozenset[tuple[int, ...]]:
    aspects = np.geomspace(1 / _MAX_ASPECT, _MAX_ASPECT, 400).tolist()
    return frozenset(model_size(a, area) for a in aspects for area in (QUICK_AREA_PX, FINE_AREA_PX))
