"""Everything that the ranking needs to know about a photo, from one reading of its file."""

from pathlib import Path

from PIL import Image

from filmstrip.photos.load import load_photo
from filmstrip.sources.source import Source
from triage_model.measure.faces.measure import examine_faces
from triage_model.measure.focus import measure_focus
from triage_model.measure.signals import measure
from triage_model.pictures import Pixels, fine_pixels
from triage_model.ranking.evidence import Evidence
from triage_model.runtime.judge import Judge

WORKING_PIXELS = 1_400_000
"""A quarter of the side of a 24-megapixel photo, which JPEG can decode directly."""

Examination = Evidence


def examine_photo(path: Path | Source, judge: Judge, label: str | None = None) -> Evidence:
    photo = load_photo(path, min_pixels=WORKING_PIXELS, label=label)
    return examine(photo, fine_pixels(photo), judge)


def examine(photo: Image.Image, model_pixels: Pixels, judge: Judge) -> Evidence:
    """`photo` is at the working size."""
    assessment = judge.assess(model_pixels)
    signals, faces, focus = measure(model_pixels), examine_faces(photo), measure_focus(photo)
    return Evidence(assessment.result(), signals, tuple(faces), focus)
