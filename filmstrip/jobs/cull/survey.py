"""Read each shot once, and take from it all that culling needs."""

from dataclasses import dataclass
from pathlib import Path

from PIL import Image

from filmstrip.export.viewer.pictures import draw_pictures
from filmstrip.photos.album import Shot
from filmstrip.photos.capture import Capture, read_capture
from filmstrip.photos.examine import WORKING_PIXELS, gather_evidence
from filmstrip.photos.identity import Identity, identify
from filmstrip.photos.load import open_photo, to_upright_srgb
from triage_model.errors import InputError
from triage_model.measure.faces.measure import examine_faces
from triage_model.measure.scene import Scene, describe_people, describe_scene
from triage_model.pictures import SOURCE_PIXELS, fine_pixels, shrink
from triage_model.ranking.evidence import Evidence
from triage_model.runtime.judge import Judge, load_judge

_BROWSER_FORMATS = {"JPEG", "MPO", "PNG", "WEBP", "AVIF", "GIF", "BMP"}


@dataclass(frozen=True)
class Encoding:
    """How much of a picture its file holds."""

    is_raw: bool
    pixel_count: int
    coarseness: float
    """The mean step of a JPEG's quantisation, and 0 for other formats."""


@dataclass(frozen=True)
class Survey:
    """What the cache keeps of a shot: what ranks it, and what places it in a series."""

    file_number: int
    """Which of the shot's files was read."""
    identity: Identity
    capture: Capture
    encoding: Encoding
    size_px: tuple[int, int]
    """Upright, of the picture that the viewer shows: the photo itself, or its preview."""
    evidence: Evidence
    small_face_count: int
    scene: Scene
    picture_names: list[str]


@dataclass(frozen=True, eq=False)
class AlbumPhoto:
    """A shot that could be read."""

    shot: Shot
    key: str
    """In the cache."""
    survey: Survey

    @property
    def path(self) -> Path:
        return self.shot.files[self.survey.file_number]


def survey_shot(shot: Shot, judge: Judge, shipped: Judge) -> tuple[Survey, dict[str, bytes]]:
    """The survey and the viewer's pictures. If a JPEG is damaged, its RAW twin stands in."""
    errors = []
    for number, path in enumerate(shot.files):
        try:
            with open_photo(path) as file:
                capture, encoding = read_capture(file), _encoding(file)
                needs_preview, sides_px = file.format not in _BROWSER_FORMATS, sorted(file.size)
                photo = to_upright_srgb(file, WORKING_PIXELS)
            identity = identify(path, photo)
        except InputError as error:
            errors.append(error)
            continue
        small = shrink(photo, SOURCE_PIXELS)
        pixels = fine_pixels(small)
        evidence, crowd = gather_evidence(path, photo, pixels, judge)
        assessment = evidence.assessment if judge is shipped else shipped.assess(pixels).result()
        scene = describe_scene(pixels, assessment, describe_people(photo, crowd.faces, shipped))
        pictures = draw_pictures(photo, small, crowd, with_preview=needs_preview)
        width_px, height_px = sides_px[::-1] if photo.width > photo.height else sides_px
        size_px = photo.size if needs_preview else (width_px, height_px)
        facts = number, identity, capture, encoding, size_px
        return Survey(*facts, evidence, crowd.small_face_count, scene, list(pictures)), pictures
    raise errors[0]


def shipped_judge(judge: Judge) -> Judge:
    """The scene matcher belongs to the shipped model, so another model changes no series."""
    return load_judge(None, "cuda" if judge.device == "cuda" else "cpu")


def scene_of(photo: Image.Image, judge: Judge) -> Scene:
    """For callers that group photos without culling them."""
    shipped, photo = shipped_judge(judge), shrink(photo, WORKING_PIXELS)
    pixels = fine_pixels(photo)
    people = describe_people(photo, examine_faces(photo), shipped)
    return describe_scene(pixels, shipped.assess(pixels).result(), people)


def _encoding(file: Image.Image) -> Encoding:
    steps = getattr(file, "quantization", {}).get(0, [0])
    return Encoding(file.format == "RAW", file.width * file.height, sum(steps) / len(steps))
