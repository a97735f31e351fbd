"""The faces of a photo, with a closer look where they are many and small."""

import dataclasses
from collections.abc import Callable
from dataclasses import dataclass

from PIL import Image

from triage_model.measure.faces.detect import MIN_FACE_PX, MIN_READ_FACE_PX, find_faces
from triage_model.measure.faces.measure import Face, read_faces

# The detector glimpses some of a group's faces down to half the size that it searches for, and a
# few that are none in most photos. So a closer look takes several glimpses that prove true.
_MIN_GLIMPSE_COUNT = 3
_MIN_SMALL_COUNT = 2
_SMALL_FACE_PX = 1.2 * MIN_FACE_PX
_CLOSER_RATIO = 2


@dataclass(frozen=True)
class Crowd:
    faces: tuple[Face, ...]
    small_face_count: int
    """Further faces, too small to read."""
    picture: Image.Image
    """The largest in which the faces were seen."""


def examine_crowd(photo: Image.Image, load: Callable[[int], Image.Image]) -> Crowd:
    """`load` gives the same photo with at least so many pixels, if it has them."""
    faces, picture = _look(photo), photo
    if sum(face.box.side_px < _SMALL_FACE_PX for face in faces) >= _MIN_SMALL_COUNT:
        size = (_CLOSER_RATIO * photo.width, _CLOSER_RATIO * photo.height)
        # Somewhat fewer, so that a side that was rounded up does not cost a full decoding.
        picture = load(int(0.98 * size[0] * size[1]))
        # Enlarging a small photo adds no detail, but lets its faces be counted.
        closer = _look(picture.resize(size, Image.Resampling.BILINEAR))
        faces = max([_with_sharpness_in(photo, face) for face in closer], faces, key=len)
    readable = [face for face in faces if face.box_in(picture.size).side_px >= MIN_READ_FACE_PX]
    return Crowd(tuple(readable), len(faces) - len(readable), picture)


def _look(picture: Image.Image) -> list[Face]:
    boxes = find_faces(picture, with_glimpses=True)
    if len(boxes) < _MIN_GLIMPSE_COUNT:
        boxes = [box for box in boxes if box.side_px >= MIN_READ_FACE_PX]
    return read_faces(picture, boxes)


def _with_sharpness_in(photo: Image.Image, face: Face) -> Face:
    """It is compared across a series, of which not every photo need have had a closer look."""
    coarse = read_faces(photo, [face.box_in(photo.size)])
    return dataclasses.replace(face, sharpness=coarse[0].sharpness) if coarse else face
