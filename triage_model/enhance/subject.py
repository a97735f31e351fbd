"""What a crop must spare: people's heads, the main subject, and a point that the user names."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from triage_model.enhance.crop import Crop, Size
from triage_model.measure.faces.detect import FaceBox
from triage_model.pictures import Floats

type Boxes = np.ndarray
"""One a row: left, top, right and bottom, in shares of the picture."""

type Point = tuple[float, float]

# Left, top, right and bottom from the centre of a face, in face sides.
_FACE_REACH = (-0.58, -0.65, 0.58, 0.62)
_HEAD_REACH = (-0.75, -1, 0.75, 0.85)
# A mask is a little above 0 all over the background, and that would add up.
_MASK_FLOOR = 0.15
# Thin parts, such as feet and trunks, are faint in a coarse mask.
_FAINT_PART = 0.2
_OUTLINE_MARGIN = 0.03
_LIKELY, _SURE = 0.4, 0.6


@dataclass(frozen=True)
class Subject:
    faces: Boxes
    heads: Boxes
    mask: Floats
    """0 to 1, on a grid stretched over the picture."""
    point: Point | None

    @classmethod
    def of(
        cls, mask: Floats, faces: Sequence[FaceBox], size: Size, point: Point | None = None
    ) -> "Subject":
        def boxes(reach: tuple[float, ...]) -> Boxes:
            corners = [np.tile(f.centre, 2) + np.multiply(f.side_px, reach) for f in faces]
            return np.asarray(np.clip(np.reshape(corners, (-1, 4)) / np.tile(size, 2), 0, 1))

        return cls(boxes(_FACE_REACH), boxes(_HEAD_REACH), mask, point)

    def within(self, crop: Crop, size: Size, mask: Floats) -> "Subject":
        """As a turned window shows it. `mask` is the window's own."""

        def moved(boxes: Boxes) -> Boxes:
            middles = crop.locate(centres(boxes), size)
            reaches = (boxes[:, 2:] - boxes[:, :2]) / (2 * crop.width, 2 * crop.height)
            return np.hstack([middles - reaches, middles + reaches]).clip(0, 1)

        point = self.point and tuple(crop.locate(np.array(self.point), size).tolist())
        return Subject(moved(self.faces), moved(self.heads), mask, point)

    @property
    def is_distinct(self) -> bool:
        """A landscape or a texture has no subject to speak of."""
        return bool(self.mask.max() > _SURE)

    @property
    def stands_free(self) -> bool:
        """Whether the photographer framed all of it."""
        edges = np.concatenate([self.mask[[0, -1]], self.mask.T[[0, -1]]])
        return self.is_distinct and bool(edges.max() < _LIKELY)

    def landmarks(self) -> np.ndarray:
        """The corners of faces, and the point."""
        corners = self.faces[:, [0, 1, 2, 1, 0, 3, 2, 3]].reshape(-1, 2)
        return np.vstack([corners, *([self.point] if self.point else [])])

    def share_turned(self, crop: Crop, size: Size) -> float:
        """How much of the subject the window holds, leaving out what is only doubtfully of it."""
        steps = (np.arange(len(self.mask)) + 0.5) / len(self.mask)
        inside = crop.contains(np.stack(np.meshgrid(steps, steps), axis=-1), size)
        weights = np.maximum(self.mask - _LIKELY, 1e-6)
        return float(weights[inside].sum() / weights.sum())

    def shares_in(self, windows: Boxes) -> np.ndarray:
        """How much of the subject each window holds."""
        rows, columns = self._cover(windows)
        return np.asarray(((rows @ self._weights) * columns).sum(axis=1))

    def centres_in(self, windows: Boxes) -> np.ndarray:
        """The middle of what each window holds: the point, or else faces, or else the subject."""
        if self.point is not None:
            return np.tile(self.point, (len(windows), 1))
        if len(self.faces):
            weights = holds(windows, self.faces) * areas(self.faces) + 1e-12
            return np.asarray(weights @ centres(self.faces) / weights.sum(axis=1, keepdims=True))
        weights = self._weights
        rows, columns = self._cover(windows)
        profiles = ((rows @ weights) * columns, (columns @ weights.T) * rows)
        steps = (np.arange(len(weights)) + 0.5) / len(weights)
        return np.stack([profile @ steps / profile.sum(axis=1) for profile in profiles], axis=1)

    def outline(self) -> Boxes:
        """One box around all that is to be spared, with room to breathe. No box if nothing is."""
        parts = [*self.heads, *([np.tile(self.point, 2)] if self.point else [])]
        rows, columns = np.nonzero(self.mask > _FAINT_PART)
        if len(rows):
            corners = (columns.min(), rows.min(), columns.max() + 1, rows.max() + 1)
            parts.append(np.divide(corners, len(self.mask)))
        if not parts:
            return np.zeros((0, 4))
        low, high = np.min(parts, axis=0)[:2], np.max(parts, axis=0)[2:]
        return np.asarray(np.clip([[*(low - _OUTLINE_MARGIN), *(high + _OUTLINE_MARGIN)]], 0, 1))

    @property
    def _weights(self) -> np.ndarray:
        weights = np.maximum(self.mask - _MASK_FLOOR, 1e-6)
        return np.asarray(weights / weights.sum())

    def _cover(self, windows: Boxes) -> tuple[np.ndarray, np.ndarray]:
        """How much of each row, and of each column, of the mask lies in each window."""
        left, top, right, bottom = np.clip(
            len(self.mask) * windows.T[..., None] - np.arange(len(self.mask)), 0, 1
        )
        return bottom - top, right - left


def holds(windows: Boxes, boxes: Boxes) -> np.ndarray:
    """Shaped (window, box)."""
    gaps = (boxes - windows[:, None]) * (1, 1, -1, -1)
    return np.asarray((gaps > -1e-6).all(axis=2))


def touches(windows: Boxes, boxes: Boxes) -> np.ndarray:
    """Shaped (window, box)."""
    low = np.maximum(windows[:, None, :2], boxes[:, :2])
    return np.asarray((np.minimum(windows[:, None, 2:], boxes[:, 2:]) > low + 1e-6).all(axis=2))


def centres(boxes: Boxes) -> np.ndarray:
    return np.asarray((boxes[:, :2] + boxes[:, 2:]) / 2)


def areas(boxes: Boxes) -> np.ndarray:
    return np.asarray((boxes[:, 2:] - boxes[:, :2]).prod(axis=1))
