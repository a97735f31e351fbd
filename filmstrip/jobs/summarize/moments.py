"""The frames at given times, and those around a pick."""

import itertools
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Executor
from fractions import Fraction

import av
import numpy as np
from PIL import Image

from filmstrip.jobs.summarize.winner import Winner
from filmstrip.video.decoder import DecodedFrame
from filmstrip.video.footage import Footage
from filmstrip.video.on_show import frame_on_show
from filmstrip.video.windows import Window
from triage_model.pictures import FINE_AREA_PX
from triage_model.runtime.judge import Judge

_GIST_SIZE = (32, 18)
# A cut changes this share of the picture, which a caption does not, by this many levels, and by
# far more than its neighbouring steps do.
_CUT_SHARE, _MIN_CUT_LEVELS, _MIN_CUT_RATIO = 0.25, 14, 3


def winners_at(
    footage: Footage, judge: Judge, windows: Sequence[Window], pool: Executor
) -> Iterator[Winner]:
    """The frame at the start of each window, where it can be decoded."""
    facts = footage.facts
    by_pts = {int((w.start_s + facts.origin_s) / facts.time_base_s): w for w in windows}

    def winner(decoded: DecodedFrame) -> Winner:
        display, window = footage.display, by_pts[decoded.pts]
        score = judge.assess(display.for_model(decoded.frame, FINE_AREA_PX)).result().score
        return Winner(window, window.start_s, decoded.frame, score, 1, ())

    def run(wanted_pts: Sequence[int]) -> list[Winner]:
        frames = footage.frames(wanted_pts, max(footage.thread_count // len(runs), 1))
        return [winner(decoded) for decoded in frames if decoded.pts in wanted_pts]

    # Short runs bound the frames in memory.
    groups = itertools.groupby(by_pts, footage.index.keyframe_pts_for)
    runs = [some for _, group in groups for some in itertools.batched(group, 4, strict=False)]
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
    # A little into each frame, since rounded timestamps would double some and drop others.
    late_s = 1 / (4 * footage.facts.frame_rate)
    rows = [frame_on_show(footage, time_s + late_s) for time_s in (*before, winner.time_s, *after)]
    drawn = {rows[len(before)]: draw(winner.frame)}

    def centred(own: int, within: range) -> range:
        first = max(min(own - count // 2, within.stop - count), within.start)
        return range(first, min(first + count, within.stop))

    def in_shot(steps: range) -> list[Image.Image]:
        for decoded in _decode(footage, sorted({rows[step] for step in steps} - set(drawn))):
            row = frame_on_show(
                footage, footage.facts.time_s(decoded.pts + footage.index.slack_ticks)
            )
            drawn.setdefault(row, draw(decoded.frame))
        pictures = [drawn[rows[step]] for step in steps if rows[step] in drawn]
        own = sum(row in drawn for row in rows[steps.start : len(before)])
        cuts = [0, *_cuts(pictures), len(pictures)]
        shot = range(max(c for c in cuts if c <= own), min(c for c in cuts if c > own))
        return [pictures[step] for step in centred(own, shot)]

    # Only a cut on one side calls for more frames from the other.
    usual = centred(len(before), range(len(rows)))
    pictures = in_shot(usual)
    return pictures if len(pictures) == len(usual) else in_shot(range(len(rows)))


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
