"""Cut footage into equal windows that each hold at least one frame."""

import math
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from filmstrip.video.container import VideoFacts
from filmstrip.video.frame_index import FrameIndex


@dataclass(frozen=True)
class Window:
    start_s: Fraction
    end_s: Fraction
    """Not part of the window."""
    frames: range
    """Rows of the frame index."""

    @property
    def middle_s(self) -> Fraction:
        return (self.start_s + self.end_s) / 2


def split_windows(
    index: FrameIndex,
    facts: VideoFacts,
    count: int,
    start_s: Fraction | None,
    end_s: Fraction | None,
) -> list[Window]:
    """`count` windows over the frames from `start_s` up to `end_s`, or one a frame if fewer.

    Where a variable frame rate leaves a window empty, its edge moves just far enough to take a
    neighbour's frame.
    """

    def first_frame_from(time_s: Fraction) -> int:
        pts = min(math.ceil((time_s + facts.origin_s) / facts.time_base_s), index.end_pts)
        return int(np.searchsorted(index.pts, pts))

    first_s, last_s = facts.time_s(int(index.pts[0])), facts.time_s(index.end_pts)
    start_s = first_s if start_s is None else max(_snap(start_s, facts), first_s)
    end_s = last_s if end_s is None else min(_snap(end_s, facts), last_s)
    stop = first_frame_from(end_s)
    count = min(count, stop - first_frame_from(start_s))
    if count <= 0:
        return []
    edges: list[tuple[Fraction, int]] = []
    for position in range(count):
        time_s = start_s + (end_s - start_s) * position / count
        natural = first_frame_from(time_s)
        frame = min(max(natural, edges[-1][1] + 1 if edges else 0), stop - (count - position))
        edges.append((time_s if frame == natural else facts.time_s(int(index.pts[frame])), frame))
    return [
        Window(window_start_s, window_end_s, range(first, following))
        for (window_start_s, first), (window_end_s, following) in zip(
            edges, [*edges[1:], (end_s, stop)], strict=True
        )
    ]


def _snap(time_s: Fraction, facts: VideoFacts) -> Fraction:
    """A time within a microsecond of a timestamp means that one: few are exact in decimals."""
    tick_s = facts.time_s(round((time_s + facts.origin_s) / facts.time_base_s))
    return tick_s if abs(tick_s - time_s) <= Fraction(1, 10**6) else time_s
