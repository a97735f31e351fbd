"""Find the series. Pictures decide, and capture times assist."""

import math
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from filmstrip.jobs.cull.settings import DEFAULT_MAX_GAP_S, Strictness
from filmstrip.photos.capture import Capture
from triage_model.measure.scene import Scene, SceneTable, people_differ

# Each photo is compared with a fixed number before it, so the cost grows in line with the album.
_TIMED_REACH = 6
_UNTIMED_REACH = 200
# Log-odds against a link: for each photo in between, at most, and for a tenfold longer pause.
_DISTANCE_COST = 0.5
_MAX_DISTANCE_COST = 5
_PAUSE_COST = 1.5
_USUAL_PAUSE_S = 10
# With no times, nothing says that neighbours were shot together.
_UNTIMED_COST = 2
_STRICTNESS_COSTS: dict[Strictness, float] = {"loose": -1.5, "normal": 0, "strict": 2}
# A wrong join costs a keeper, and a wrong split only adds one. So a link needs these log-odds, by
# the size of the smaller side: a lone spoiled shot joins easily, and a run of shots does not.
_JOINING_LOG_ODDS = (0, 2, 3, 3.5, 4)
_MIN_LINK_LOG_ODDS = -3
# Of those log-odds, what comes from the soundest photo of each side, and not from the link.
_SOUNDEST_SHARE = 0.3


class _Link(NamedTuple):
    log_odds: float
    first: int
    second: int
    cost: float
    """What the log-odds have lost for all but the pictures."""


def find_series(
    paths: Sequence[Path],
    captures: Sequence[Capture],
    scenes: Sequence[Scene],
    max_size: int,
    *,
    max_gap_s: float = DEFAULT_MAX_GAP_S,
    strictness: Strictness = "normal",
) -> list[list[int]]:
    """Every row exactly once, with series and their members in the order of shooting."""

    def shooting_order(row: int) -> tuple[float, list[str | int], Path]:
        time_s = captures[row].time_s
        return math.inf if time_s is None else time_s, _natural(paths[row]), paths[row]

    rolls: dict[tuple[str, bool], list[int]] = defaultdict(list)
    for row in sorted(range(len(paths)), key=shooting_order):
        rolls[captures[row].camera, captures[row].time_s is None].append(row)
    series = []
    for rows in rolls.values():
        roll = _Roll([scenes[row] for row in rows], [captures[row].time_s for row in rows])
        links = roll.links(max_gap_s, _STRICTNESS_COSTS[strictness])
        series += [[rows[place] for place in places] for places in roll.join(links, max_size)]
    return sorted(series, key=lambda rows: shooting_order(rows[0]))


class _Roll:
    """What one camera body shot, in order. Photos are known by their places in it."""

    def __init__(self, scenes: Sequence[Scene], times_s: Sequence[float | None]) -> None:
        self._scenes, self._table = scenes, SceneTable(scenes)
        self._is_timed = times_s[0] is not None
        self._times_s = np.array([time_s or 0 for time_s in times_s])

    def links(self, max_gap_s: float, cost: float) -> Iterator[_Link]:
        """From each photo to the likeliest of those before it."""
        times_s, cost = self._times_s, cost + (0 if self._is_timed else _UNTIMED_COST)
        for place in range(1, len(times_s)):
            # Where times are missing or coarse, the order is only that of the names.
            first_at_this_time = int(times_s.searchsorted(times_s[place]))
            first = max(min(place - _TIMED_REACH, first_at_this_time), place - _UNTIMED_REACH, 0)
            pauses_s = times_s[place] - times_s[first:place]
            costs = (
                cost
                + np.minimum(_DISTANCE_COST * np.arange(place - first)[::-1], _MAX_DISTANCE_COST)
                + _PAUSE_COST * np.log10(np.maximum(pauses_s / _USUAL_PAUSE_S, 1))
            )
            costs[pauses_s > max_gap_s] = np.inf
            log_odds = self._table.log_odds(place, slice(first, place)) - costs
            for other in np.argsort(-log_odds, kind="stable")[:_TIMED_REACH].tolist():
                if log_odds[other] > _MIN_LINK_LOG_ODDS:
                    yield _Link(float(log_odds[other]), first + other, place, float(costs[other]))

    def join(self, links: Iterable[_Link], max_size: int) -> list[list[int]]:
        """Surest links first, so a series that must be cut breaks at its weakest."""
        series_of = [[place] for place in range(len(self._scenes))]
        for link in sorted(links, reverse=True):
            sides = series_of[link.first], series_of[link.second]
            kept, added = sorted(sides, key=len, reverse=True)
            if kept is added or len(kept) + len(added) > max_size:
                continue
            if self._match(link, kept, added) and not self._people_differ(kept, added):
                kept += added
                for place in added:
                    series_of[place] = kept
        return list({id(places): sorted(places) for places in series_of}.values())

    def _match(self, link: _Link, larger: list[int], smaller: list[int]) -> bool:
        """Any two dark or blurred shots look alike, so the soundest of each side has a say."""
        first, second = (
            min(places, key=lambda place: self._scenes[place].damage)
            for places in (larger, smaller)
        )
        [soundest] = self._table.log_odds(first, slice(second, second + 1)) - link.cost
        log_odds = _SOUNDEST_SHARE * soundest + (1 - _SOUNDEST_SHARE) * link.log_odds
        return bool(log_odds >= _JOINING_LOG_ODDS[: len(smaller)][-1])

    def _people_differ(self, larger: list[int], smaller: list[int]) -> bool:
        return people_differ(*([self._scenes[one] for one in side] for side in (larger, smaller)))


def _natural(path: Path) -> list[str | int]:
    """Sorts `IMG_9` before `IMG_10`."""
    parts = re.split(r"([0-9]+)", str(path).casefold())
    return [int(part) if place % 2 else part for place, part in enumerate(parts)]
