"""Pairs for a bank, made by spoiling a well-rated photo in ways that can be undone."""

from collections.abc import Iterator

import numpy as np
from numpy.random import Generator
from PIL import Image

from triage_model.colour import LUMA_WEIGHTS
from triage_model.enhance.crop import Crop
from triage_model.enhance.grade import NO_CHANGE
from triage_model.pictures import Pixels, resize_for_model
from triage_model.runtime.judge import Judge
from triage_model.training.analogies import Entry, colour_entry, fit_grade

_SPOILED_COUNT = 5
_FAULTLESS_COUNT = 2
_ASPECTS = (1, 4 / 3, 3 / 2, 16 / 9, 3 / 4, 2 / 3, 9 / 16)
_GAMMA = 2.2


def synthetic_entries(photo: Image.Image, judge: Judge, random: Generator) -> Iterator[Entry]:
    """The photo itself is among them, to teach that a good photo needs nothing."""
    for number in range(_FAULTLESS_COUNT + _SPOILED_COUNT):
        better = resize_for_model(random_view(photo, random))
        if number < _FAULTLESS_COUNT:
            yield colour_entry(better, NO_CHANGE, judge)
        else:
            worse = _spoil_colour(better, random)
            yield colour_entry(worse, fit_grade(worse[::5, ::5], better[::5, ::5]), judge)


def random_view(photo: Image.Image, random: Generator) -> Image.Image:
    stretch = random.choice(_ASPECTS) * photo.height / photo.width
    crop = Crop(random.random(), random.random(), min(stretch, 1), min(1 / stretch, 1)).inside(
        photo.size
    )
    return crop.apply(photo)


def _spoil_colour(pixels: Pixels, random: Generator) -> Pixels:
    """Any of: the flat, pale look of an undeveloped picture, wrong exposure, a cast, and haze."""
    values = pixels.astype(np.float32) / 255
    is_flat, is_misexposed, is_tinted, is_hazy = random.random(4) < (0.65, 0.6, 0.45, 0.25)
    if is_flat or not (is_misexposed or is_tinted or is_hazy):
        luma = (values @ LUMA_WEIGHTS)[..., None]
        values = np.clip(luma + (values - luma) * random.uniform(0.7, 1), 0, 1)
        inverse_s_curve = 0.5 - np.sin(np.arcsin(1 - 2 * values) / 3)
        values += random.uniform(0.2, 1) * (inverse_s_curve - values)
        values *= random.uniform(0.8, 1)
    light = values**_GAMMA
    if is_misexposed:
        light *= 2 ** (
            random.uniform(-2.8, -0.3) if random.random() < 0.75 else random.uniform(0.5, 1.8)
        )
    if is_tinted:
        warmth, green = random.normal(0, (0.22, 0.07))
        light *= np.exp([warmth, green, -warmth], dtype=np.float32)
    if is_hazy:
        veil = random.uniform(0.005, 0.08)
        light = light * (1 - veil) + veil * light.mean()
    return np.asarray(np.rint(255 * np.clip(light, 0, 1) ** (1 / _GAMMA)), np.uint8)
