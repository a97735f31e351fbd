"""Read each shot once, and take from it all that culling needs."""

from dataclasses import dataclass
from pathlib import Path

from PIL import Image

from filmstrip.export.viewer.pictures import draw_pictures
from filmstrip.photos.album import Shot
from filmstrip.photos.capture import Capture, read_capture
from filmstrip.photos.examine import WORKING_PIXELS, Examination, examine
from filmstrip.photos.load import open_photo, to_upright_srgb
from triage_model.errors import InputError
from triage_model.measure.scene import Scene, describe_people, describe_scene
from triage_model.pictures import SOURCE_PIXELS, fine_pixels, shrink
from triage_model.runtime.judge import Judge

_BROWSER_FORMATS = {"JPEG", "MPO", "PNG", "WEBP", "AVIF", "GIF", "BMP"}


@dataclass(frozen=True)
class Survey:
    file_number: int
    """Which of the shot's files was read."""
    capture: Capture
    examination: Examination
    scene: Scene
    picture_names: list[str]


def survey_shot(shot: Shot, judge: Judge, shipped: Judge) -> tuple[Survey, dict[str, bytes]]:
    """The survey and the viewer's pictures. If a JPEG is damaged, its RAW twin stands in."""
    errors = []
    for number, path in enumerate(shot.files):
        try:
            with open_photo(path) as file:
                capture, needs_preview = read_capture(file), not _browsers_show(path, file)
                photo = to_upright_srgb(file, WORKING_PIXELS)
        except InputError as error:
            errors.append(error)
            continue
        small = shrink(photo, SOURCE_PIXELS)
        pixels = fine_pixels(small)
        examination = examine(photo, pixels, judge)
        assessment = examination.assessment if judge is shipped else shipped.assess(pixels).result()
        scene = describe_scene(
            pixels, assessment, describe_people(photo, examination.faces, shipped)
        )
        pictures = draw_pictures(photo, small, examination.faces, with_preview=needs_preview)
        return Survey(number, capture, examination, scene, list(pictures)), pictures
    raise errors[0]


def _browsers_show(path: Path, file: Image.Image) -> bool:
    # A RAW file's preview is a JPEG too, but not one that the path leads to.
    return file.format in _BROWSER_FORMATS and getattr(file, "filename", "") == str(path)
