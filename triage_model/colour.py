"""Luma, and sRGB and CIELAB under D65."""

import numpy as np

from triage_model.pictures import Floats, Pixels

LUMA_WEIGHTS = np.array([0.299, 0.587, 0.114], np.float32)

# What lies between bars is at least this share of each side.
_BAR_LEVEL, _MIN_BARRED_SHARE = 6, 0.25
# Linear sRGB to XYZ, with each row divided by the white point's value.
_TO_XYZ = np.array(
    [
        [0.433953, 0.376219, 0.189828],
        [0.212671, 0.715160, 0.072169],
        [0.017758, 0.109477, 0.872765],
    ],
    np.float32,
)
_LEVELS = np.arange(256, dtype=np.float32) / 255
_LINEAR = np.where(_LEVELS <= 0.04045, _LEVELS / 12.92, ((_LEVELS + 0.055) / 1.055) ** 2.4)
_LAB_RANGES = ((0, 100), (-64, 64), (-64, 64))


def to_lab(pixels: Pixels) -> Floats:
    xyz = _LINEAR[pixels] @ _TO_XYZ.T
    x, y, z = np.moveaxis(np.where(xyz > 0.008856, np.cbrt(xyz), 7.787 * xyz + 16 / 116), -1, 0)
    return np.stack([116 * y - 16, 500 * (x - y), 200 * (y - z)], axis=-1, dtype=np.float32)


def lab_histogram(pixels: Pixels, bin_count: int = 16) -> Floats:
    """The share of pixels in each bin, shaped (channel, bin)."""
    channels = to_lab(pixels).reshape(-1, 3).T
    counts = [
        np.histogram(np.clip(values, *limits), bin_count, limits)[0]
        for values, limits in zip(channels, _LAB_RANGES, strict=True)
    ]
    return np.asarray(np.divide(counts, channels.shape[1]), np.float32)


def without_bars(luma: Floats) -> Floats:
    """Black bars are no part of the exposure."""
    rows, columns = (np.flatnonzero(luma.max(axis=axis) > _BAR_LEVEL) for axis in (1, 0))
    if min(len(rows) / luma.shape[0], len(columns) / luma.shape[1]) < _MIN_BARRED_SHARE:
        return luma
    return luma[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1]


def mean_level(picture: Pixels) -> float:
    return float(without_bars(picture[::8, ::8].astype(np.float32) @ LUMA_WEIGHTS).mean())
