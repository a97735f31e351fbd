"""A window on a picture, in shares of its size, so that it fits any copy."""

import math
from dataclasses import dataclass

import numpy as np
from PIL import Image

type Size = tuple[int, int]


@dataclass(frozen=True)
class Crop:
    centre_x: float = 0.5
    centre_y: float = 0.5
    width: float = 1
    height: float = 1
    """Over 1, the window reaches past the picture, and black fills the rest."""
    rotation_degrees: float = 0
    """Of the window, clockwise. The picture in it seems to turn the other way."""

    @classmethod
    def from_box(cls, box: np.ndarray) -> "Crop":
        """From left, top, right and bottom."""
        left, top, right, bottom = box.tolist()
        sides = (round(side, 9) for side in (right - left, bottom - top))
        return cls((left + right) / 2, (top + bottom) / 2, *sides)

    def box(self) -> np.ndarray:
        """Left, top, right and bottom, before any rotation."""
        centre, reach = (self.centre_x, self.centre_y), np.divide((self.width, self.height), 2)
        return np.concatenate([centre - reach, centre + reach])

    def then(self, inner: "Crop", size: Size) -> "Crop":
        """The one window that shows an upright window on this one."""
        sides = np.array([self.width, self.height])
        shift = self._axes() @ (np.subtract((inner.centre_x, inner.centre_y), 0.5) * sides * size)
        x, y = (shift / size + (self.centre_x, self.centre_y)).tolist()
        width, height = (sides * (inner.width, inner.height)).tolist()
        return Crop(x, y, width, height, self.rotation_degrees)

    def size_px(self, size: Size) -> Size:
        return max(round(self.width * size[0]), 1), max(round(self.height * size[1]), 1)

    def corner_px(self, size: Size) -> tuple[int, int]:
        """The top left corner, before any rotation."""
        width_px, height_px = self.size_px(size)

        def start(centre: float, length_px: int, whole_px: int) -> int:
            low, high = sorted((0, whole_px - length_px))
            return min(max(round(centre * whole_px - length_px / 2), low), high)

        return start(self.centre_x, width_px, size[0]), start(self.centre_y, height_px, size[1])

    def locate(self, points: np.ndarray, size: Size) -> np.ndarray:
        """Points shaped (..., 2), from shares of the picture to shares of the window."""
        local = ((points - (self.centre_x, self.centre_y)) * size) @ self._axes()
        return np.asarray(0.5 + local / np.multiply((self.width, self.height), size))

    def contains(self, points: np.ndarray, size: Size) -> np.ndarray:
        return np.asarray((np.abs(self.locate(points, size) - 0.5) <= 0.5 + 1e-9).all(axis=-1))

    def inside(self, size: Size) -> "Crop":
        """Shrunk and moved just enough to lie within the picture."""
        span = np.abs(self._axes()) @ np.multiply((self.width, self.height), size) / size
        # Resampling reads a little past the window.
        span *= 1.004 if self.rotation_degrees else 1
        scale = min(1 / span.max(), 1)
        half = scale * span / 2
        x, y = np.clip((self.centre_x, self.centre_y), half, 1 - half).tolist()
        return Crop(x, y, self.width * scale, self.height * scale, self.rotation_degrees)

    def apply(self, picture: Image.Image, rows: range | None = None) -> Image.Image:
        """All of the window, or some of its rows. Without rotation, no pixel is resampled."""
        size_px = self.size_px(picture.size)
        rows = rows or range(size_px[1])
        if not self.rotation_degrees:
            left, top = self.corner_px(picture.size)
            return picture.crop((left, top + rows.start, left + size_px[0], top + rows.stop))
        centre = np.multiply((self.centre_x, self.centre_y), picture.size)
        corner = centre + self._axes() @ (-size_px[0] / 2, rows.start - size_px[1] / 2)
        matrix = np.column_stack([self._axes(), corner]).ravel().tolist()
        return picture.transform(
            (size_px[0], len(rows)), Image.Transform.AFFINE, matrix, Image.Resampling.BICUBIC
        )

    def _axes(self) -> np.ndarray:
        """The window's right and down, as columns."""
        angle = math.radians(self.rotation_degrees)
        return np.array([[math.cos(angle), -math.sin(angle)], [math.sin(angle), math.cos(angle)]])
