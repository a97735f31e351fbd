"""The best distinct moments of a whole video, wherever they lie. A poster is the first of them."""

import itertools
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from fractions import Fraction

import av
import numpy as np

from filmstrip.jobs.summarize.finals import Final, decode_again
from filmstrip.jobs.summarize.offers import Offer, scene_costs
from filmstrip.jobs.summarize.scenes import Stretch, layout_likeness, scene_likeness
from filmstrip.jobs.summarize.winner import Winner
from filmstrip.video.footage import Footage
from filmstrip.video.windows import Window
from triage_model.pictures import Pixels
from triage_model.ranking.evidence import Evidence
from triage_model.ranking.face_measures import OfFaces
from triage_model.ranking.policy import TERMS, rank_pictures
from triage_model.runtime.judge import Judge

# Up to five moments share their windows with the poster, which is then the first of them.
_MIN_WINDOW_COUNT, _WINDOWS_PER_MOMENT = 10, 2
# In frames of 1080p. Later moments let go of their frames, and are decoded again if chosen.
_MAX_HELD_AREA = 24
# Costs and worths are in log-odds: the most that taste decides between scenes, the worth of each
# factor of e in screen time, and the cost of showing a scene again.
_MAX_TASTE_COST, _SCREEN_TIME_WEIGHT, _REPEAT_COST = 4.0, 0.8, 12.0
# A repeat costs more by its gap in time, where an even spacing is 1, and by its like layout, in
# standard deviations.
_NEARNESS_COSTS, _POSE_COSTS = ((0.1, 0.35, 1.2), (8, 1.5, 0)), ((-1, 1), (0, 2))
# The ranking was made for pictures of one scene. Between scenes it takes texture for quality, and
# charges a face for a glance or a word that a picture of nobody is spared.
_SHARES_ACROSS_SCENES, _LOOK_SHARE = {"preference": 0.35, "hidden face": 3.5}, 0.25
_DAMAGE_COSTS = ((0.12, 0.5), (0, 5))
_SUBJECT_WORTH, _SURE_SUBJECT = 1.5, (0.7, 0.95)
_COLOUR_WORTH, _VIVID_LEVELS = 1.5, (10, 60)


@dataclass(frozen=True)
class _Moment:
    pts: int
    time_s: Fraction
    length_s: float
    stretch: Stretch
    colour_levels: float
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
        times_s = [float(one.time_s) for one in offer.members]
        looks = [one.look for one in offer.members]
        has_room = len(self._moments) * footage.area < _MAX_HELD_AREA
        self._moments.append(
            _Moment(
                chosen.pts,
                chosen.time_s,
                offer.share * float(window.end_s - window.start_s),
                Stretch.of(times_s, looks, offer.members.index(chosen)),
                _colour_levels(chosen.preview),
                final.evidence(chosen),
                chosen.frame if has_room else None,
                final.describe(chosen),
            )
        )

    def chosen_count(self) -> int:
        return min(self._count, len(self._moments))

    def winners(self, footage: Footage, pool: Executor) -> Iterator[Winner]:
        """In time order. Each one's window is the stretch of the video that is nearest to it."""
        best = _best_first(self._judge, self._moments, self.chosen_count(), len(self._windows))
        ranked = sorted(enumerate(best, 1), key=lambda entry: entry[1].time_s)
        halfway_s = [(a.time_s + b.time_s) / 2 for (_, a), (_, b) in itertools.pairwise(ranked)]
        edges_s = [self._windows[0].start_s, *halfway_s, self._windows[-1].end_s]
        counts, _ = np.histogram(np.array(self._examined_s, float), np.array(edges_s, float))
        frames = pool.map(
            lambda moment: moment.frame or decode_again(footage, moment.pts),
            (moment for _, moment in ranked),
            buffersize=footage.thread_count,
        )
        for (rank, moment), frame, bounds_s, count in zip(
            ranked, frames, itertools.pairwise(edges_s), counts.tolist(), strict=True
        ):
            if frame:
                winner = moment.to_winner(frame)
                window = Window(*bounds_s, winner.window.frames)
                yield replace(winner, window=window, candidate_count=count, rank=rank)


def _best_first(
    judge: Judge, moments: Sequence[_Moment], count: int, window_count: int
) -> list[_Moment]:
    takes, likeness = scene_likeness([one.stretch for one in moments])
    # What the video is mostly about beats its prettiest stray frame.
    screen_times_s = likeness @ [one.length_s for one in moments]
    lengths = screen_times_s * window_count / sum(one.length_s for one in moments)
    appeals = _appeals(judge, moments)
    assessments = [one.evidence.assessment for one in moments]
    worths = _SCREEN_TIME_WEIGHT * np.log(screen_times_s + 1e-3)
    worths -= scene_costs(assessments, appeals - appeals[:, None], lengths, _MAX_TASTE_COST)
    # A take is worth its best frame, and within it every flaw counts in full.
    for take in np.unique(takes):
        rows = np.flatnonzero(takes == take)
        values = rank_pictures(judge, [moments[row].evidence for row in rows.tolist()]).values
        worths[rows] = np.minimum(
            worths[rows].max() + values - values.max(), worths[rows] + _MAX_TASTE_COST
        )
    repeat_costs = likeness * (_REPEAT_COST + _sameness_costs(moments, likeness, count))
    chosen: list[int] = []
    for _ in range(count):
        worths[chosen] = -np.inf
        chosen.append(int(np.argmax(worths - repeat_costs[chosen].max(axis=0, initial=0))))
    return [moments[row] for row in chosen]


def _appeals(judge: Judge, moments: Sequence[_Moment]) -> np.ndarray:
    """In log-odds, how each draws the eye beside other scenes."""
    terms = rank_pictures(judge, [one.evidence for one in moments], is_one_scene=False).terms
    subjects = (one.evidence.assessment.subject for one in moments)
    certainties = [0 if subject is None else subject.max() for subject in subjects]
    return np.asarray(
        sum(_share_across_scenes(name) * merits for name, merits in terms.items())
        + _SUBJECT_WORTH * np.interp(certainties, _SURE_SUBJECT, (0, 1))
        + _COLOUR_WORTH * np.interp([one.colour_levels for one in moments], _VIVID_LEVELS, (0, 1))
        - np.interp([one.evidence.assessment.damage for one in moments], *_DAMAGE_COSTS)
    )


def _share_across_scenes(term_name: str) -> float:
    measure = TERMS[term_name].measure
    is_look = isinstance(measure, OfFaces) and measure.is_look
    return _LOOK_SHARE if is_look else _SHARES_ACROSS_SCENES.get(term_name, 1)


def _sameness_costs(moments: Sequence[_Moment], likeness: np.ndarray, count: int) -> np.ndarray:
    """Where a scene must be shown again, another time and another pose are better."""
    times_s = np.array([one.time_s for one in moments], float)
    gaps = np.abs(times_s - times_s[:, None]) * count / (np.ptp(times_s) + 1e-3)
    layouts = layout_likeness([one.stretch.best for one in moments])
    # Against the scene's other frames, since a fixed background makes all its layouts alike.
    weights = likeness * (1 - np.eye(len(moments))) + 1e-6
    offsets = layouts - np.average(layouts, 1, weights, keepdims=True)
    poses = offsets / np.sqrt(np.average(offsets**2, 1, weights, keepdims=True) + 1e-4)
    return np.asarray(np.interp(gaps, *_NEARNESS_COSTS) + np.interp(poses, *_POSE_COSTS))


def _colour_levels(picture: Pixels) -> float:
    """The saturation that its most vivid tenth reaches."""
    return float(np.quantile(np.ptp(picture[::8, ::8], axis=2), 0.9))
