"""The best distinct moments of a whole video, wherever they lie. A poster is the first of them."""

import itertools
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction

import av
import numpy as np

from filmstrip.jobs.summarize.finals import Final, decode_again
from filmstrip.jobs.summarize.offers import Offer, scene_costs
from filmstrip.jobs.summarize.winner import Winner
from filmstrip.video.footage import Footage
from filmstrip.video.windows import Window
from triage_model.measure.likeness import Look, same_scene
from triage_model.ranking.evidence import Evidence
from triage_model.ranking.policy import rank_pictures
from triage_model.runtime.judge import Judge

_MIN_WINDOW_COUNT, _WINDOWS_PER_MOMENT = 8, 2
# In frames of 1080p. Later moments let go of their frames, and are decoded again if chosen.
_MAX_HELD_AREA = 24
# In log-odds: the most that taste decides, the worth of each factor of e in screen time, the cost
# of showing a scene again, and that of showing nearly the same time again.
_MAX_TASTE_COST, _SCREEN_TIME_WEIGHT, _REPEAT_COST, _NEARNESS_COST = 4.0, 0.8, 12.0, 3.0


@dataclass(frozen=True)
class _Moment:
    pts: int
    time_s: Fraction
    length_s: float
    look: Look
    evidence: Evidence
    frame: av.VideoFrame | None
    to_winner: Callable[[av.VideoFrame], Winner]


class Highlights:
    """Each scene of each window enters its best frame. They are chosen once all are in."""

    def __init__(self, judge: Judge, count: int) -> None:
        self._judge, self._count = judge, count
        self.window_count = max(_MIN_WINDOW_COUNT, _WINDOWS_PER_MOMENT * count)
        self._moments: list[_Moment] = []
        self._windows: list[Window] = []
        self._examined_s: list[Fraction] = []

    def enter(self, footage: Footage, offer: Offer, final: Final) -> None:
        chosen, window = final.choose(), offer.contest.window
        if window not in self._windows[-1:]:
            self._windows.append(window)
            self._examined_s += map(footage.facts.time_s, offer.contest.examined_pts)
        has_room = len(self._moments) * footage.area < _MAX_HELD_AREA
        self._moments.append(
            _Moment(
                chosen.pts,
                chosen.time_s,
                offer.share * float(window.end_s - window.start_s),
                chosen.look,
                final.evidence(chosen),
                chosen.frame if has_room else None,
                final.describe(chosen),
            )
        )

    def chosen_count(self) -> int:
        return min(self._count, len(self._moments))

    def winners(self, footage: Footage) -> Iterator[Winner]:
        """In time order. Each one's window is the stretch of the video that is nearest to it."""
        ranked = sorted(enumerate(self._best_first(), 1), key=lambda entry: entry[1].time_s)
        halfway_s = [(a.time_s + b.time_s) / 2 for (_, a), (_, b) in itertools.pairwise(ranked)]
        edges_s = [self._windows[0].start_s, *halfway_s, self._windows[-1].end_s]
        counts, _ = np.histogram(np.array(self._examined_s, float), np.array(edges_s, float))
        for (rank, moment), bounds_s, count in zip(
            ranked, itertools.pairwise(edges_s), counts.tolist(), strict=True
        ):
            if frame := moment.frame or decode_again(footage, moment.pts):
                winner = moment.to_winner(frame)
                window = Window(*bounds_s, winner.window.frames)
                yield replace(winner, window=window, candidate_count=count, rank=rank)

    def _best_first(self) -> Sequence[_Moment]:
        moments = self._moments
        evidence, looks = [one.evidence for one in moments], [one.look for one in moments]
        values = rank_pictures(self._judge, evidence, is_one_scene=False).values
        likeness = same_scene(looks)
        # What the video is mostly about beats its prettiest stray frame.
        screen_times_s = likeness @ [one.length_s for one in moments]
        assessments = [one.assessment for one in evidence]
        worths = _SCREEN_TIME_WEIGHT * np.log(screen_times_s + 1e-3)
        lengths = screen_times_s * len(self._windows) / sum(one.length_s for one in moments)
        worths -= scene_costs(assessments, values - values[:, None], lengths, _MAX_TASTE_COST)
        times_s = np.array([one.time_s for one in moments], float)
        apart_s = (np.ptp(times_s) + 1e-3) / self._count
        nearness = np.exp(-np.abs(times_s - times_s[:, None]) / apart_s)
        repeat_costs = likeness * (_REPEAT_COST + _NEARNESS_COST * nearness)
        chosen: list[int] = []
        for _ in range(self.chosen_count()):
            worths[chosen] = -np.inf
            chosen.append(int(np.argmax(worths - repeat_costs[chosen].max(axis=0, initial=0))))
        return [moments[row] for row in chosen]
