"""Cut footage into windows that each hold at least one frame."""

import itertools
import math
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from filmstrip.options.limits import check_window_count
from filmstrip.video.container import VideoFacts
from filmstrip.video.frame_index import FrameIndex


@dataclass(frozen=True)
class Shortlist:
    """The frames of a shot that a skim found worth judging, as rows of the frame index."""

    first: tuple[int, ...]
    """The most promising of those that are cheap to reach."""
    reserves: tuple[int, ...]
    """For when the first prove poor: each looks unlike all the others."""


@dataclass(frozen=True)
class Window:
    start_s: Fraction
    end_s: Fraction
    """Not part of the window."""
    frames: range
    """The rows of the frame index that may be picked."""
    shortlist: Shortlist | None = None

    @property
    def middle_s(self) -> Fraction:
        return (self.start_s + self.end_s) / 2


@dataclass(frozen=True)
class Shot:
    first: int
    clear: range
    """Its frames that are not black, and no part of a dissolve, a fade or a wipe."""
    shortlist: Shortlist | None = None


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

    start_s, end_s = _bounds_s(index, facts, start_s, end_s)
    stop = _first_frame_from(index, facts, end_s)
    count = min(count, stop - _first_frame_from(index, facts, start_s))
    if count <= 0:
        return []
    edges: list[tuple[Fraction, int]] = []
    for position in range(count):
        time_s = start_s + (end_s - start_s) * position / count
        natural = _first_frame_from(index, facts, time_s)
        frame = min(max(natural, edges[-1][1] + 1 if edges else 0), stop - (count - position))
        edges.append((time_s if frame == natural else facts.time_s(int(index.pts[frame])), frame))
    return _between([*edges, (end_s, stop)])


def split_every(
    index: FrameIndex,
    facts: VideoFacts,
    length_s: Fraction,
    start_s: Fraction | None,
    end_s: Fraction | None,
) -> list[Window]:
    """Windows of one length, from `start_s` or 0. One with no frame joins the one before."""
    origin_s = start_s or Fraction(0)
    start_s, end_s = _bounds_s(index, facts, start_s, end_s)
    first, stop = (_first_frame_from(index, facts, time_s) for time_s in (start_s, end_s))
    count = min(math.ceil((end_s - start_s) / length_s), stop - first)
    check_window_count(count, f"every {float(length_s):g} s makes {count:,} windows")
    edges: list[tuple[Fraction, int]] = []
    while first < stop:
        step = math.floor((facts.time_s(int(index.pts[first])) - origin_s) / length_s)
        edges.append((origin_s + step * length_s, first))
        first = max(_first_frame_from(index, facts, edges[-1][0] + length_s), first + 1)
    return _between([*edges, (end_s, stop)])


def split_at(
    index: FrameIndex, facts: VideoFacts, whole: Window, shots: list[Shot]
) -> list[Window]:
    """`whole`, as a window for each shot. They share all its time, but not all its frames."""
    check_window_count(len(shots), f"the video has {len(shots):,} shots")
    cuts_s = (facts.time_s(int(index.pts[shot.first])) for shot in shots[1:])
    spans_s = itertools.pairwise([whole.start_s, *cuts_s, whole.end_s])
    return [
        Window(*span_s, shot.clear, shot.shortlist)
        for span_s, shot in zip(spans_s, shots, strict=True)
    ]


def _between(edges: list[tuple[Fraction, int]]) -> list[Window]:
    return [
        Window(start_s, end_s, range(first, following))
        for (start_s, first), (end_s, following) in itertools.pairwise(edges)
    ]


def _bounds_s(
    index: FrameIndex, facts: VideoFacts, start_s: Fraction | None, end_s: Fraction | None
) -> tuple[Fraction, Fraction]:
    first_s, last_s = facts.time_s(int(index.pts[0])), facts.time_s(index.end_pts)
    return (
        first_s if start_s is None else max(_snap(start_s, facts), first_s),
        last_s if end_s is None else min(_snap(end_s, facts), last_s),
    )


def _first_frame_from(index: FrameIndex, facts: VideoFacts, time_s: Fraction) -> int:
    pts = min(math.ceil((time_s + facts.origin_s) / facts.time_base_s), index.end_pts)
    return int(np.searchsorted(index.pts, pts))


def _snap(time_s: Fraction, facts: VideoFacts) -> Fraction:
    """A time within a microsecond of a timestamp means that one: few are exact in decimals."""
    tick_s = facts.time_s(round((time_s + facts.origin_s) / facts.time_base_s))
    return tick_s if abs(tick_s - time_s) <= Fraction(1, 10**6) else time_s
