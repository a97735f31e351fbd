"""Find the faces of a picture, and read each one."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from PIL import Image

from triage_model.measure.faces.detect import MIN_FACE_PX, FaceBox, find_faces
from triage_model.measure.faces.mesh import Mesh, trace_mesh
from triage_model.measure.faces.networks import INPUT_SIDE_PX, run_network
from triage_model.measure.signals import detail_sharpness

# How much smaller a face may be than it was in a similar picture.
_MAX_SIZE_RATIO = 1.5


@dataclass(frozen=True)
class Face:
    box: FaceBox
    size_share: float
    """Its side, over the side of a square as large as the picture."""
    place: tuple[float, float]
    """Its centre, in shares of the picture's width and height."""
    cut_share: float
    """How much of it lies beyond the picture's edge."""
    sharpness: float
    eye_opening: float
    """Lid gap over eye width. People differ, so compare it only for one person."""
    eyes_closed: float
    """A probability, as are the next three."""
    smiling: float
    talking: float
    grimacing: float
    turn_radians: float
    """Of the head, from the camera."""
    gaze_radians: float
    """Of the eyes, from the camera."""

    def box_in(self, size: tuple[int, int]) -> FaceBox:
        """In a copy of its picture at another size."""
        centre = (self.place[0] * size[0], self.place[1] * size[1])
        return FaceBox(centre, self.size_share * (size[0] * size[1]) ** 0.5, self.box.roll_radians)


def locate_faces(picture: Image.Image) -> list[FaceBox]:
    """The faces, from left to right, for a caller that need not know their looks."""
    return [mesh.box for mesh in _trace_all(picture, find_faces(picture))]


def examine_faces(
    picture: Image.Image, expected: Sequence[Face] = (), min_side_px: float = MIN_FACE_PX
) -> list[Face]:
    """The faces, from left to right. Those `expected` from a similar picture ease the search."""
    boxes = [face.box_in(picture.size) for face in expected]
    meshes = _trace_all(picture, boxes)
    if not meshes or len(meshes) < len(boxes):
        smallest_px = min((box.side_px for box in boxes), default=0)
        found = find_faces(picture, max(smallest_px / _MAX_SIZE_RATIO, min_side_px))
        meshes = _trace_all(picture, found)
    return [_read(mesh, picture.size) for mesh in meshes]


def read_faces(picture: Image.Image, boxes: Iterable[FaceBox]) -> list[Face]:
    """Those of the boxes that do hold a face, from left to right."""
    return [_read(mesh, picture.size) for mesh in _trace_all(picture, boxes)]


def _trace_all(picture: Image.Image, boxes: Iterable[FaceBox]) -> list[Mesh]:
    distinct: list[Mesh] = []
    for box in boxes:
        mesh = trace_mesh(picture, box)
        if mesh and not any(mesh.box.overlaps(other.box) for other in distinct):
            distinct.append(mesh)
    return sorted(distinct, key=lambda mesh: mesh.box.centre)


def _read(mesh: Mesh, size: tuple[int, int]) -> Face:
    box, features, margin_px = mesh.box, mesh.features(), INPUT_SIDE_PX // 5
    [looks] = run_network("expression", *features)
    luma = np.asarray(mesh.crop.convert("L"), np.float32)
    low, high = (np.clip(np.add(box.centre, box.side_px * side), 0, size) for side in (-0.5, 0.5))
    return Face(
        box,
        box.side_px / (size[0] * size[1]) ** 0.5,
        (box.centre[0] / size[0], box.centre[1] / size[1]),
        1 - float(np.prod(high - low)) / box.side_px**2,
        detail_sharpness(luma[margin_px:-margin_px, margin_px:-margin_px]),
        float(features.openings.mean()),
        *looks[0].tolist(),
    )
