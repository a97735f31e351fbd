"""Find faces."""

import math
from dataclasses import dataclass

import numpy as np
from PIL import Image

from triage_model.measure.faces.networks import INPUT_SIDE_PX, run_network

MIN_FACE_PX = 48
"""What a search is sure to find."""
MIN_READ_FACE_PX = 0.75 * MIN_FACE_PX
"""Under this, eyes and mouth cannot be judged."""

# The detector sees a face down to about this size in its input.
_MIN_SEEN_FACE_PX = 15.5
_CELL_PX = 4
_STRIDE_PX = 32
# In a tile larger than it was trained on, the detector misses small faces.
_MAX_TILE_PX = INPUT_SIDE_PX
# Lenient, because the mesh checks every find.
_MIN_LOG_ODDS = -1.0
# The detector misses a face that fills its input, so a last look leaves a wide border.
_CLOSE_UP_SCALE = 0.55
_CLOSE_UP_BORDER_PX = 24
_TILE_OVERLAP_PX = 16
_LEVEL_RATIO = 5


@dataclass(frozen=True)
class FaceBox:
    centre: tuple[float, float]
    side_px: float
    roll_radians: float

    def overlaps(self, other: "FaceBox") -> bool:
        return math.dist(self.centre, other.centre) < 0.5 * max(self.side_px, other.side_px)


def find_faces(
    picture: Image.Image, min_side_px: float = MIN_FACE_PX, *, with_glimpses: bool = False
) -> list[FaceBox]:
    """The faces, surest first. Large pictures are searched whole and in tiles.

    Glimpses are finds that are too small to read.
    """
    finest = _MIN_SEEN_FACE_PX / max(min_side_px, MIN_FACE_PX)
    whole = INPUT_SIDE_PX / max(picture.size)
    level_count = math.ceil(math.log(max(finest / whole / 1.1, 1), _LEVEL_RATIO))
    found: list[tuple[float, FaceBox]] = []
    level = picture
    scales = np.geomspace(whole, finest, level_count + 1).tolist()[::-1]
    looks = [*((scale, 0) for scale in scales), (whole * _CLOSE_UP_SCALE, _CLOSE_UP_BORDER_PX)]
    for scale, border_px in looks:
        size = (max(round(picture.width * scale), 1), max(round(picture.height * scale), 1))
        level = level.resize(size, Image.Resampling.BILINEAR, reducing_gap=1)
        for left, right in _tile_spans(level.width, border_px):
            for top, bottom in _tile_spans(level.height, border_px):
                found += _search_tile(level, (left, top, right, bottom), scale)
    faces: list[FaceBox] = []
    for _, box in sorted(found, key=lambda scored: -scored[0]):
        is_wanted = with_glimpses or box.side_px >= MIN_READ_FACE_PX
        if is_wanted and not any(box.overlaps(face) for face in faces):
            faces.append(box)
    return faces


def _tile_spans(length_px: int, border_px: int) -> list[tuple[int, int]]:
    """The fewest equal, overlapping tiles that cover a side. One alone is centred on it."""
    unshared_px = max(length_px + 2 * border_px - _TILE_OVERLAP_PX, 1)
    count = math.ceil(unshared_px / (_MAX_TILE_PX - _TILE_OVERLAP_PX))
    side_px = _STRIDE_PX * math.ceil((unshared_px / count + _TILE_OVERLAP_PX) / _STRIDE_PX)
    shares = [tile / (count - 1) for tile in range(count)] if count > 1 else [0.5]
    starts = [round((length_px - side_px) * share) for share in shares]
    return [(start, start + side_px) for start in starts]


def _search_tile(
    level: Image.Image, bounds: tuple[int, int, int, int], scale: float
) -> list[tuple[float, FaceBox]]:
    left, top, _, _ = bounds
    tile = level.crop(bounds).convert("RGB")
    [shapes], [log_odds] = run_network("detector", np.asarray(tile) / np.float32(127.5) - 1)
    found = []
    for cell in np.flatnonzero(log_odds[:, 0] > _MIN_LOG_ODDS):
        row, column = divmod(int(cell), tile.width // _CELL_PX)
        # Relative to the cell: the centre, the size, and then landmarks, eyes first.
        x, y, width, height, right_x, right_y, left_x, left_y = shapes[cell, :8].tolist()
        centre = (
            (left + (column + 0.5) * _CELL_PX + x) / scale,
            (top + (row + 0.5) * _CELL_PX + y) / scale,
        )
        box = FaceBox(
            centre, max(width, height) / scale, math.atan2(left_y - right_y, left_x - right_x)
        )
        found.append((float(log_odds[cell, 0]), box))
    return found
