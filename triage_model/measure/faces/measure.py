"""Measure a face through its mesh of 468 points."""

import math
from dataclasses import dataclass

import numpy as np
from PIL import Image

from triage_model.measure.faces.detect import FaceBox
from triage_model.measure.faces.networks import INPUT_SIDE_PX, run_network
from triage_model.measure.signals import detail_sharpness

# The mesh expects the face to fill two thirds of its input.
_CROP_MARGIN = 1.5
# For each eye: its corners, then three pairs of points on the upper and lower lid.
_EYE_POINTS = (
    ((33, 133), (160, 144), (159, 145), (158, 153)),
    ((362, 263), (385, 380), (386, 374), (387, 373)),
)
_MOUTH_CORNERS = (61, 291)


@dataclass(frozen=True)
class Face:
    box: FaceBox
    eye_opening: float
    """Lid gap over eye width: under about 0.2 when closed, and 0.3 to 0.4 when open."""
    sharpness: float
    smile: float
    """Mouth width over the distance between the outer corners of the eyes. A weak sign."""


def measure_face(picture: Image.Image, box: FaceBox) -> Face | None:
    """None if the mesh finds no face in or near the box."""
    # The second pass starts from the first one's outline, which is steadier than a detector's box.
    for _ in range(2):
        crop = _upright_crop(picture, box)
        coordinates, presence = run_network("mesh", np.asarray(crop) / np.float32(255))
        if presence.item() < 0:
            return None
        points = coordinates.reshape(-1, 3)
        box = _box_around(points, box)

    def distance(pair: tuple[int, int]) -> float:
        return float(np.linalg.norm(points[pair[0]] - points[pair[1]])) + 1e-6

    openings = [
        sum(map(distance, lids)) / len(lids) / distance(corners) for corners, *lids in _EYE_POINTS
    ]
    margin_px = INPUT_SIDE_PX // 5
    luma = np.asarray(crop.convert("L"), np.float32)[margin_px:-margin_px, margin_px:-margin_px]
    return Face(
        box,
        sum(openings) / 2,
        detail_sharpness(luma),
        distance(_MOUTH_CORNERS) / distance((33, 263)),
    )


def _upright_crop(picture: Image.Image, box: FaceBox) -> Image.Image:
    # An affine transform does not filter, so a large face is first reduced.
    step = _CROP_MARGIN * box.side_px / INPUT_SIDE_PX
    x, y = box.centre
    if (factor := int(step)) > 1:
        reach_px = 0.75 * _CROP_MARGIN * box.side_px
        left, top = max(int(x - reach_px), 0), max(int(y - reach_px), 0)
        right, bottom = (
            min(int(x + reach_px), picture.width),
            min(int(y + reach_px), picture.height),
        )
        if right > left and bottom > top:
            picture = picture.reduce(factor, (left, top, right, bottom))
            x, y, step = (x - left) / factor, (y - top) / factor, step / factor
    cos, sin = step * math.cos(box.roll_radians), step * math.sin(box.roll_radians)
    half = INPUT_SIDE_PX / 2
    matrix = (cos, -sin, x - half * (cos - sin), sin, cos, y - half * (sin + cos))
    return picture.transform(
        (INPUT_SIDE_PX,) * 2, Image.Transform.AFFINE, matrix, Image.Resampling.BILINEAR
    ).convert("RGB")


def _box_around(points: np.ndarray, seen_in: FaceBox) -> FaceBox:
    step = _CROP_MARGIN * seen_in.side_px / INPUT_SIDE_PX
    low, high = points[:, :2].min(axis=0), points[:, :2].max(axis=0)
    across, down = ((low + high - INPUT_SIDE_PX) / 2 * step).tolist()
    cos, sin = math.cos(seen_in.roll_radians), math.sin(seen_in.roll_radians)
    centre = (
        seen_in.centre[0] + across * cos - down * sin,
        seen_in.centre[1] + across * sin + down * cos,
    )
    eye_line = points[263] - points[33]
    return FaceBox(
        centre,
        float((high - low).max()) * step,
        seen_in.roll_radians + math.atan2(eye_line[1], eye_line[0]),
    )
