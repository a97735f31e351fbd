"""Measure a frame straight from its luma plane, in a tenth of the time that the model takes."""

import math
from dataclasses import dataclass

import av
import numpy as np

from triage_model.pictures import QUICK_AREA_PX, Floats

_MIN_SIDE_PX = 32
_PATCHES_PER_SIDE = 8
# Frames are alike while each of these holds between them.
_MAX_TEXTURE_RATIO = 1.35
_MAX_PATCH_LEVELS = 12


@dataclass(frozen=True)
class Glance:
    sharpness: float
    """Fine detail. Noise and a busier scene raise it too, so compare only frames that are alike."""
    textures: Floats
    """Contrast, detail across and down, and grain, in levels of 255."""
    patches: Floats
    """The mean level of each part of the picture."""

    def is_like(self, other: Glance) -> bool:
        """The same view with the same exposure, and much the same focus and noise."""
        ratios = np.abs(np.log((self.textures + 0.5) / (other.textures + 0.5)))
        return bool(
            ratios.max() <= math.log(_MAX_TEXTURE_RATIO)
            and np.abs(self.patches - other.patches).mean() <= _MAX_PATCH_LEVELS
        )


def glance_at(frame: av.VideoFrame) -> Glance | None:
    """None for a frame that is tiny, or has no plane of plain luma."""
    layout, plane = frame.format, frame.planes[0]
    is_plain = layout.name.startswith(("yuv", "gray")) and not layout.is_big_endian
    bits = layout.components[0].bits
    if not is_plain or bits > 16 or min(frame.width, frame.height, plane.line_size) < _MIN_SIDE_PX:
        return None
    rows = np.frombuffer(memoryview(plane), np.uint8).reshape(-1, plane.line_size)
    luma = (rows.view(np.uint16) if bits > 8 else rows)[: frame.height, : frame.width]
    # About one of the model's pixels. It is even, so that combing does not pass for detail.
    reach = 2 * max(round(math.sqrt(luma.size / QUICK_AREA_PX) / 2), 1)
    step = 2 * reach + 1
    height, width = (side - 2 * reach for side in luma.shape)

    def samples(down: int, across: int) -> Floats:
        taken = luma[reach + down :][:height:step, reach + across :][:, :width:step]
        return np.asarray(taken, np.float32)

    centre = samples(0, 0)

    def curvature(down: int, across: int) -> float:
        bends = samples(down, across) + samples(-down, -across) - 2 * centre
        return float(np.abs(bends).mean())

    across, down, grain = curvature(0, reach), curvature(reach, 0), curvature(0, 1)
    scale = np.float32(2 ** (8 - bits))
    textures = np.array([centre.std(), across, down, grain], np.float32)
    return Glance(across * down, scale * textures, scale * _patch_means(centre))


def _patch_means(values: Floats) -> Floats:
    count = min(_PATCHES_PER_SIDE, *values.shape)
    rows, columns = (side // count for side in values.shape)
    bands = values[: count * rows, : count * columns].reshape(count, rows, -1).mean(axis=1)
    return np.asarray(bands.reshape(count, count, columns).mean(axis=2))
