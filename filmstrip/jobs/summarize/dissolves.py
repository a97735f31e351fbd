"""Find the candidates in a dissolve by their neighbours: its faint ends look clean on their own."""

import itertools
from collections.abc import Sequence

import numpy as np
from PIL import Image

from filmstrip.jobs.summarize.contest import Candidate

_THUMBNAIL_PX = (24, 14)
NEIGHBOUR_COUNT, _NEIGHBOUR_REACH_S = 4, 1.3
# A mix lies at least this far from either picture, and leaves so little of their gap unexplained:
# up to half as much again where the model sees a dissolve too.
_MIN_SHARE, _MAX_RESIDUE = 0.15, 0.25
_MIN_GAP_LEVELS = 25
# Pictures that are more alike than these differ by light or focus, and not by scene.
_MAX_LAYOUT_LIKENESS, _MAX_END_CORRELATION, _MAX_CORRELATION = 0.35, 0.6, 0.95
# Of a dissolve, by the time from a frame that is plainly in one.
_SUSPICION = ((0, 0.55, 0.95), (1, 0.85, 0))


def mark_dissolves(candidates: Sequence[Candidate]) -> None:
    """They come in time order."""
    if not candidates:
        return
    times_s = np.array([candidate.time_s for candidate in candidates], float)
    small = [Image.fromarray(one.preview[::4, ::4]) for one in candidates]
    pixels = np.array([one.resize(_THUMBNAIL_PX, Image.Resampling.BOX) for one in small], float)
    # With the mean left in, any picture would pass for a mix of a darker and a brighter one.
    pixels = (pixels - pixels.mean(axis=(1, 2), keepdims=True)).reshape(len(pixels), -1)
    shapes = pixels / (np.linalg.norm(pixels, axis=1, keepdims=True) + 1)

    def is_mix(before: int, row: int, after: int) -> bool:
        first, last = candidates[before].look, candidates[after].look
        if first.layout @ last.layout > _MAX_LAYOUT_LIKENESS:
            return False
        gap, offset = (pixels[other] - pixels[before] for other in (after, row))
        share = offset @ gap / (gap @ gap + 1)
        max_residue = _MAX_RESIDUE * (1 + candidates[row].assessment.result().dissolve / 2)
        return bool(
            gap @ gap >= _MIN_GAP_LEVELS**2 * gap.size
            and _MIN_SHARE <= share <= 1 - _MIN_SHARE
            and np.linalg.norm(offset - share * gap) <= max_residue * np.linalg.norm(gap)
            and max(shapes[[before, after]] @ shapes[row]) <= _MAX_CORRELATION
            and shapes[before] @ shapes[after] <= _MAX_END_CORRELATION
        )

    mixed_s = []
    for row, time_s in enumerate(times_s):
        near = np.flatnonzero(abs(times_s - time_s) <= _NEIGHBOUR_REACH_S)
        sides = near[near < row][-NEIGHBOUR_COUNT:], near[near > row][:NEIGHBOUR_COUNT]
        if any(is_mix(int(one), row, int(other)) for one, other in itertools.product(*sides)):
            mixed_s.append(time_s)
    for candidate, time_s in zip(candidates if mixed_s else (), times_s, strict=False):
        candidate.suspicion = float(np.interp(abs(mixed_s - time_s).min(), *_SUSPICION))
