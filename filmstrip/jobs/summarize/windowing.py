"""The windows that a summary's options ask for."""

import itertools
from collections.abc import Callable
from fractions import Fraction

from filmstrip.jobs.summarize.reading import Reading
from filmstrip.options import SummaryOptions
from filmstrip.video.cuts import find_cuts
from filmstrip.video.footage import Footage
from filmstrip.video.on_show import ROUNDING_S, frame_on_show, pts_on_show
from filmstrip.video.windows import Window, split_at, split_every, split_windows
from triage_model.errors import InputError

# An estimated index can be a few frames out, which only short windows notice.
_MIN_ESTIMATED_WINDOW_FRAMES = 16
_MAX_ESTIMATED_END_ERROR_S = 2


def windows_for(
    reading: Reading,
    options: SummaryOptions,
    count: int,
    settled_until_s: Fraction | None,
    on_progress: Callable[[float], None],
) -> list[Window] | None:
    """Those still to be settled, `count` of them if they are equal. None needs an exact index."""
    if options.at_s:
        return _windows_at(reading.footage, [Fraction(time_s) for time_s in options.at_s])
    index, facts = reading.footage.index, reading.footage.facts
    start_s = _exact_seconds(options.start_s) if settled_until_s is None else settled_until_s
    end_s = _exact_seconds(options.end_s)
    if every_s := _exact_seconds(options.every_s):
        windows = split_every(index, facts, every_s, start_s, end_s)
    else:
        windows = split_windows(index, facts, count, start_s, end_s)
    if options.shots and windows:
        cuts = find_cuts(reading.footage, windows[0].frames, reading.pool, on_progress)
        windows = split_at(index, facts, windows[0], cuts)
    shortest = min((len(window.frames) for window in windows[:-1] or windows), default=0)
    return windows if index.is_exact or shortest >= _MIN_ESTIMATED_WINDOW_FRAMES else None


def _windows_at(footage: Footage, times_s: list[Fraction]) -> list[Window] | None:
    """Each starts with the frame on show at one of the times, and runs up to the next."""
    facts, index = footage.facts, footage.index
    end_s = facts.time_s(index.end_pts)
    if (late_s := max(times_s) - end_s) > ROUNDING_S:
        if late_s < _MAX_ESTIMATED_END_ERROR_S and not index.is_exact:
            return None
        raise InputError(
            f"{footage.label}: has no frame at {float(max(times_s)):g} s; "
            f"it ends at {float(end_s):g} s"
        )
    shown_pts = pts_on_show(footage, times_s)
    if shown_pts is None or shown_pts[-1] >= index.end_pts:
        return None
    rows = [frame_on_show(footage, facts.time_s(pts)) for pts in shown_pts]
    edges = zip([*map(facts.time_s, shown_pts), end_s], [*rows, len(index.pts)], strict=True)
    return [
        Window(start_s, next_s, range(first, max(following, first + 1)))
        for (start_s, first), (next_s, following) in itertools.pairwise(edges)
    ]


def _exact_seconds(time_s: float | None) -> Fraction | None:
    """To the nanosecond, which is what a server is told."""
    return None if time_s is None else Fraction(round(time_s * 1e9), 10**9)
