"""Everything that a comparison needs to know about a photo, from one reading of its file."""

from dataclasses import dataclass
from pathlib import Path

from filmstrip.photos.load import load_photo
from triage_model.faces.compare import examine_faces
from triage_model.faces.measure import Face
from triage_model.judge import Assessment, Judge
from triage_model.pictures import SOURCE_PIXELS, resize_for_model, shrink
from triage_model.signals import Signals, measure

# A quarter of the side of a 24-megapixel photo, which JPEG can decode directly.
_WORKING_PIXELS = 1_400_000


@dataclass(frozen=True)
class Examination:
    assessment: Assessment
    signals: Signals
    faces: list[Face]


def examine_photo(path: Path, judge: Judge, label: str | None = None) -> Examination:
    photo = load_photo(path, min_pixels=_WORKING_PIXELS, label=label)
    pixels = resize_for_model(shrink(photo, SOURCE_PIXELS))
    assessment = judge.assess(pixels)
    signals, faces = measure(pixels), examine_faces(photo)
    return Examination(assessment.result(), signals, faces)
