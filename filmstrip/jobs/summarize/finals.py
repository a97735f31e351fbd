"""Settle one scene of one window: its finalists go through the whole ranking, faces included."""

import functools
import math
from collections.abc import Callable
from dataclasses import replace

import av
import numpy as np
from PIL import Image

from filmstrip.jobs.summarize.contest import Candidate
from filmstrip.jobs.summarize.following import follow_faces
from filmstrip.jobs.summarize.offers import Offer
from filmstrip.jobs.summarize.winner import Rival, Winner
from filmstrip.video.footage import Footage
from triage_model.measure.signals import difference_levels, measure
from triage_model.pictures import Pixels
from triage_model.ranking.evidence import Evidence
from triage_model.ranking.policy import CLEAR_LEAD, rank_pictures
from triage_model.ranking.reasons import reasons_for_winner
from triage_model.runtime.judge import Judge

_RIVALS_EXPLAINED = 4
_RUNNER_UP_COUNT = 3
_LOOK_ALIKE_LEVELS = 25
_NOISE_LEVELS = 3
# In frames of 1080p. A finalist that takes more to decode again must lead clearly.
_CHEAP_DECODING = 12


class Final:
    def __init__(self, judge: Judge, footage: Footage, offer: Offer) -> None:
        self._judge, self._footage, self._offer = judge, footage, offer
        held = [member for member in offer.members if member.is_held]
        self._faces = follow_faces(judge, footage.display, offer)
        spare = held if any(map(self._is_dear, offer.finalists)) else []
        self.field = offer.contest.from_the_middle(self._faces or [*offer.finalists, *spare])
        evidence = [self.evidence(finalist) for finalist in self.field]
        values = rank_pictures(judge, evidence).values.tolist()
        self._values = {
            finalist: value - CLEAR_LEAD * self._is_dear(finalist)
            for finalist, value in zip(self.field, values, strict=True)
        }

    def evidence(self, candidate: Candidate) -> Evidence:
        faces = tuple(self._faces.get(candidate, ()))
        return Evidence(candidate.seen, faces=faces, layout=candidate.look.layout)

    def choose(self, previous: Candidate | None = None) -> Candidate:
        """The leader, unless it repeats the previous pick and an equal, different frame exists."""
        leader, *others = self._best_first()
        if previous is None:
            return leader
        repeat_levels = difference_levels(leader.preview, previous.preview)
        if repeat_levels > _LOOK_ALIKE_LEVELS:
            return leader
        fresh = (
            other
            for other in others
            if self._values[other] >= self._values[leader] - CLEAR_LEAD
            and difference_levels(other.preview, previous.preview)
            > 1.5 * repeat_levels + _NOISE_LEVELS
        )
        return next(fresh, leader)

    def winner(self, chosen: Candidate) -> Winner:
        """If damage keeps it from being decoded again, the best frame that is at hand stands in."""
        in_turn = (chosen, *self._best_first(), *self._offer.contest.held.values())
        frames = (one.frame or decode_again(self._footage, one.pts) for one in in_turn)
        return next(
            self.describe(one)(frame) for one, frame in zip(in_turn, frames, strict=True) if frame
        )

    def describe(self, chosen: Candidate) -> Callable[[av.VideoFrame], Winner]:
        """All of a winner but its frame, which need not be kept in memory meanwhile."""
        contest = self._offer.contest
        rivals = [other for other in self._best_first() if other is not chosen]
        return functools.partial(
            Winner,
            contest.window,
            chosen.time_s,
            score=chosen.score,
            candidate_count=len(contest.examined_pts),
            reasons=self._reasons(chosen),
            runners_up=tuple(
                Rival(one.time_s, one.score, _halved(one.preview))
                for one in rivals[:_RUNNER_UP_COUNT]
            ),
        )

    def _best_first(self) -> list[Candidate]:
        return sorted(self.field, key=lambda finalist: -self._values[finalist])

    def _reasons(self, chosen: Candidate) -> tuple[str, ...]:
        """Against rivals from all over the window, since its scene may have been the sound one."""
        followed = [one for one in self._faces if one is not chosen]
        rivals = followed or [c for c in self._offer.contest.in_time_order() if c is not chosen]
        field = [chosen, *rivals[:: max(math.ceil(len(rivals) / _RIVALS_EXPLAINED), 1)]]
        evidence = [replace(self.evidence(one), signals=measure(one.preview)) for one in field]
        if rivals and not followed:  # Nobody has looked for the rivals' faces.
            evidence[0] = replace(evidence[0], faces=())
        return reasons_for_winner(rank_pictures(self._judge, evidence), 0)

    def _is_dear(self, candidate: Candidate) -> bool:
        if candidate.is_held:
            return False
        index = self._footage.index
        first, last = index.pts.searchsorted([index.keyframe_pts_for(candidate.pts), candidate.pts])
        return int(last - first) * self._footage.area > _CHEAP_DECODING


def decode_again(footage: Footage, pts: int) -> av.VideoFrame | None:
    return next((one.frame for one in list(footage.frames([pts])) if one.pts == pts), None)


def _halved(picture: Pixels) -> Pixels:
    return np.asarray(Image.fromarray(picture).reduce(2))
