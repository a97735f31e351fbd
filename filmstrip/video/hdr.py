"""HDR (PQ and HLG, in BT.2020) to SDR, through a colour table made once."""

import functools

import numpy as np
from PIL import ImageFilter

PQ_TRANSFER = 16
HLG_TRANSFER = 18

_TABLE_SIDE = 33
_SDR_WHITE_NITS = 100
_PEAK_NITS = 1000
_BT2020_LUMA = np.array([0.2627, 0.6780, 0.0593])
_BT2020_TO_BT709 = np.array(
    [[1.6605, -0.5876, -0.0728], [-0.1246, 1.1329, -0.0083], [-0.0182, -0.1006, 1.1187]]
)


@functools.cache
def tone_map(transfer: int) -> ImageFilter.Color3DLUT:
    """A Pillow filter that rolls highlights off with Hable's curve and keeps each pixel's hue."""
    axis = np.linspace(0, 1, _TABLE_SIDE)
    blue, green, red = np.meshgrid(axis, axis, axis, indexing="ij")
    signal = np.stack([red, green, blue], axis=-1).reshape(-1, 3)
    nits = _pq_nits(signal) if transfer == PQ_TRANSFER else _hlg_nits(signal)
    light = np.maximum(nits @ _BT2020_TO_BT709.T / _SDR_WHITE_NITS, 0)
    brightest = np.maximum(light.max(axis=1, keepdims=True), 1e-6)
    mapped = np.minimum(_hable(brightest) / _hable(np.array(_PEAK_NITS / _SDR_WHITE_NITS)), 1)
    table = (light * mapped / brightest) ** (1 / 2.4)
    return ImageFilter.Color3DLUT(_TABLE_SIDE, table.astype(np.float32))


def _pq_nits(signal: np.ndarray) -> np.ndarray:
    """SMPTE ST 2084."""
    power = signal ** (1 / 78.84375)
    ratio = np.maximum(power - 0.8359375, 0) / (18.8515625 - 18.6875 * power)
    return np.asarray(10_000 * ratio ** (1 / 0.1593017578125))


def _hlg_nits(signal: np.ndarray) -> np.ndarray:
    """ITU-R BT.2100, on a 1000 nit display."""
    bright = (np.exp((signal - 0.55991073) / 0.17883277) + 0.28466892) / 12
    scene = np.where(signal <= 0.5, signal**2 / 3, bright)
    return np.asarray(_PEAK_NITS * scene * (scene @ _BT2020_LUMA)[:, None] ** 0.2)


def _hable(light: np.ndarray) -> np.ndarray:
    curve = (light * (0.15 * light + 0.05) + 0.004) / (light * (0.15 * light + 0.5) + 0.06)
    return np.asarray(curve - 0.02 / 0.3)
