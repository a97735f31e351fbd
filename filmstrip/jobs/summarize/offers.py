"""What each window has to offer: for each of its scenes, the winners of a knockout."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from filmstrip.jobs.summarize.contest import Candidate, Contest
from filmstrip.jobs.summarize.dissolves import mark_dissolves
from triage_model.measure.likeness import same_scene
from triage_model.ranking.picture_measures import obscurity
from triage_model.ranking.tournament import knockout
from triage_model.runtime.judge import Assessment, Judge

# How much more flawed than another a scene may be, by its length in windows: a long, soft scene is
# part of the story. So much further on, it counts as spoiled.
_FORGIVEN_GAPS, _SPOILING_GAP = ((0.35, 0.55), (0.1, 0.35)), 0.33
_SPOILED_COST = 18.0
_MAX_SUSPICION = 0.8


@dataclass(frozen=True, eq=False)
class Offer:
    """One scene of one window."""

    contest: Contest
    members: list[Candidate]
    share: float
    """Of the window's time."""
    finalists: list[Candidate]
    """The winner of each part of the window that the scene reaches."""
    champion: Candidate


def make_offers(
    judge: Judge, contests: Sequence[Contest], earlier: Sequence[Candidate]
) -> list[list[Offer]]:
    """Each round of the knockout is one batch across all the windows, which follow `earlier`."""

    def winners(fields: list[list[Candidate]]) -> list[Candidate]:
        rows = knockout(judge, [[one.seen for one in field] for field in fields])
        return [field[row] for field, row in zip(fields, rows, strict=True)]

    mark_dissolves([*earlier, *(one for contest in contests for one in contest.in_time_order())])
    scenes = [(contest, *scene) for contest in contests for scene in _scenes(contest)]
    heats = [_heats(contest, members) for contest, members, _ in scenes]
    heat_winners = iter(winners([heat for some in heats for heat in some]))
    finalists = [
        contest.from_the_middle(itertools.islice(heat_winners, len(some)))
        for (contest, *_), some in zip(scenes, heats, strict=True)
    ]
    offers = [
        Offer(*scene, some, champion)
        for scene, some, champion in zip(scenes, finalists, winners(finalists), strict=True)
    ]
    return [[offer for offer in offers if offer.contest is contest] for contest in contests]


def scene_costs(
    champions: Sequence[Assessment],
    deficits: np.ndarray,
    lengths: np.ndarray,
    max_taste_cost: float,
) -> np.ndarray:
    """What each scene loses beside the others, where `deficits[i, j]` is j's lead over i.

    A prettier scene is no better a summary, so taste counts only so far. Being spoiled, blank or
    a title costs more than any repeat. `lengths` are in windows.
    """
    flaws = np.array(
        [obscurity(one) + 0.6 * max(one.lettering, one.dissolve) ** 2 for one in champions]
    )
    gaps = flaws[:, None] - flaws - np.interp(lengths, *_FORGIVEN_GAPS)[:, None]
    is_spoiled = np.clip(gaps / _SPOILING_GAP, 0, 1)
    taste = max_taste_cost * np.tanh(deficits / 6)
    return np.asarray((taste + is_spoiled * _SPOILED_COST).max(axis=1))


def _heats(contest: Contest, members: list[Candidate]) -> list[list[Candidate]]:
    parts = itertools.groupby(members, lambda one: contest.part_at(one.time_s))
    return [contest.from_the_middle(heat) for _, heat in parts]


def _scenes(contest: Contest) -> list[tuple[list[Candidate], float]]:
    """Each scene's candidates in time order, and its share. Each stands for the time nearest it."""
    window, candidates = contest.window, contest.in_time_order()
    halfway_s = [(a.time_s + b.time_s) / 2 for a, b in itertools.pairwise(candidates)]
    lengths_s = np.diff(np.array([window.start_s, *halfway_s, window.end_s], float))
    looks = [candidate.look for candidate in candidates]
    likeness = same_scene(looks)
    # A frame in a dissolve is of neither scene, and would link the two.
    clear = [row for row, one in enumerate(candidates) if one.suspicion < _MAX_SUSPICION]
    scenes: list[list[int]] = []
    for row in clear or range(len(candidates)):
        ties = [np.mean(sorted(likeness[row, scene])[-3:]) for scene in scenes]
        # Blur, light and movement change a shot's look, but seldom wholly from one to the next.
        if carried := [s for s in scenes if s[-1] == row - 1 and likeness[row, row - 1] > 0]:
            carried[0].append(row)
        elif max(ties, default=0) >= 0.5:
            scenes[int(np.argmax(ties))].append(row)
        else:
            scenes.append([row])
    return [
        (
            [candidates[row] for row in scene],
            float(lengths_s[scene].sum() / lengths_s.sum()),
        )
        for scene in scenes
    ]
