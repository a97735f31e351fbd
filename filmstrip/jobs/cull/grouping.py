"""Find the series. Pictures decide, and capture times assist."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from filmstrip.jobs.cull.settings import DEFAULT_MAX_GAP_S, Strictness
from filmstrip.photos.capture import Capture
from triage_model.measure.scene import Scene, SceneTable, people_differ

# Each photo is compared with a fixed number before it, so the cost grows in line with the album.
_TIMED_REACH = 6
_UNTIMED_REACH = 200
# Log-odds against a link: for each photo in between, at most, and for a tenfold longer pause.
_DISTANCE_COST = 1.5
_MAX_DISTANCE_COST = 5
_PAUSE_COST = 1.5
_USUAL_PAUSE_S = 10
# With no times, nothing says that neighbours were shot together.
_UNTIMED_COST = 2.5
_STRICTNESS_COSTS: dict[Strictness, float] = {"loose": -3, "normal": 0, "strict": 4}
# A wrong join costs a keeper, and a wrong split only adds one. So a link needs these log-odds, by
# the size of the smaller side: a lone spoiled shot joins easily, and a run of shots does not.
_JOINING_LOG_ODDS = (1, 3.5, 5)

type _Link = tuple[float, int, int]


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

    order = sorted(range(len(paths)), key=shooting_order)
    rolls: dict[tuple[str, bool], list[int]] = defaultdict(list)
    for row in order:
        rolls[captures[row].camera, captures[row].time_s is None].append(row)
    links = [
        link
        for roll in rolls.values()
        for link in _neighbour_links(
            roll, captures, scenes, max_gap_s, _STRICTNESS_COSTS[strictness]
        )
    ]
    series_of = _join(sorted(links, reverse=True), scenes, max_size)
    members: dict[int, list[int]] = defaultdict(list)
    for row in order:
        members[id(series_of[row])].append(row)
    return list(members.values())


def _neighbour_links(
    roll: list[int],
    captures: Sequence[Capture],
    scenes: Sequence[Scene],
    max_gap_s: float,
    cost: float,
) -> Iterator[_Link]:
    """A roll is what one camera body shot, in order."""
    table = SceneTable([scenes[row] for row in roll])
    times_s = np.array([captures[row].time_s or 0 for row in roll])
    cost += _UNTIMED_COST * (captures[roll[0]].time_s is None)
    for place in range(1, len(roll)):
        # Where times are missing or coarse, the order is only that of the names.
        first_at_this_time = int(times_s.searchsorted(times_s[place]))
        first = max(min(place - _TIMED_REACH, first_at_this_time), place - _UNTIMED_REACH, 0)
        pauses_s = times_s[place] - times_s[first:place]
        log_odds = (
            table.log_odds(place, slice(first, place))
            - cost
            - np.minimum(_DISTANCE_COST * np.arange(place - first)[::-1], _MAX_DISTANCE_COST)
            - _PAUSE_COST * np.log10(np.maximum(pauses_s / _USUAL_PAUSE_S, 1))
        )
        log_odds[pauses_s > max_gap_s] = -np.inf
        for other in np.argsort(-log_odds, kind="stable")[:_TIMED_REACH].tolist():
            if log_odds[other] > _JOINING_LOG_ODDS[0]:
                yield float(log_odds[other]), roll[first + other], roll[place]


def _join(links: list[_Link], scenes: Sequence[Scene], max_size: int) -> list[list[int]]:
    """Surest links first, so a series that is too long or changes people breaks at its weakest."""
    series_of = [[row] for row in range(len(scenes))]
    for log_odds, first, second in links:
        kept, added = sorted((series_of[first], series_of[second]), key=len, reverse=True)
        needed = _JOINING_LOG_ODDS[: len(added)][-1]
        if kept is added or len(kept) + len(added) > max_size or log_odds < needed:
            continue
        # Through the nearest photos that show people, since those in between may show none.
        witnesses = (_nearest_with_people(series_of[row], row, scenes) for row in (first, second))
        if not people_differ(*witnesses):
            kept += added
            for row in added:
                series_of[row] = kept
    return series_of


def _nearest_with_people(series: list[int], row: int, scenes: Sequence[Scene]) -> Scene:
    return scenes[min(series, key=lambda other: (not scenes[other].shows_people, abs(other - row)))]


def _natural(path: Path) -> list[str | int]:
    """Sorts `IMG_9` before `IMG_10`."""
    parts = re.split(r"([0-9]+)", str(path).casefold())
    return [int(part) if place % 2 else part for place, part in enumerate(parts)]
