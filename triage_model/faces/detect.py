"""Find faces."""

import math
from dataclasses import dataclass

import numpy as np
from PIL import Image

from triage_model.faces.networks import INPUT_SIDE_PX, run_network

MIN_FACE_PX = 48

# The detector sees a face down to about this size in its input.
_MIN_SEEN_FACE_PX = 13.5
_GRID_SIDE = 48
# Lenient, because the mesh checks every find.
_MIN_LOG_ODDS = -1.0
# The detector misses a face that fills its input, so a last look leaves a wide border.
_CLOSE_UP_SCALE = 0.55
_TILE_OVERLAP_PX = 16
_LEVEL_RATIO = 5


@dataclass(frozen=True)
class FaceBox:
    centre: tuple[float, float]
    side_px: float
    roll_radians: float

    def overlaps(self, other: "FaceBox") -> bool:
        return math.dist(self.centre, other.centre) < 0.5 * max(self.side_px, other.side_px)


def find_faces(picture: Image.Image) -> list[FaceBox]:
    """Faces of 48 px and more, surest first. Large pictures are searched whole and in tiles."""
    finest = _MIN_SEEN_FACE_PX / MIN_FACE_PX
    whole = INPUT_SIDE_PX / max(picture.size)
    level_count = math.ceil(math.log(max(finest / whole / 1.1, 1), _LEVEL_RATIO))
    found: list[tuple[float, FaceBox]] = []
    level = picture
    scales = np.geomspace(whole, finest, level_count + 1).tolist()[::-1]
    for scale in [*scales, whole * _CLOSE_UP_SCALE]:
        size = (max(round(picture.width * scale), 1), max(round(picture.height * scale), 1))
        level = level.resize(size, Image.Resampling.BILINEAR, reducing_gap=1)
        for left in _tile_starts(level.width):
            for top in _tile_starts(level.height):
                found += _search_tile(level, left, top, scale)
    faces: list[FaceBox] = []
    for _, box in sorted(found, key=lambda scored: -scored[0]):
        if box.side_px >= 0.75 * MIN_FACE_PX and not any(box.overlaps(face) for face in faces):
            faces.append(box)
    return faces


def _tile_starts(length_px: int) -> list[int]:
    spare_px = length_px - INPUT_SIDE_PX
    if spare_px <= 0:
        return [spare_px // 2]
    step_count = math.ceil(spare_px / (INPUT_SIDE_PX - _TILE_OVERLAP_PX))
    return [round(spare_px * step / step_count) for step in range(step_count + 1)]


def _search_tile(
    level: Image.Image, left: int, top: int, scale: float
) -> list[tuple[float, FaceBox]]:
    tile = level.crop((left, top, left + INPUT_SIDE_PX, top + INPUT_SIDE_PX))
    [shapes], [log_odds] = run_network("detector", np.asarray(tile) / np.float32(127.5) - 1)
    found = []
    for cell in np.flatnonzero(log_odds[:, 0] > _MIN_LOG_ODDS):
        row, column = divmod(int(cell), _GRID_SIDE)
        # Relative to the cell: the centre, the size, and then landmarks, eyes first.
        x, y, width, height, right_x, right_y, left_x, left_y = shapes[cell, :8].tolist()
        cell_px = INPUT_SIDE_PX / _GRID_SIDE
        centre = (
            (left + (column + 0.5) * cell_px + x) / scale,
            (top + (row + 0.5) * cell_px + y) / scale,
        )
        box = FaceBox(
            centre, max(width, height) / scale, math.atan2(left_y - right_y, left_x - right_x)
        )
        found.append((float(log_odds[cell, 0]), box))
    return found
