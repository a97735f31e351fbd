"""Which frame a player shows at a given time."""

import bisect
import itertools
import math
from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace
from fractions import Fraction

import numpy as np

from filmstrip.video.footage import Footage

# A time printed to the millisecond still means the frame that it was taken from.
ROUNDING_S = Fraction(1, 2000)
_MAX_REORDERED_COUNT = 16


def frame_on_show(footage: Footage, time_s: Fraction) -> int:
    """A row of the index."""
    return _row(footage, _pts(footage, time_s))


def pts_on_show(footage: Footage, times_s: Sequence[Fraction]) -> list[int] | None:
    """The frames' own timestamps, in order and each once. None needs an exact index.

    An estimated index only leads to the packets around each time, which then tell the truth.
    """
    index, asked_pts = footage.index, sorted(_pts(footage, time_s) for time_s in times_s)
    if index.is_exact:
        return sorted({int(index.pts[_row(footage, pts)]) for pts in asked_pts})
    footage.prefetch([pts] for pts in asked_pts)
    if not _correct_keyframes(footage, asked_pts):
        return None
    found = set[int]()
    for group, run in itertools.groupby(asked_pts, lambda pts: _group(footage, pts)):
        if (shown_pts := _from_packets(footage, group, list(run))) is None:
            return None
        found.update(shown_pts)
    return sorted(found)


def _correct_keyframes(footage: Footage, asked_pts: list[int]) -> bool:
    """Give the index the true times of the keyframes that lead to these, if they stay in order."""
    known = set[int]()
    while groups := {_group(footage, pts) for pts in asked_pts} - known:
        keyframes = replace(footage.index.keyframes, pts=footage.index.keyframes.pts.copy())
        for group in sorted(groups):
            with closing(footage.packets(group)) as packets:
                if (packet := next(packets, None)) is None or packet.pts is None:
                    return False
                keyframes.pts[group] = packet.pts
        if (np.diff(keyframes.pts) <= 0).any():
            return False
        footage.index = replace(footage.index, keyframes=keyframes)
        known |= groups
    return True


def _from_packets(footage: Footage, group: int, asked_pts: list[int]) -> list[int] | None:
    """None if a frame has a twin so near that a decoder would take one for the other."""
    ordered, later_count = list[int](), 0
    with closing(footage.packets(group)) as packets:
        for packet in packets:
            if packet.pts is not None and not packet.is_discard:
                bisect.insort(ordered, packet.pts)
                later_count += packet.pts > asked_pts[-1]
            if later_count > _MAX_REORDERED_COUNT * footage.facts.reorders_frames:
                break
    rows = [max(bisect.bisect_right(ordered, pts) - 1, 0) for pts in asked_pts]
    gaps = (ordered[row] - ordered[row - 1] for row in rows if row)
    if not ordered or any(gap <= footage.index.slack_ticks for gap in gaps):
        return None
    return [ordered[row] for row in rows]


def _group(footage: Footage, pts: int) -> int:
    return max(int(footage.index.keyframes.pts.searchsorted(pts, "right")) - 1, 0)


def _pts(footage: Footage, time_s: Fraction) -> int:
    return math.floor((time_s + ROUNDING_S + footage.facts.origin_s) / footage.facts.time_base_s)


def _row(footage: Footage, pts: int) -> int:
    return max(int(footage.index.pts.searchsorted(pts, "right")) - 1, 0)
