"""The windows that a summary's options ask for."""

from collections.abc import Callable
from fractions import Fraction

from filmstrip.jobs.summarize.reading import Reading
from filmstrip.options import SummaryOptions
from filmstrip.video.cuts import find_cuts
from filmstrip.video.windows import Window, split_at, split_every, split_windows

# An estimated index can be a few frames out, which only short windows notice.
_MIN_ESTIMATED_WINDOW_FRAMES = 16


def windows_for(
    reading: Reading,
    options: SummaryOptions,
    count: int,
    settled_until_s: Fraction | None,
    on_progress: Callable[[float], None],
) -> list[Window] | None:
    """Those still to be settled, `count` of them if they are equal. None needs an exact index."""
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


def _exact_seconds(time_s: float | None) -> Fraction | None:
    """To the nanosecond, which is what a server is told."""
    return None if time_s is None else Fraction(round(time_s * 1e9), 10**9)
