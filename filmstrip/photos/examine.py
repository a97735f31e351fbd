"""Everything that a comparison needs to know about a photo, from one reading of its file."""

from dataclasses import dataclass
from pathlib import Path

from PIL import Image

from filmstrip.photos.load import load_photo
from triage_model.measure.faces.compare import examine_faces
from triage_model.measure.faces.measure import Face
from triage_model.measure.focus import Focus, measure_focus
from triage_model.measure.signals import Signals, measure
from triage_model.pictures import Pixels, fine_pixels
from triage_model.runtime.judge import Assessment, Judge

WORKING_PIXELS = 1_400_000
"""A quarter of the side of a 24-megapixel photo, which JPEG can decode directly."""


@dataclass(frozen=True)
class Examination:
    assessment: Assessment
    signals: Signals
    faces: list[Face]
    focus: Focus | None


def examine_photo(path: Path, judge: Judge, label: str | None = None) -> Examination:
    photo = load_photo(path, min_pixels=WORKING_PIXELS, label=label)
    return examine(photo, fine_pixels(photo), judge)


def examine(photo: Image.Image, model_pixels: Pixels, judge: Judge) -> Examination:
    """`photo` is at the working size."""
    assessment = judge.assess(model_pixels)
    signals, faces, focus = measure(model_pixels), examine_faces(photo), measure_focus(photo)
    return Examination(assessment.result(), signals, faces, focus)
