"""A global colour change: a smooth curve for each channel, then a change of saturation."""

from dataclasses import dataclass

import numpy as np
from PIL import Image

from triage_model.colour import LUMA_WEIGHTS
from triage_model.pictures import Floats, Pixels

KNOT_COUNT = 13
KNOTS = np.linspace(0, 1, KNOT_COUNT)
NO_CHANGE = np.append(np.tile(KNOTS, 3), 1).astype(np.float32)
"""The parameters of a grade: the knots of red, green and blue, and then the saturation."""

_LEVELS = np.linspace(0, 1, 256)
# As a share of the range. It rounds the corners at the knots, which a sky would show as bands.
_SMOOTHING_REACH = 12
_DIMMEST_WHITE = 0.94
_SHOULDER_POWER = 6


@dataclass(frozen=True)
class Grade:
    curves: np.ndarray
    """Shaped (3, 256), from 0 to 1."""
    saturation: float

    @classmethod
    def from_parameters(cls, parameters: Floats, strength: float = 1) -> "Grade":
        blended = NO_CHANGE + strength * (parameters - NO_CHANGE)
        window = np.hanning(2 * _SMOOTHING_REACH + 1)
        curves = []
        for knots in blended[:-1].reshape(3, KNOT_COUNT):
            curve = np.interp(_LEVELS, KNOTS, np.maximum.accumulate(np.clip(knots, 0, 1)))
            padded = np.pad(curve, _SMOOTHING_REACH, "reflect", reflect_type="odd")
            curves.append(np.convolve(padded, window / window.sum(), "valid"))
        return cls(np.clip(curves, 0, 1), float(blended[-1]))

    @classmethod
    def from_gains(cls, gains: np.ndarray) -> "Grade":
        """Multiply each channel's levels. Where that would burn highlights out, they roll off."""
        gains = gains[:, None]
        excess = np.maximum(gains**_SHOULDER_POWER - 1, 0) * _LEVELS**_SHOULDER_POWER
        return cls(gains * _LEVELS / (1 + excess) ** (1 / _SHOULDER_POWER), 1)

    def then(self, other: "Grade") -> "Grade":
        """This grade followed by the other. It is exact if this one leaves saturation alone."""
        curves = [np.interp(a, _LEVELS, b) for a, b in zip(self.curves, other.curves, strict=True)]
        return Grade(np.array(curves), self.saturation * other.saturation)

    def at_strength(self, strength: float) -> "Grade":
        curves = np.clip(_LEVELS + strength * (self.curves - _LEVELS), 0, 1)
        return Grade(np.maximum.accumulate(curves, axis=1), 1 + strength * (self.saturation - 1))

    def without_tint(self) -> "Grade":
        """For black and white."""
        return Grade(np.tile(LUMA_WEIGHTS @ self.curves, (3, 1)), 1)

    def keeping_white(self) -> "Grade":
        """Highlights that are burnt out look dirty once they are grey or tinted."""
        lifts = max(self.curves.max(), _DIMMEST_WHITE) - self.curves[:, -1:]
        return Grade(self.curves + lifts * _LEVELS**6, self.saturation)

    def for_encoding(self, srgb_of_level: np.ndarray) -> "Grade":
        """The same change for pixels in which the 256 greys stand for other sRGB levels, 0 to 1."""
        rising = np.maximum.accumulate(srgb_of_level) + 1e-6 * _LEVELS
        curves = [np.interp(np.interp(rising, _LEVELS, c), rising, _LEVELS) for c in self.curves]
        return Grade(np.array(curves), self.saturation)

    def apply(self, picture: Image.Image) -> Image.Image:
        """To an 8-bit picture in RGB or grey."""
        if picture.mode == "L":
            return picture.point(np.rint(255 * self.without_tint().curves[0]).astype(int).tolist())
        curved = picture.point(np.rint(255 * self.curves).astype(int).ravel().tolist())
        if self.saturation == 1:
            return curved
        return curved.convert(
            "RGB", tuple(np.pad(self._mixing(), ((0, 0), (0, 1))).ravel().tolist())
        )

    def apply_to_pixels(self, pixels: Pixels) -> Pixels:
        return np.asarray(self.apply(Image.fromarray(pixels)))

    def apply_deep(self, pixels: np.ndarray) -> np.ndarray:
        """To 16-bit pixels shaped (height, width, 1 or 3)."""
        is_grey = pixels.shape[2] == 1
        fine_levels = np.linspace(0, 1, 1 << 16)
        curves = (self.without_tint() if is_grey else self).curves[: pixels.shape[2]]
        tables = [(65535 * np.interp(fine_levels, _LEVELS, c)).astype(np.float32) for c in curves]
        values = np.stack([table[pixels[..., n]] for n, table in enumerate(tables)], axis=-1)
        mixed = values if is_grey else values @ self._mixing().T
        return np.asarray(np.clip(mixed + 0.5, 0, 65535), np.uint16)

    def _mixing(self) -> Floats:
        mixing = self.saturation * np.eye(3) + (1 - self.saturation) * LUMA_WEIGHTS
        return np.asarray(mixing, np.float32)
