"""Tilt and tint sound photos, to teach `enhance` what a slip looks like."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from numpy.random import Generator
from PIL import Image

from triage_model.enhance.cast import cast_features, tint
from triage_model.enhance.crop import Crop
from triage_model.enhance.grade import NO_CHANGE, Grade
from triage_model.enhance.scenery import Scenery
from triage_model.enhance.skin import skin_colours, skin_oddness
from triage_model.enhance.tilt import line_evidence, scenery_on_grid
from triage_model.measure.faces.measure import locate_faces
from triage_model.pictures import Floats, Pixels, resize_for_model
from triage_model.runtime.judge import Judge
from triage_model.training.synthetic_analogies import random_view

_MAX_TILT_DEGREES = 11
_VIEW_COUNT = 2
_SOUND_SKIN_CHROMA = (10, 31)
_MISSED_FACE_SHARE = 0.2
_SHOULDERS = (0, 0.6, 0.9, 0.98, 0.999)


def tilted(photo: Image.Image, degrees: float) -> Image.Image:
    """Leaning clockwise, and cut so that no corner is empty."""
    return Crop(rotation_degrees=-degrees).inside(photo.size).apply(photo)


def tilt_example(photo: Image.Image, random: Generator) -> tuple[Floats, Scenery, float]:
    """Scenery from before the turn would give away which edges were level."""
    degrees = random.uniform(-_MAX_TILT_DEGREES, _MAX_TILT_DEGREES)
    view = tilted(photo, degrees)
    return line_evidence(view), scenery_on_grid(view), degrees


def cast_examples(
    photo: Image.Image, judge: Judge, random: Generator
) -> Iterator[tuple[Floats, np.ndarray]]:
    """Each view with and without a cast. A sunset is among those without.

    Many portraits were taken under lamps. They must not pass for sound, so they give none.
    """
    skins = skin_colours(photo, locate_faces(photo))
    if skins.size and np.median(skin_oddness(skins, _SOUND_SKIN_CHROMA)) > 0:
        return
    for _ in range(_VIEW_COUNT):
        view = resize_for_model(random_view(photo, random))
        seen = skins[:, :0] if random.random() < _MISSED_FACE_SHARE else skins
        # Lamps are the usual cause, then shade, then fluorescent tubes.
        kind = random.choice(3, p=(0.6, 0.25, 0.15))
        warmth = random.uniform(*((0.25, 1.3), (-0.7, -0.15), (-0.2, 0.3))[kind])
        green = random.normal(0.07 * max(warmth, 0), 0.05 + 0.06 * max(warmth, 0))
        green += random.choice((-0.2, 0.25, 0.25)) if kind == 2 else 0
        for cast in (np.zeros(2), np.array([warmth, green])):
            pixels, lit_skins = _photographed((view, seen), cast, random)
            descriptor = judge.assess(pixels).result().descriptor
            yield cast_features(pixels, descriptor, lit_skins), cast


def _photographed(parts: tuple[Pixels, ...], cast: np.ndarray, random: Generator) -> list[Pixels]:
    """A sensor sees paler colours than the camera shows, so lamplight can leave no blue at all."""
    stops = random.uniform(-2, 0.7) * (random.random() < 0.5)
    saturation, vividness = random.uniform(1, 1.6), random.uniform(0.9, 1.2)
    paling = replace(Grade.from_parameters(NO_CHANGE), saturation=1 / saturation)
    tinting = tint(cast / saturation, random.choice(_SHOULDERS), stops)
    showing = replace(tinting, saturation=saturation * vividness)
    return [showing.apply_to_pixels(paling.apply_to_pixels(p)) if p.size else p for p in parts]
