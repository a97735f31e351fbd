"""Looks that video has and rated photos lack. A whole group shares one, so it is never a fault."""

import string

import cv2
import numpy as np
from numpy.random import Generator
from PIL import Image, ImageDraw, ImageFont, ImageOps

from triage_model.pictures import Pixels
from triage_model.training.faults import (
    add_noise,
    apply_curve,
    blend,
    ellipse_mask,
    gaussian_blur,
    jpeg_round_trip,
)

SLIDE_RATING = 0.55


def restyle(picture: Pixels, random: Generator) -> tuple[Pixels, float]:
    """The picture, perhaps in another look, and the share of its rating that the look keeps."""
    choice = random.random()
    if choice < 0.08:
        return np.asarray(Image.fromarray(picture).convert("L").convert("RGB")), 0.95
    if choice < 0.14:
        return _flat_log(picture, random), 0.8
    if choice < 0.20:
        return _cartoon(picture, random), 0.9
    if choice < 0.28:
        return _shallow_focus(picture, random), 0.95
    if choice < 0.42:
        # Video is rarely as crisp as a downsized photo.
        sigma_model_px = random.uniform(0.25, 0.55)
        return gaussian_blur(picture, sigma_model_px), 1 - 0.3 * sigma_model_px
    return picture, 1.0


def deliver(pictures: list[Pixels], random: Generator) -> list[Pixels]:
    """What editing and encoding do after the camera: black bars, light grain, mild compression."""
    if random.random() < 0.12:
        height, width = pictures[0].shape[:2]
        kept = random.uniform(0.7, 0.9) if random.random() < 0.8 else random.uniform(0.32, 0.6)
        inner = (
            (int(width * kept), height)
            if random.random() < 0.6
            else (width, int(height * max(kept, 0.6)))
        )
        pictures = [
            np.asarray(ImageOps.pad(ImageOps.fit(Image.fromarray(p), inner), (width, height)))
            for p in pictures
        ]
    if random.random() < 0.15:
        sigma_levels = random.uniform(0.5, 3)
        pictures = [add_noise(picture, sigma_levels, random) for picture in pictures]
    if random.random() < 0.4:
        quality = int(random.integers(45, 95))
        pictures = [jpeg_round_trip(picture, quality) for picture in pictures]
    return pictures


def draw_slide(photo: Pixels, random: Generator) -> Pixels:
    """A slide or a screen of made-up text, the size of `photo`, which it sometimes shows."""
    height, width = photo.shape[:2]
    tint = random.integers(0, 50, 3) * random.integers(2)
    light, dark = tuple(int(v) for v in 255 - tint), tuple(int(v) for v in tint)
    paper, ink = (light, dark) if random.random() < 0.65 else (dark, light)
    slide = Image.new("RGB", (width, height), paper)
    draw = ImageDraw.Draw(slide)
    for _ in range(random.integers(3)):
        corner = random.random(2) * (width, height)
        box = [*corner, *(corner + random.uniform(0.03, 0.4, 2) * (width, height))]
        draw.rectangle(box, fill=tuple(int(v) for v in random.integers(0, 256, 3)))
    if random.random() < 0.3:
        slide.paste(Image.fromarray(photo).reduce(3), (int(width * 0.6), int(height * 0.4)))
    size_px = int(random.integers(8, 28))
    left, top = random.uniform(0.03, 0.3) * width, random.uniform(0.03, 0.4) * height
    letters = list(string.ascii_lowercase * 2 + string.ascii_uppercase + " " * 14)
    for line in range(random.integers(1, 280 // size_px)):
        text = "".join(random.choice(letters, random.integers(10, 900 // size_px)))
        font = ImageFont.load_default(size_px * (1.5 if line == 0 else 1))
        draw.text((left, top + size_px * 1.6 * (line + (line > 0))), text, ink, font)
    return np.asarray(slide)


def _flat_log(picture: Pixels, random: Generator) -> Pixels:
    grey = np.asarray(Image.fromarray(picture).convert("L").convert("RGB"))
    pale = blend(picture, grey, np.full(picture.shape[:2], random.uniform(0.4, 0.7), np.float32))
    black, white = random.uniform(20, 45), random.uniform(180, 225)
    return apply_curve(pale, black + (white - black) * np.linspace(0, 1, 256) ** 0.75)


def _cartoon(picture: Pixels, random: Generator) -> Pixels:
    smooth = cv2.medianBlur(picture, 5)
    palette = Image.fromarray(smooth).quantize(
        int(random.integers(12, 48)), Image.Quantize.FASTOCTREE
    )
    flat = np.array(palette.convert("RGB"))
    if random.random() < 0.5:
        flat[cv2.Canny(smooth, 90, 200) > 0] = 20
    return flat


def _shallow_focus(picture: Pixels, random: Generator) -> Pixels:
    centre = (random.uniform(0.35, 0.65), random.uniform(0.4, 0.65))
    subject = ellipse_mask(
        picture, centre, (random.uniform(0.22, 0.38), random.uniform(0.35, 0.5)), 0.2
    )
    return blend(picture, gaussian_blur(picture, random.uniform(1.5, 4)), subject)
