"""Find the shots, from tiny copies of the frames."""

import itertools
from collections.abc import Callable, Iterator
from concurrent.futures import Executor

import numpy as np

from filmstrip.video import transitions
from filmstrip.video.footage import Footage
from filmstrip.video.shortlist import Shortlister
from filmstrip.video.skim import Skim, Tiny
from filmstrip.video.transitions import Tinies
from filmstrip.video.windows import Shot

_USUAL_RATE = 30
_BLOCK_FRAMES = 512
_BLACK_LEVEL = 10
_MIN_SHOT_S = 0.3


def find_cuts(
    footage: Footage, frames: range, pool: Executor, on_progress: Callable[[float], None]
) -> list[Shot]:
    """The shots between cuts, dissolves, fades, wipes and changes of slide."""
    times_s = footage.index.pts[frames.start : frames.stop] * float(footage.facts.time_base_s)
    count = len(frames)
    frame_s = float(np.median(np.diff(times_s))) if count > 1 else 1
    stride = min(max(round(1 / frame_s / _USUAL_RATE), 1), 4)
    is_cut, is_mixed, is_black, is_flat = np.zeros((4, count), bool)
    skim, shortlister = Skim(footage, frames, pool), Shortlister(footage, frames)
    for own, held, every, cuts in _blocks(skim, times_s, stride):
        rows, colours, lumas = slice(held.start, held.stop), every.colours, every.lumas
        is_cut[cuts] = True
        spaced = every if stride == 1 else Tinies(colours[::stride], lumas[::stride])
        for mixed in transitions.gradual_transitions(spaced):
            low, high = held.start + stride * mixed.start, held.start + stride * mixed.stop
            is_mixed[low:high] |= low < own.stop and high > own.start
        levels = colours.reshape(len(colours), -1)
        is_black[rows] = (levels.mean(1) < _BLACK_LEVEL / 2) & (levels.max(1) < 3 * _BLACK_LEVEL)
        is_flat[rows] = np.ptp(lumas, axis=(1, 2)) < _BLACK_LEVEL
        shortlister.note(rows, every, skim.is_seen[rows])
        on_progress(min(own.stop / count, 1))
    ends_s = np.append(times_s, times_s[-1] + frame_s)
    shots = _between(is_cut, is_mixed, is_black, is_flat, ends_s) or [Shot(0, range(count))]
    clears = [frames[shot.clear.start : shot.clear.stop] for shot in shots]
    return [
        Shot(frames[s.first], c, shortlister.shortlist(c))
        for s, c in zip(shots, clears, strict=True)
    ]


def _blocks(
    skim: Skim, times_s: np.ndarray, stride: int
) -> Iterator[tuple[range, range, Tinies, list[int]]]:
    """Few frames are held at a time: a block, those held around it, their copies and their cuts."""
    margin, block = stride * transitions.REACH_FRAMES, stride * _BLOCK_FRAMES
    coming, tinies, held = iter(skim), list[Tiny](), range(0)

    def examine() -> tuple[Tinies, list[int]]:
        every = Tinies(*(np.stack(pictures) for pictures in zip(*tinies, strict=True)))
        slides = transitions.slide_changes(every, times_s[held.start : held.stop])
        return every, [held[row] for row in (*transitions.hard_cuts(every), *slides)]

    for first in range(0, len(times_s), block):
        own, start = range(first, first + block), max(first - margin, 0)
        del tinies[: start - held.start]
        held = range(start, min(own.stop + margin, len(times_s)))
        tinies += itertools.islice(coming, len(held) - len(tinies))
        every, cuts = examine()
        if closer := skim.look_closer((row for row in cuts if row in own), held):
            tinies[:] = (closer.get(row, tiny) for row, tiny in zip(held, tinies, strict=True))
            every, cuts = examine()
        pairs = {
            row: (tinies[row - held.start - 1], tinies[row - held.start])
            for row in cuts
            if row in own
        }
        yield own, held, every, [row for row in pairs if not skim.is_drift(row, *pairs[row])]


def _between(
    is_cut: np.ndarray,
    is_mixed: np.ndarray,
    is_black: np.ndarray,
    is_flat: np.ndarray,
    edges_s: np.ndarray,
) -> list[Shot]:
    is_clear, count = ~(is_mixed | is_black), len(is_cut)
    edges = np.flatnonzero(is_cut[1:] | (is_clear[1:] != is_clear[:-1])) + 1
    shots: list[Shot] = []
    for first, stop in itertools.pairwise([0, *edges.tolist(), count]):
        is_brief = edges_s[stop] - edges_s[first] < _MIN_SHOT_S - 1e-6
        # The white or the colour that a fade rests on.
        is_rest = is_flat[first:stop].all() and is_mixed[max(first - 1, 0) : stop + 1].any()
        if not is_clear[first] or is_brief or is_rest:
            continue
        gap = slice(shots[-1].clear.stop if shots else 0, first)
        # Black belongs to the shot before it. A dissolve is shared.
        blank = np.flatnonzero(is_black[gap] | is_flat[gap])
        start = gap.start + int(blank[-1]) + 1 if len(blank) else (gap.start + first) // 2
        shots.append(Shot(start if shots else 0, range(first, stop)))
    return shots
