"""Which stretches of a whole video show one scene."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from triage_model.measure.likeness import Look, same_scene

# Distances are in substance, from 0 to 1. A steady scene is known closely, so what merely
# resembles it is another. Two stretches may differ by the more that either strays from itself,
# times a ratio and plus a little. So much further apart, they are strangers.
_STRAYING_RATIO, _LEAST_STRAYING, _PARTING_DISTANCE = 2, 0.03, 0.12
_MIN_TELLING_COUNT = 3
# Blur and a change of light move a scene's substance far, but keep its layout.
_KEPT_LAYOUT = (0.5, 0.9)
# Frames this alike in layout are one still picture, such as a slide. Below the second, two.
_STILL_LAYOUT, _REPLACED_LAYOUT = 0.99, 0.7
# A step from one frame to the next is a jump if it is this far, and so many times the usual step.
_MIN_JUMP_DISTANCE, _JUMP_RATIO = 0.12, 4
# With no cut between them, frames so near in time are never further apart than this.
_MAX_STEP_S, _MAX_STEP_DISTANCE = 1.5, 0.2


@dataclass(frozen=True)
class Stretch:
    """The frames of one scene in one window."""

    start_s: float
    end_s: float
    first: Look
    best: Look
    last: Look
    straying: float
    """How far its frames lie from each other at most, or 1 if they are too few to tell."""
    is_still: bool

    @classmethod
    def of(cls, times_s: Sequence[float], looks: Sequence[Look], best_row: int) -> Self:
        """A window lets like scenes pass for one. Here the frames beyond a jump are left out."""
        distances, kept = _distances(looks, looks), layout_likeness(looks).diagonal(1)
        is_telling = len(looks) >= _MIN_TELLING_COUNT
        is_still = is_telling and bool(np.median(kept) > _STILL_LAYOUT)
        steps = distances.diagonal(1)
        usual_step = np.median(steps) if is_telling else 0
        is_jump = steps > max(_MIN_JUMP_DISTANCE, _JUMP_RATIO * usual_step)
        parts = np.cumsum([False, *(is_jump | is_still & (kept < _REPLACED_LAYOUT))])
        rows = np.flatnonzero(parts == parts[best_row])
        first, last = rows[[0, -1]].tolist()
        straying = distances[np.ix_(rows, rows)].max() if len(rows) >= _MIN_TELLING_COUNT else 1
        ends = (looks[first], looks[best_row], looks[last])
        return cls(times_s[first], times_s[last], *ends, float(straying), is_still)


def scene_likeness(stretches: Sequence[Stretch]) -> tuple[np.ndarray, np.ndarray]:
    """The take that each is part of, and for each pair from 0 for different scenes to 1 for one.

    A take runs on with no cut, however much its picture changes on the way.
    """
    bests = [one.best for one in stretches]
    strayings, layouts = np.array([one.straying for one in stretches]), layout_likeness(bests)
    allowed = _LEAST_STRAYING + _STRAYING_RATIO * np.maximum.outer(strayings, strayings)
    by_substance = 1 - (_distances(bests, bests) - allowed) / _PARTING_DISTANCE
    trust = np.clip(by_substance, np.interp(layouts, _KEPT_LAYOUT, (0, 1)), 1)
    is_still = np.array([one.is_still for one in stretches])
    may_match = ~(is_still & is_still[:, None] & (layouts < _REPLACED_LAYOUT))
    # Squared, since many faint likenesses would add up to a scene.
    likeness = (same_scene(bests) * trust) ** 2 * may_match
    takes = np.arange(len(stretches))
    for earlier, later in np.argwhere(_runs_on(stretches) & may_match):
        takes[takes == takes[later]] = takes[earlier]
    for take in np.unique(takes):
        likeness[takes == take] = likeness[takes == take].max(axis=0)
        likeness[:, takes == take] = likeness[:, takes == take].max(axis=1, keepdims=True)
    return takes, likeness


def layout_likeness(looks: Sequence[Look]) -> np.ndarray:
    layouts = np.stack([look.layout for look in looks])
    return np.asarray(layouts @ layouts.T)


def _runs_on(stretches: Sequence[Stretch]) -> np.ndarray:
    """For each pair, whether the second starts where the first ends."""
    starts_s, ends_s, strayings = np.array([(s.start_s, s.end_s, s.straying) for s in stretches]).T
    gaps_s = starts_s - ends_s[:, None]
    steps = _distances([one.last for one in stretches], [one.first for one in stretches])
    usual_steps = _STRAYING_RATIO * np.minimum.outer(strayings, strayings)
    is_small = steps <= np.clip(usual_steps, _LEAST_STRAYING, _MAX_STEP_DISTANCE)
    return np.asarray((gaps_s > 0) & (gaps_s <= _MAX_STEP_S) & is_small)


def _distances(firsts: Sequence[Look], seconds: Sequence[Look]) -> np.ndarray:
    first, second = (np.stack([look.substance for look in side]) for side in (firsts, seconds))
    return np.asarray(1 - first @ second.T)
