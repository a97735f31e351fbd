"""Everything that the ranking needs to know about a photo."""

from dataclasses import replace
from pathlib import Path

from PIL import Image

from filmstrip.photos.load import load_photo
from filmstrip.sources.source import Source
from triage_model.measure.faces.crowd import Crowd, examine_crowd
from triage_model.measure.focus import measure_focus
from triage_model.measure.likeness import Look
from triage_model.measure.signals import measure
from triage_model.pictures import Pixels, fine_pixels
from triage_model.ranking.evidence import Evidence
from triage_model.runtime.judge import Judge

WORKING_PIXELS = 1_400_000
"""A quarter of the side of a 24-megapixel photo, which JPEG can decode directly."""


def examine_photo(path: Path | Source, judge: Judge, label: str | None = None) -> Evidence:
    photo = load_photo(path, min_pixels=WORKING_PIXELS, label=label)
    return gather_evidence(path, photo, fine_pixels(photo), judge)[0]


def gather_evidence(
    path: Path | Source, photo: Image.Image, model_pixels: Pixels, judge: Judge
) -> tuple[Evidence, Crowd]:
    """`photo` is at the working size. The file is read again only for a group of small faces."""
    assessment = judge.assess(model_pixels)
    crowd = examine_crowd(photo, lambda pixel_count: load_photo(path, min_pixels=pixel_count))
    signals, focus = measure(model_pixels), measure_focus(photo)
    # Photos have no dissolves or subtitles, and signs and reflections would pass for them.
    as_photo = replace(assessment.result(), lettering=0, dissolve=0)
    layout = Look.of(model_pixels, as_photo).layout
    return Evidence(as_photo, signals, crowd.faces, focus, layout=layout), crowd
