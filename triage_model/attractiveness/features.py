"""The nine visual features."""

import numpy as np
from PIL import Image

from triage_model.colour import LUMA_WEIGHTS
from triage_model.pictures import Pixels

FEATURE_NAMES = (
    "brightness",
    "luminance_contrast",
    "rgb_contrast",
    "saturation",
    "saturation_variation",
    "colourfulness",
    "naturalness",
    "sharpness",
    "sharpness_variation",
)

# Huang et al.'s skin, grass and sky: a range of hue in degrees, the ideal saturation, its spread.
_MEMORY_COLOURS = (((25, 70), 0.76, 0.52), ((95, 135), 0.81, 0.53), ((185, 260), 0.43, 0.22))


def visual_features(picture: Pixels) -> dict[str, float]:
    """Of a picture at model size, with levels scaled from 0 to 1."""
    rgb = picture.astype(np.float32) / 255
    red, green, blue = np.moveaxis(rgb, -1, 0)
    luma = rgb @ LUMA_WEIGHTS
    highest, lowest = np.maximum.reduce([red, green, blue]), np.minimum.reduce([red, green, blue])
    saturation = highest - lowest
    # Hasler and Suesstrunk's two opponent axes.
    axes = (red - green, (red + green) / 2 - blue)
    colourfulness = np.hypot(*(a.std() for a in axes)) + 0.3 * np.hypot(*(a.mean() for a in axes))
    centre, around = (
        luma[1:-1, 1:-1],
        luma[:-2, 1:-1] + luma[2:, 1:-1] + luma[1:-1, :-2] + luma[1:-1, 2:],
    )
    sharpness = np.abs(around - 4 * centre) / ((around + centre) / 5 + 0.02)
    values = (
        luma.mean(),
        luma.std(),
        np.sqrt(red.var() + green.var() + blue.var()),
        saturation.mean(),
        saturation.std(),
        colourfulness,
        _naturalness(picture, (highest + lowest) / 2, saturation),
        sharpness.mean(),
        sharpness.std(),
    )
    return dict(zip(FEATURE_NAMES, map(float, values), strict=True))


def _naturalness(picture: Pixels, lightness: np.ndarray, chroma: np.ndarray) -> float:
    """How near skin, grass and sky are to the saturation that people expect, weighted by area."""
    hue_degrees = np.asarray(Image.fromarray(picture).convert("HSV"))[..., 0] * (360 / 255)
    saturation = chroma / np.maximum(1 - np.abs(2 * lightness - 1), 1e-6)
    is_coloured = (lightness >= 0.2) & (lightness <= 0.8) & (saturation > 0.1)
    total, count = 0.0, 0
    for (low, high), ideal, spread in _MEMORY_COLOURS:
        members = saturation[is_coloured & (hue_degrees >= low) & (hue_degrees <= high)]
        if len(members):
            total += len(members) * np.exp(-0.5 * ((members.mean() - ideal) / spread) ** 2)
            count += len(members)
    return total / max(count, 1)
