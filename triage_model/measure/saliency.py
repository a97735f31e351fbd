"""Where the eye goes in a picture."""

import numpy as np
from PIL import Image

from triage_model.pictures import Floats

_SIDE = 64


def saliency_map(picture: Image.Image) -> Floats:
    """Hou and Zhang's spectral residual, 0 to 1, on a square grid stretched over the picture."""
    grey = np.asarray(
        picture.convert("L").resize((_SIDE, _SIDE), Image.Resampling.BILINEAR), np.float32
    )
    spectrum = np.fft.fft2(grey)
    log_amplitude = np.log1p(np.abs(spectrum))
    residual = log_amplitude - _smooth(log_amplitude, 1)
    saliency = _smooth(np.abs(np.fft.ifft2(np.exp(residual + 1j * np.angle(spectrum)))) ** 2, 2.5)
    return np.asarray(saliency / saliency.max(), dtype=np.float32)


def _smooth(values: np.ndarray, sigma: float) -> np.ndarray:
    weights = np.exp(-((np.arange(_SIDE)[:, None] - np.arange(_SIDE)) ** 2) / (2 * sigma**2))
    weights /= weights.sum(axis=1, keepdims=True)
    return np.asarray(weights @ values @ weights.T)
