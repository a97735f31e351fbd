"""Which part of a frame its pictures show."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from triage_model.enhance.crop import Crop, Size
from triage_model.measure.faces.detect import FaceBox

if TYPE_CHECKING:
    from triage_model.runtime.judge import Judge

# Black from tape is lifted, and no black is quite even.
_MAX_BAR_LEVEL, _BAR_NOISE_LEVELS = 24, 5
_MIN_BAR_SHARE, _MAX_BAR_SHARE = 0.005, 0.4
# Of a line: how much is lit at most in a bar, and at least just inside the picture.
_STRAY_SHARE, _EDGE_SHARE = 0.05, 0.35
# Of the opposite bar, which may hold subtitles or a logo.
_LETTERING_SHARE = 0.15
# Compression blurs the edge over about this many lines.
_EDGE_PX = 2


@dataclass(frozen=True)
class Framing:
    """Crops, each of what the last one left. They fit a copy of the frame at any size."""

    crops: tuple[Crop, ...] = ()
    warnings: tuple[str, ...] = ()

    def size_px(self, size: Size) -> Size:
        for crop in self.crops:
            size = crop.size_px(size)
        return size

    def apply(self, picture: Image.Image) -> Image.Image:
        for crop in self.crops:
            picture = crop.apply(picture)
        return picture


def choose_framing(
    picture: Image.Image, faces: Sequence[FaceBox], aspect: float | None, judge: Judge
) -> Framing:
    """Without its black bars, and then in the given shape."""
    inner = inside_bars(picture)
    crops = () if inner == Crop() else (inner,)
    if aspect is None:
        return Framing(crops)
    from triage_model.enhance.reframe import reframe

    left, top = inner.corner_px(picture.size)
    moved = [replace(face, centre=(face.centre[0] - left, face.centre[1] - top)) for face in faces]
    reframing = reframe(inner.apply(picture), moved, aspect, judge)
    return Framing((*crops, reframing.crop), reframing.warnings)


def inside_bars(picture: Image.Image) -> Crop:
    """Bars are black, come in equal pairs and have a straight edge, unlike a dark scene."""
    levels = np.asarray(picture.convert("L"))
    black = min(np.median(edge) for edge in (*levels[[0, -1]], *levels.T[[0, -1]]))
    if black > _MAX_BAR_LEVEL:
        return Crop()
    lit = levels > black + _BAR_NOISE_LEVELS
    return Crop(width=1 - 2 * _bar_share(lit.T), height=1 - 2 * _bar_share(lit))


def _bar_share(lit: NDArray[np.bool_]) -> float:
    """Of the bar at the top, and of its twin at the bottom."""
    # Bars at the sides must not count against an edge.
    columns = np.flatnonzero(lit.mean(axis=0) > _STRAY_SHARE)
    if not columns.size:
        return 0
    shares = lit[:, columns[0] : columns[-1] + 1].mean(axis=1)
    depths = [0]
    for side in (shares, shares[::-1]):
        depth = int(np.argmax(side > _STRAY_SHARE))
        if (
            _MIN_BAR_SHARE <= depth / len(side) <= _MAX_BAR_SHARE
            and side[depth : depth + 2 * _EDGE_PX].max() >= _EDGE_SHARE
            and side[-depth:].mean() <= _LETTERING_SHARE
            and side[-depth:][_EDGE_PX:].max(initial=0) <= 1 - _EDGE_SHARE
        ):
            depths.append(depth + _EDGE_PX)
    return max(depths) / len(shares)
