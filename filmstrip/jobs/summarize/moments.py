"""The frames at given times, and those around a pick."""

import itertools
import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Executor
from fractions import Fraction

import av
import numpy as np
from PIL import Image

from filmstrip.jobs.summarize.winner import Winner
from filmstrip.video.decoder import DecodedFrame
from filmstrip.video.footage import Footage
from filmstrip.video.windows import Window
from triage_model.errors import InputError
from triage_model.pictures import FINE_AREA_PX
from triage_model.runtime.judge import Judge

# A time printed to the millisecond still means the frame that it was taken from.
_ROUNDING_S = Fraction(1, 2000)
_GIST_SIZE = (32, 18)
# A cut changes this share of the picture, which a caption does not, by this many levels, and by
# far more than its neighbouring steps do.
_CUT_SHARE, _MIN_CUT_LEVELS, _MIN_CUT_RATIO = 0.25, 14, 3


def frame_on_show(footage: Footage, time_s: Fraction) -> int:
    """The row of the index that a player shows at this time."""
    facts = footage.facts
    pts = math.floor((time_s + _ROUNDING_S + facts.origin_s) / facts.time_base_s)
    return max(int(footage.index.pts.searchsorted(pts, "right")) - 1, 0)


def windows_at(footage: Footage, times_s: Iterable[float]) -> list[Window]:
    """Each starts with the frame on show at one of the times, and runs up to the next."""
    facts, index = footage.facts, footage.index
    end_s, asked_s = facts.time_s(index.end_pts), [Fraction(time_s) for time_s in times_s]
    if max(asked_s) > end_s + _ROUNDING_S:
        raise InputError(
            f"{footage.label}: has no frame at {float(max(asked_s)):g} s; "
            f"it ends at {float(end_s):g} s"
        )
    rows = sorted({frame_on_show(footage, time_s) for time_s in asked_s})
    edges = [*((facts.time_s(int(index.pts[row])), row) for row in rows), (end_s, len(index.pts))]
    return [
        Window(start_s, next_s, range(first, following))
        for (start_s, first), (next_s, following) in itertools.pairwise(edges)
    ]


def winners_at(
    footage: Footage, judge: Judge, windows: Sequence[Window], pool: Executor
) -> Iterator[Winner]:
    """The first frame of each window, where it can be decoded."""
    by_pts = {int(footage.index.pts[window.frames[0]]): window for window in windows}

    def winner(decoded: DecodedFrame) -> Winner:
        display, window = footage.display, by_pts[decoded.pts]
        score = judge.assess(display.for_model(decoded.frame, FINE_AREA_PX)).result().score
        return Winner(window, window.start_s, decoded.frame, score, 1, ())

    def run(rows: Sequence[int]) -> list[Winner]:
        return [winner(decoded) for decoded in _decode(footage, rows) if decoded.pts in by_pts]

    # Short runs bound the frames in memory.
    groups = itertools.groupby((window.frames[0] for window in windows), footage.index.group_of)
    runs = (rows for _, group in groups for rows in itertools.batched(group, 4, strict=False))
    for winners in pool.map(run, runs, buffersize=footage.thread_count):
        yield from winners


def clip_around(
    footage: Footage,
    winner: Winner,
    length_s: float,
    rate_hz: Fraction,
    draw: Callable[[av.VideoFrame], Image.Image],
) -> list[Image.Image]:
    """Pictures at this rate, about evenly around the pick, inside its window and its shot."""
    count, window = max(round(length_s * rate_hz), 1), winner.window
    times_s = [winner.time_s + step / rate_hz for step in range(1 - count, count)]
    before = [time_s for time_s in times_s if window.start_s <= time_s < winner.time_s]
    after = [time_s for time_s in times_s if winner.time_s < time_s < window.end_s]
    rows = [frame_on_show(footage, time_s) for time_s in (*before, winner.time_s, *after)]
    own = len(before)
    drawn = {
        frame_on_show(footage, footage.facts.time_s(decoded.pts)): draw(decoded.frame)
        for decoded in _decode(footage, sorted(set(rows) - {rows[own]}))
    } | {rows[own]: draw(winner.frame)}
    own = sum(row in drawn for row in rows[:own])
    pictures = [drawn[row] for row in rows if row in drawn]
    cuts = [0, *_cuts(pictures), len(pictures)]
    first, stop = max(cut for cut in cuts if cut <= own), min(cut for cut in cuts if cut > own)
    first = max(min(own - count // 2, stop - count), first)
    return pictures[first : min(first + count, stop)]


def _decode(footage: Footage, rows: Iterable[int]) -> Iterator[DecodedFrame]:
    for _, group in itertools.groupby(rows, footage.index.group_of):
        yield from footage.frames([int(footage.index.pts[row]) for row in group])


def _cuts(pictures: Sequence[Image.Image]) -> Iterator[int]:
    """The pictures that begin a shot."""
    gists = np.array([one.resize(_GIST_SIZE, Image.Resampling.BOX) for one in pictures], float)
    steps = [np.quantile(step, 1 - _CUT_SHARE) for step in np.abs(np.diff(gists, axis=0))]
    for number, step in enumerate(steps):
        nearby = [*steps[max(number - 3, 0) : number], *steps[number + 1 : number + 4]]
        if step > max(_MIN_CUT_LEVELS, _MIN_CUT_RATIO * max(nearby, default=0)):
            yield number + 1
