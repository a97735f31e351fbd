"""Fit a picture to another shape, keeping its subject."""

from collections.abc import Sequence
from dataclasses import dataclass

from PIL import Image

from triage_model.enhance.bank import read_bank
from triage_model.enhance.crop import Crop
from triage_model.enhance.crop_search import choose_crop
from triage_model.measure.faces.detect import FaceBox
from triage_model.runtime.judge import Judge


@dataclass(frozen=True)
class Reframing:
    crop: Crop
    warnings: tuple[str, ...] = ()
    """Who or what the shape could not hold."""


def reframe(
    picture: Image.Image, faces: Sequence[FaceBox], aspect: float, judge: Judge
) -> Reframing:
    """The largest window of this width over height. `faces` are in the picture's pixels."""
    crop = choose_crop(picture, faces, judge, read_bank(), aspect, by_analogy=False)
    return Reframing(crop or Crop())
