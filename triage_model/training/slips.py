"""Tilt and tint sound photos, to teach `enhance` what a slip looks like."""

from collections.abc import Iterator

import numpy as np
from numpy.random import Generator
from PIL import Image

from triage_model.colour import to_lab
from triage_model.enhance.cast import cast_features, tint
from triage_model.enhance.crop import Crop
from triage_model.enhance.tilt import line_evidence
from triage_model.pictures import Floats, resize_for_model
from triage_model.runtime.judge import Judge
from triage_model.training.synthetic_analogies import random_view

_TILT_COUNT = 4
_MAX_TILT_DEGREES = 14
_VIEW_COUNT = 3
_SHOULDERS = (0, 0.6, 0.9, 0.98, 0.999)


def tilted(photo: Image.Image, degrees: float) -> Image.Image:
    """Leaning clockwise, and cut so that no corner is empty."""
    return Crop(rotation_degrees=-degrees).inside(photo.size).apply(photo)


def has_natural_skin(portrait: Image.Image) -> bool:
    """Of a head shot. Many were taken under lamps, and those must not pass for sound."""
    middle = np.median(np.asarray(Crop(0.5, 0.55, 0.3, 0.3).apply(portrait)), (0, 1))
    _, a, b = to_lab(middle.astype(np.uint8))
    return bool(12 < np.hypot(a, b) < 30 and 35 < np.degrees(np.arctan2(b, a)) < 60)


def tilt_examples(photo: Image.Image, random: Generator) -> Iterator[tuple[Floats, float]]:
    for degrees in random.uniform(-_MAX_TILT_DEGREES, _MAX_TILT_DEGREES, _TILT_COUNT).tolist():
        yield line_evidence(tilted(photo, degrees)), degrees


def cast_examples(
    photo: Image.Image, judge: Judge, random: Generator
) -> Iterator[tuple[Floats, np.ndarray]]:
    """Each view with and without a cast. A sunset is among those without."""
    for _ in range(_VIEW_COUNT):
        view = resize_for_model(random_view(photo, random))
        # Lamps are the usual cause, then shade, then fluorescent tubes.
        kind = random.choice(3, p=(0.55, 0.3, 0.15))
        warmth = random.uniform(*((0.25, 1.3), (-0.7, -0.15), (-0.2, 0.3))[kind])
        green = random.normal(0.12 * max(warmth, 0), 0.05)
        green += random.choice((-0.2, 0.25, 0.25)) if kind == 2 else 0
        for cast in (np.zeros(2), np.array([warmth, green])):
            stops = random.uniform(-2, 0.7) * (random.random() < 0.5)
            pixels = tint(cast, random.choice(_SHOULDERS), stops).apply_to_pixels(view)
            yield cast_features(pixels, judge.assess(pixels).result().descriptor), cast
