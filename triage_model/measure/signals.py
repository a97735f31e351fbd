"""Named measurements of a picture. They explain the model's choices and never make them."""

from dataclasses import dataclass

import numpy as np

from triage_model.colour import LUMA_WEIGHTS, without_bars
from triage_model.pictures import Floats, Pixels

_TILE_PX = 32


@dataclass(frozen=True)
class Signals:
    sharpness: float
    """Fine detail over coarse detail where there is most detail, with noise taken out."""
    brightness: float
    """Mean luma, 0 to 1."""
    contrast: float
    """Deviation of luma, 0 to 0.5."""
    clipped_share: float
    """The share of pixels at or near white."""
    noise_levels: float
    """Deviation of the noise, in levels of 255."""


def measure(picture: Pixels) -> Signals:
    """Measure a picture at model size."""
    luma = without_bars(picture.astype(np.float32) @ LUMA_WEIGHTS)
    noise_levels = _noise_levels(luma)
    return Signals(
        sharpness=_sharpness(luma, noise_levels),
        brightness=float(luma.mean()) / 255,
        contrast=float(luma.std()) / 255,
        clipped_share=float((luma > 247).mean()),
        noise_levels=noise_levels,
    )


def difference_levels(first: Pixels, second: Pixels) -> float:
    """How unlike two pictures at model size are: mostly on the whole, and partly where most so.

    Noise and a slight shake count for little.
    """
    if first.shape != second.shape:
        return 255
    tiles = np.abs(_tile_means(first[..., 1].astype(np.float32) - second[..., 1], _TILE_PX // 2))
    return float(tiles.mean() + tiles.max() / 10)


def detail_sharpness(luma: Floats) -> float:
    """The lesser of the values across and down, so that a smear in one direction counts."""
    return _sharpness(luma, _noise_levels(luma))


def _sharpness(luma: Floats, noise_levels: float) -> float:
    ratios = []
    for plane in (luma, luma.T):
        fine, coarse = (
            np.maximum(_tile_means(step**2, _TILE_PX) - 2 * noise_levels**2, 0)
            for step in (plane[3:-2] - plane[2:-3], plane[5:] - plane[:-5])
        )
        detailed = np.argsort(fine)[-max(len(fine) // 4, 1) :]
        ratios.append(float(np.sqrt(fine[detailed].sum() / (coarse[detailed].sum() + 1))))
    return min(ratios)


def _noise_levels(luma: Floats) -> float:
    # This difference cancels smooth shading and upright edges, and leaves noise twice as strong.
    residual = luma[:-1:2, :-1:2] - luma[1::2, :-1:2] - luma[:-1:2, 1::2] + luma[1::2, 1::2]
    deviations = np.sort(np.sqrt(_tile_means(residual**2, _TILE_PX // 2)))
    return float(deviations[len(deviations) // 5]) / 2


def _tile_means(values: Floats, side_px: int) -> Floats:
    rows, columns = (length // side_px for length in values.shape)
    bands = values[: rows * side_px, : columns * side_px].reshape(rows, side_px, -1).sum(axis=1)
    return np.asarray(bands.reshape(-1, side_px).sum(axis=1) / side_px**2, dtype=np.float32)
