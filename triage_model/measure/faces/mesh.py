"""Lay a mesh of 468 points on a face, and cut out the parts that show its expression."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from PIL import Image

from triage_model.measure.faces.detect import FaceBox
from triage_model.measure.faces.networks import INPUT_SIDE_PX, run_network
from triage_model.pictures import Floats

EYE_SIZE_PX, MOUTH_SIZE_PX = (32, 24), (40, 32)
MOUTH_POINTS = [61, 291, 13, 14]
"""Its corners, then the middle of the upper and lower lip."""

# The mesh expects the face to fill two thirds of its input.
_CROP_MARGIN = 1.5
# For each eye: its outer and inner corner, then three pairs of points on the upper and lower lid.
_EYE_POINTS = (
    ((33, 133), (160, 144), (159, 145), (158, 153)),
    ((263, 362), (385, 380), (386, 374), (387, 373)),
)
_FOREHEAD, _CHIN = 10, 152
_IRIS_SIDE_PX = 64
_IRIS_CORNERS = [0, 8]


class Features(NamedTuple):
    """What the expression network reads."""

    eyes: Floats
    mouth: Floats
    shape: Floats
    """The mesh, turned to face the camera and scaled to the distance between the eyes."""
    pose: Floats
    """The way the head points, across and down; then the same for the irises in their eyes."""
    openings: Floats
    """Lid gap over eye width: under about 0.2 when closed, and 0.3 to 0.4 when open."""


@dataclass(frozen=True)
class Mesh:
    box: FaceBox
    crop: Image.Image
    points: Floats
    """In the pixels of `crop`, with depth."""

    def features(self) -> Features:
        points, grey = self.points, self.crop.convert("L")
        across, down = points[263] - points[33], points[_CHIN] - points[_FOREHEAD]
        span_px = float(np.linalg.norm(across)) + 1e-6
        forward = np.cross(across, down)
        axes = np.array([across, np.cross(forward, across), forward])
        axes /= np.linalg.norm(axes, axis=1, keepdims=True) + 1e-6
        # The second eye is mirrored, so that a network need know only one.
        eyes = [
            (points[list(corners)].mean(axis=0), sign * span_px)
            for (corners, *_), sign in zip(_EYE_POINTS, (1, -1), strict=True)
        ]
        irises = [self._iris_offset(centre, 0.7 * signed_px) for centre, signed_px in eyes]
        mouth = _patch(grey, points[MOUTH_POINTS].mean(axis=0), 0.95 * span_px, MOUTH_SIZE_PX)
        parts = (
            [_levelled(_patch(grey, centre, 0.5 * px, EYE_SIZE_PX)) for centre, px in eyes],
            [_levelled(mouth)],
            ((points - (points[263] + points[33]) / 2) @ axes.T / span_px).ravel(),
            [*axes[2, :2], *np.mean(irises, axis=0)],
            [
                sum(map(self._gap, lids)) / len(lids) / self._gap(ends)
                for ends, *lids in _EYE_POINTS
            ],
        )
        return Features(*(np.asarray(part, np.float32) for part in parts))

    def _gap(self, pair: tuple[int, int]) -> float:
        return float(np.linalg.norm(self.points[pair[0]] - self.points[pair[1]])) + 1e-6

    def _iris_offset(self, centre: Floats, width_px: float) -> Floats:
        """From between the eye's corners, in eye widths."""
        patch = _patch(self.crop, centre, width_px, (_IRIS_SIDE_PX, _IRIS_SIDE_PX))
        outline, iris = run_network("iris", patch / np.float32(255))
        corners = outline.reshape(-1, 3)[_IRIS_CORNERS, :2]
        offset = (iris[0, :2] - corners.mean(axis=0)) / (math.dist(*corners) + 1e-6)
        return np.asarray(offset * (math.copysign(1, width_px), 1), np.float32)


def trace_mesh(picture: Image.Image, box: FaceBox) -> Mesh | None:
    """None if there is no face in or near the box."""
    # The second pass starts from the first one's outline, which is steadier than a detector's box.
    for _ in range(2):
        crop = _upright_crop(picture, box)
        coordinates, presence = run_network("mesh", np.asarray(crop) / np.float32(255))
        if presence.item() < 0:
            return None
        points = coordinates.reshape(-1, 3)
        box = _box_around(points, box)
    return Mesh(box, crop, points)


def _patch(picture: Image.Image, centre: Floats, width_px: float, size: tuple[int, int]) -> Floats:
    """A negative width mirrors it."""
    step = abs(width_px) / size[0]
    left, top = centre[0] - width_px / 2, centre[1] - step * size[1] / 2
    matrix = (width_px / size[0], 0, left, 0, step, top)
    patch = picture.transform(size, Image.Transform.AFFINE, matrix, Image.Resampling.BILINEAR)
    return np.asarray(patch, np.float32)


def _levelled(patch: Floats) -> Floats:
    """The same in any light and on any skin."""
    return np.asarray((patch - patch.mean()) / (patch.std() + 2), np.float32)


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
