"""What a bank is searched by. Changing these needs a new bank format."""

import numpy as np
from PIL import Image

from triage_model.colour import to_lab
from triage_model.measure.saliency import saliency_map
from triage_model.pictures import Floats, Pixels

_LIGHTNESS_SHARES = (0.005, 0.03, 0.1, 0.25, 0.4, 0.6, 0.75, 0.9, 0.97, 0.995)
_COLOUR_SHARES = (0.1, 0.5, 0.9)
_LAYOUT_SIDE_PX = 96
_BLOCK_COUNT = 4
_ORIENTATION_COUNT = 4
_TILT_SIDE_PX = 400
_MAX_TILT_DEGREES = 12
# How far the commonest direction must stand above the usual one to be a line that should be level.
_TILT_PROMINENCE = 3.5


def colour_descriptor(pixels: Pixels) -> Floats:
    """The Lab histogram as quantiles, and the tint of the highlights and of the greyest pixels."""
    lightness, a, b = to_lab(pixels[::3, ::3]).reshape(-1, 3).T
    chroma, levels = np.hypot(a, b), np.quantile(lightness, _LIGHTNESS_SHARES)
    colours = np.quantile([a, b, chroma], _COLOUR_SHARES, axis=1)
    regions = (lightness >= levels[-3], chroma <= colours[0, 2])
    tints = [channel[region].mean() for region in regions for channel in (a, b)]
    return np.concatenate([levels, colours.ravel(), tints], dtype=np.float32)


def layout_descriptor(picture: Image.Image) -> Floats:
    """After GIST: edge energy by direction, scale and block. Then saliency by block, and tilt."""
    parts = []
    for side_px in (_LAYOUT_SIDE_PX, _LAYOUT_SIDE_PX // 3):
        strength, angle = _edges(picture.resize((side_px, side_px), Image.Resampling.BILINEAR), 1)
        turns = np.arange(_ORIENTATION_COUNT) * np.pi / _ORIENTATION_COUNT
        parts.append(np.ravel([_blocks(strength * np.cos(angle - turn) ** 4) for turn in turns]))
    parts.append(_blocks(saliency_map(picture)).ravel())
    units = [part / (np.linalg.norm(part) + 1e-6) for part in parts]
    return np.concatenate([*units, [_commonest_lean(picture) / 5]], dtype=np.float32)


def _commonest_lean(picture: Image.Image) -> float:
    """How far clockwise the picture's lines lean; 0 unless many agree and none is level."""
    scale = _TILT_SIDE_PX / max(picture.size)
    size = (max(round(picture.width * scale), 16), max(round(picture.height * scale), 16))
    strength, angle = _edges(picture.resize(size, Image.Resampling.BILINEAR), 4)
    lean = (np.degrees(angle) + 45) % 90 - 45
    votes, _ = np.histogram(lean, 180, (-45, 45), weights=np.sqrt(strength) * (strength > 6))
    votes = np.convolve(votes, [1, 2, 3, 2, 1], "same")
    best = int(votes.argmax())
    degrees = (best + 0.5) / 2 - 45
    is_clear = votes[best] > max(_TILT_PROMINENCE * np.median(votes), 1.8 * votes[89:91].max())
    return degrees if is_clear and abs(degrees) <= _MAX_TILT_DEGREES else 0.0


def _edges(picture: Image.Image, blur_count: int) -> tuple[np.ndarray, np.ndarray]:
    luma: np.ndarray = np.asarray(picture.convert("L"), np.float32)
    for _ in range(2 * blur_count):
        padded = np.pad(luma, ((1, 1), (0, 0)), "edge")
        luma = ((padded[:-2] + padded[2:]) / 4 + luma / 2).T
    down, across = np.gradient(luma)
    return np.hypot(across, down), np.arctan2(down, across)


def _blocks(values: np.ndarray) -> np.ndarray:
    side = len(values) // _BLOCK_COUNT
    return np.asarray(values.reshape(_BLOCK_COUNT, side, _BLOCK_COUNT, side).mean(axis=(1, 3)))
