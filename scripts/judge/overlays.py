"""Subtitles, titles and credits, drawn over pictures. Their labels are exact."""

import functools
import string

import numpy as np
from matplotlib import font_manager
from numpy.random import Generator
from PIL import Image, ImageDraw, ImageFont

_LETTERS = list("eeeeetttaaaoooiiinnnssshhrrddllcumwfgypbvk")
_FAMILIES = ("DejaVu Sans", "DejaVu Serif", "DejaVu Sans Mono", "STIXGeneral", "cmss10")


def add_lettering(picture: Image.Image, random: Generator) -> tuple[Image.Image, Image.Image]:
    """The picture with subtitles, a title or credits, and a mask of the lines of text."""
    picture, mask = picture.copy(), Image.new("L", picture.size)
    width, height = picture.size
    kind = random.choice(["subtitle", "title", "credits"], p=[0.58, 0.24, 0.18])
    low, high = {"subtitle": (0.035, 0.085), "title": (0.07, 0.22), "credits": (0.03, 0.08)}[kind]
    size_px = max(int(random.uniform(low, high) * min(width, height)), 7)
    line_count = int(random.integers(1, 9 if kind == "credits" else 3))
    block_px = 1.25 * size_px * line_count
    if kind == "subtitle" and random.random() < 0.92:
        top = height * random.uniform(0.88, 0.98) - block_px
    else:
        top = (height - block_px) * random.uniform(0.05, 0.8)
    if kind != "subtitle" and random.random() < (0.7 if kind == "credits" else 0.25):
        kept = random.choice([0, 0, 0.3])
        picture = picture.point(lambda level: int(level * kept))
    colours = [(255, 255, 255), (235, 235, 235), (255, 235, 40), random.integers(90, 256, 3)]
    colour = tuple(int(level) for level in colours[random.choice(4, p=[0.55, 0.15, 0.15, 0.15])])
    font = _font(int(random.integers(2 * len(_FAMILIES) + 3)), size_px)
    style = {"font": font, "anchor": "ma", "stroke_width": int(random.integers(0, 3))}
    is_boxed, is_upper = random.random() < 0.15, random.random() < 0.25
    draw, middle = ImageDraw.Draw(picture, "RGBA"), width * (0.5 + random.normal(0, 0.04))
    for line in range(line_count):
        text = _words(int(random.uniform(0.2, 0.85) * width / (0.55 * size_px)) + 2, random)
        text, place = text.upper() if is_upper else text, (middle, top + 1.25 * size_px * line)
        box = draw.textbbox(place, text, **style)
        if is_boxed:
            draw.rectangle(np.add(box, (-3, -2, 3, 2)).tolist(), (0, 0, 0, 170))
        draw.text(place, text, colour, stroke_fill="black", **style)
        ImageDraw.Draw(mask).rectangle(box, 255)
    return picture, mask


def _words(letter_count: int, random: Generator) -> str:
    letters = random.choice([*_LETTERS, *" " * 9], letter_count)
    return random.choice(list(string.ascii_uppercase)) + "".join(letters).rstrip()


@functools.cache
def _font(number: int, size_px: int) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    if number >= 2 * len(_FAMILIES):
        return ImageFont.load_default(size_px)
    face = font_manager.FontProperties(
        [_FAMILIES[number // 2]], weight="bold" if number % 2 else "normal"
    )
    return ImageFont.truetype(str(font_manager.findfont(face)), size_px)
