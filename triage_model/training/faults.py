"""Synthetic faults. Their damage figures are model-labelled: set by formula, not by viewers.

A fault takes a picture and a strength from 0 to 1. It returns the spoiled picture and the share
of the picture's rating that it destroys.
"""

import io
from collections.abc import Callable

import cv2
import numpy as np
from numpy.random import Generator
from PIL import Image

from triage_model.pictures import Floats, Pixels, model_size

type Fault = Callable[[Pixels, float, Generator], tuple[Pixels, float]]

_LEVELS = np.arange(256, dtype=np.float32)


def to_pixels(values: np.ndarray) -> Pixels:
    return np.asarray(np.clip(values + 0.5, 0, 255), dtype=np.uint8)


def apply_curve(picture: Pixels, curve: np.ndarray) -> Pixels:
    """Map levels through a table of 256 rows, with one column or one per channel."""
    return np.asarray(cv2.LUT(picture, to_pixels(curve).reshape(256, 1, -1)), dtype=np.uint8)


def blend(first: Pixels, second: Pixels, first_share: Floats) -> Pixels:
    return np.asarray(cv2.blendLinear(first, second, first_share, 1 - first_share), dtype=np.uint8)


def gaussian_blur(picture: Pixels, sigma_model_px: float) -> Pixels:
    sigma_px = sigma_model_px * _source_px_per_model_px(picture)
    return np.asarray(cv2.GaussianBlur(picture, (0, 0), sigma_px), dtype=np.uint8)


def ellipse_mask(
    picture: Pixels, centre: tuple[float, float], radii: tuple[float, float], edge: float
) -> Floats:
    """1 inside a soft ellipse and 0 outside. Lengths are shares of the width and height."""
    height, width = picture.shape[:2]
    across = (np.linspace(0, 1, width, dtype=np.float32) - centre[0]) / radii[0]
    down = (np.linspace(0, 1, height, dtype=np.float32) - centre[1]) / radii[1]
    distance = np.hypot(across[None], down[:, None])
    return np.asarray(np.clip((1 - distance) / edge + 0.5, 0, 1), dtype=np.float32)


def add_noise(picture: Pixels, sigma_levels: float, random: Generator) -> Pixels:
    height, width = picture.shape[:2]
    grain_px = random.choice([1, 1, 1.5, 2])
    shape = (int(height / grain_px), int(width / grain_px), random.choice([1, 3]))
    noise = cv2.resize(random.standard_normal(shape, dtype=np.float32), (width, height))
    return to_pixels(picture + np.float32(sigma_levels) * noise.reshape(height, width, -1))


def jpeg_round_trip(picture: Pixels, quality: int) -> Pixels:
    encoded = io.BytesIO()
    Image.fromarray(picture).save(encoded, "JPEG", quality=quality)
    return np.asarray(Image.open(encoded))


def _source_px_per_model_px(picture: Pixels) -> float:
    height, width = picture.shape[:2]
    return float(width / model_size(width / height)[0])


def _blur_sigma_model_px(strength: float) -> float:
    return float(0.4 * 15**strength)


def _blur_damage(sigma_model_px: float) -> float:
    return float(0.88 * sigma_model_px**1.5 / (sigma_model_px**1.5 + 1.1))


def _convolve(picture: Pixels, kernel: np.ndarray) -> Pixels:
    return np.asarray(cv2.filter2D(picture, -1, kernel / kernel.sum()), dtype=np.uint8)


def defocus(picture: Pixels, strength: float, random: Generator) -> tuple[Pixels, float]:
    sigma = _blur_sigma_model_px(strength)
    if random.random() < 0.6:
        return gaussian_blur(picture, sigma), _blur_damage(sigma)
    radius_px = 1.9 * sigma * _source_px_per_model_px(picture)
    offsets = np.abs(np.arange(-int(radius_px) - 1, int(radius_px) + 2))
    aperture = np.hypot if random.random() < 0.6 else np.maximum
    kernel = np.clip(radius_px + 0.5 - aperture(offsets[None], offsets[:, None]), 0, 1)
    return _convolve(picture, kernel), _blur_damage(sigma)


def motion_blur(picture: Pixels, strength: float, random: Generator) -> tuple[Pixels, float]:
    length_model_px = 2.5 * 12**strength
    length_px = length_model_px * _source_px_per_model_px(picture)
    angle = random.choice([0, 0, np.pi / 2, *random.uniform(0, np.pi, 3)])
    along = np.linspace(-0.5, 0.5, 200)
    headings = angle + along * random.choice([0, 1]) * random.normal(0, 1)
    reach_px = int(length_px / 2) + 1
    kernel = np.zeros((2 * reach_px + 1,) * 2, np.float32)
    rows, columns = (
        np.rint(reach_px + length_px * along * axis(headings)).astype(int)
        for axis in (np.sin, np.cos)
    )
    np.add.at(kernel, (rows, columns), 1)
    return _convolve(picture, kernel), _blur_damage(length_model_px / 5)


def noisy_blur(picture: Pixels, strength: float, random: Generator) -> tuple[Pixels, float]:
    blur = defocus if random.random() < 0.7 else motion_blur
    blurred, damage = blur(picture, 0.15 + 0.85 * strength, random)
    return add_noise(blurred, random.uniform(3, 28), random), damage + 0.15 * (1 - damage)


def noise(picture: Pixels, strength: float, random: Generator) -> tuple[Pixels, float]:
    return add_noise(picture, 7 + 40 * strength, random), 0.08 + 0.5 * strength


def missed_focus(picture: Pixels, strength: float, random: Generator) -> tuple[Pixels, float]:
    sigma = _blur_sigma_model_px(0.25 + 0.6 * strength)
    subject = ellipse_mask(picture, (0.5, 0.5), (random.uniform(0.28, 0.42), 0.42), 0.3)
    return blend(gaussian_blur(picture, sigma), picture, subject), 0.65 * _blur_damage(sigma)


def underexposure(picture: Pixels, strength: float, random: Generator) -> tuple[Pixels, float]:
    kind = random.integers(3)
    if kind == 0:
        curve = _LEVELS * (0.68 - 0.6 * strength)
    elif kind == 1:
        curve = _LEVELS - picture.mean() * (0.35 + 0.9 * strength)
    else:
        curve = 255 * (0.8 - 0.5 * strength) * (_LEVELS / 255) ** (1.3 + strength)
    # People forgive wrong exposure more than blur, as long as the picture is sharp.
    return apply_curve(picture, curve), 0.2 + 0.4 * strength


def overexposure(picture: Pixels, strength: float, random: Generator) -> tuple[Pixels, float]:
    # Scaled to the picture, because the same gain improves a dark one.
    brightness = max(float(picture.mean()), 20)
    target = max(brightness * 1.2, 160) + 110 * strength
    if random.random() < 0.5:
        curve = _LEVELS * (target / brightness) ** 1.15
    else:
        curve = _LEVELS + 0.85 * (target - brightness)
    return apply_curve(picture, curve), 0.22 + 0.35 * strength


def fade(picture: Pixels, strength: float, random: Generator) -> tuple[Pixels, float]:
    kept = 0.62 * (1 - strength)
    backdrop = random.choice([0, 0, 255, random.uniform(80, 200)])
    damage = 0.22 + 0.43 * strength + 0.35 * strength**12
    return apply_curve(picture, _LEVELS * kept + backdrop * (1 - kept)), damage


def blank(picture: Pixels, strength: float, random: Generator) -> tuple[Pixels, float]:
    colours = [np.zeros(3), np.full(3, 255), np.full(3, 16), random.uniform(0, 255, 3)]
    flat = np.full_like(picture, to_pixels(colours[random.integers(len(colours))]))
    return (add_noise(flat, 30 * strength**2, random) if random.random() < 0.5 else flat), 1.0


def compression(picture: Pixels, strength: float, random: Generator) -> tuple[Pixels, float]:
    height, width = picture.shape[:2]
    shrink = 1 + 2.5 * strength * random.random()
    small = Image.fromarray(picture).resize((int(width / shrink), int(height / shrink)))
    if random.random() < 0.25:
        small, resampling = small.reduce(2 + int(2 * strength)), Image.Resampling.NEAREST
    elif random.random() < 0.5:
        small = Image.fromarray(jpeg_round_trip(np.asarray(small), int(16 - 13 * strength)))
        resampling = Image.Resampling.BICUBIC
    else:
        # WebP is a video codec's intra frame: it smears where JPEG makes blocks.
        encoded = io.BytesIO()
        small.save(encoded, "WEBP", quality=int(6 * (1 - strength)), method=0)
        small, resampling = Image.open(encoded), Image.Resampling.BICUBIC
    return np.asarray(small.resize((width, height), resampling)), 0.05 + 0.2 * (
        shrink + strength - 0.5
    )


def blocked_lens(picture: Pixels, strength: float, random: Generator) -> tuple[Pixels, float]:
    height, width = picture.shape[:2]
    if random.random() < 0.6:
        edge_point = (random.choice([0.0, 1.0]), random.random())
        centre = edge_point if random.random() < 0.5 else edge_point[::-1]
        radii = (0.4 + 0.7 * strength) * random.uniform(0.85, 1.2, 2)
        cover = ellipse_mask(picture, centre, (radii[0], radii[1]), random.uniform(0.05, 0.4))
    else:
        cover = np.zeros((height, width), np.float32)
        area = 0.2 + 0.65 * strength
        width_share = area ** random.uniform(0, 1)
        box_width, box_height = int(width * width_share), int(height * area / width_share)
        left, top = (
            int(random.choice([0, 0.5, 1]) * free)
            for free in (width - box_width, height - box_height)
        )
        cover[top : top + box_height, left : left + box_width] = 1
    colours = [
        np.zeros(3),
        np.array([210, 120, 95]) * random.uniform(0.2, 1),
        np.full(3, random.uniform(10, 140)),
    ]
    obstacle = np.full_like(picture, to_pixels(colours[random.integers(len(colours))]))
    return blend(obstacle, picture, cover), min(0.25 + 0.85 * float(cover.mean()), 0.95)


def ghosting(picture: Pixels, strength: float, random: Generator) -> tuple[Pixels, float]:
    """A dissolve or a double image."""
    shift = random.integers(6, 60, 2).tolist()
    other = picture[::-1, ::-1] if random.random() < 0.5 else np.roll(picture, shift, (0, 1))
    share = np.full(picture.shape[:2], 0.2 + 0.3 * strength, np.float32)
    return blend(np.ascontiguousarray(other), picture, share), 0.25 + 0.3 * strength


def colour_cast(picture: Pixels, strength: float, random: Generator) -> tuple[Pixels, float]:
    hue = random.uniform(0, 2 * np.pi) + np.arange(3) * 2 * np.pi / 3
    gains = np.exp((0.15 + 0.35 * strength) * np.cos(hue))
    return apply_curve(picture, _LEVELS[:, None] * gains), 0.06 + 0.25 * strength


FAULT_WEIGHTS: dict[Fault, float] = {
    defocus: 5,
    motion_blur: 3.5,
    noisy_blur: 3,
    noise: 1,
    missed_focus: 1,
    underexposure: 3,
    overexposure: 3,
    fade: 1.5,
    blank: 0.5,
    compression: 1.5,
    blocked_lens: 1.5,
    ghosting: 0.6,
    colour_cast: 0.6,
}
