"""Settle windows: a knockout among all candidates, then a final in which faces count."""

from collections.abc import Sequence

import numpy as np

from filmstrip.jobs.summarize.contest import Candidate, Contest
from filmstrip.jobs.summarize.winner import Rival, Winner
from filmstrip.video.footage import Footage
from triage_model.measure.faces.compare import (
    MAX_PENALTY,
    FaceVerdict,
    examine_faces,
    is_beyond_doubt,
    judge_faces,
    standings,
)
from triage_model.measure.faces.measure import Face
from triage_model.measure.signals import difference_levels, measure
from triage_model.pictures import Floats
from triage_model.ranking.bradley_terry import series_strengths
from triage_model.ranking.reasons import reasons_for_winner
from triage_model.ranking.tournament import knockout
from triage_model.runtime.judge import Judge

# Log-odds. Frames nearer than this are equally good: 60 people in 100 would prefer the first.
_CLEAR_LEAD = 0.4
_RIVALS_MEASURED = 4
_RUNNER_UP_COUNT = 3
_LOOK_ALIKE_LEVELS = 25
_NOISE_LEVELS = 3


def play_knockout(judge: Judge, contests: Sequence[Contest]) -> list[Candidate]:
    """The champion of each contest."""
    seedings = [contest.from_the_middle() for contest in contests]
    rows = knockout(judge, [_embeddings(seeding) for seeding in seedings])
    return [seeding[row] for seeding, row in zip(seedings, rows, strict=True)]


class Final:
    """The knockout's champion against the highest scorer of each part of the window."""

    def __init__(
        self, judge: Judge, footage: Footage, contest: Contest, champion: Candidate
    ) -> None:
        self._footage, self.contest = footage, contest
        finalists = contest.from_the_middle({champion, *contest.held.values()})
        strengths = series_strengths(judge, _embeddings(finalists))
        # A champion that is no longer held must lead clearly to be worth decoding again.
        self._strengths: dict[Candidate, float] = {
            finalist: strength - _CLEAR_LEAD * (finalist.frame is None)
            for finalist, strength in zip(finalists, strengths.tolist(), strict=True)
        }
        self._faces: dict[Candidate, list[Face]] = {}
        self._verdicts: dict[Candidate, FaceVerdict] = {}
        self._leader = self._best_of(finalists)

    def choose(self, previous: Candidate | None) -> Candidate:
        """The leader, unless it repeats the previous pick and an equal, different frame exists."""
        leader = self._leader
        assert leader is not None, "held candidates always have their frames"
        if previous is None:
            return leader
        repeat_levels = difference_levels(leader.preview, previous.preview)
        if repeat_levels > _LOOK_ALIKE_LEVELS:
            return leader
        bar = self._standing(leader) - _CLEAR_LEAD
        min_levels = 1.5 * repeat_levels + _NOISE_LEVELS
        other = self._best_of(
            [
                finalist
                for finalist in self._strengths
                if self._standing(finalist) >= bar
                and difference_levels(finalist.preview, previous.preview) > min_levels
            ]
        )
        return other if other and self._standing(other) >= bar else leader

    def explain(self, chosen: Candidate) -> Winner:
        candidates = self.contest.candidates
        rivals = [candidates[pts] for pts in sorted(candidates) if pts != chosen.pts]
        sample = rivals[:: max(len(rivals) // _RIVALS_MEASURED, 1)]
        reasons = reasons_for_winner(
            measure(chosen.preview),
            [measure(rival.preview) for rival in sample],
            self._verdicts.get(chosen, FaceVerdict()),
            list(self._verdicts.values()),
        )
        assert chosen.frame is not None
        return Winner(
            self.contest.window,
            chosen.time_s,
            chosen.frame,
            chosen.score,
            len(self.contest.examined_pts),
            reasons,
            tuple(face.box for face in self._faces[chosen]),
            tuple(Rival(r.time_s, r.score, r.preview) for r in self._runners_up(chosen)),
        )

    def _runners_up(self, chosen: Candidate) -> list[Candidate]:
        """The other finalists, best first."""
        others = [finalist for finalist in self._strengths if finalist is not chosen]
        return sorted(others, key=self._standing, reverse=True)[:_RUNNER_UP_COUNT]

    def _standing(self, finalist: Candidate) -> float:
        finalists, strengths = zip(*self._strengths.items(), strict=True)
        verdicts = [self._verdicts.get(one, FaceVerdict()) for one in finalists]
        return float(standings(np.array(strengths), verdicts)[finalists.index(finalist)])

    def _best_of(self, finalists: Sequence[Candidate]) -> Candidate | None:
        """Faces can only cost a frame its place, so examine from the top until one holds."""
        while remaining := [finalist for finalist in finalists if finalist in self._strengths]:
            best = max(remaining, key=self._standing)
            if best in self._faces:
                return best
            faces = self._examine(best, [])
            if not is_beyond_doubt(faces):
                bar = self._strengths[best] - 2 * MAX_PENALTY
                for rival in list(self._strengths):
                    if (
                        rival not in self._faces
                        and rival.frame is not None
                        and self._strengths[rival] > bar
                    ):
                        self._examine(rival, faces)
            self._verdicts = dict(
                zip(self._faces, judge_faces(list(self._faces.values())), strict=True)
            )
        return None

    def _examine(self, finalist: Candidate, expected: Sequence[Face]) -> list[Face]:
        if finalist.frame is None:
            decoded = list(self._footage.frames([finalist.pts]))
            finalist.frame = next((one.frame for one in decoded if one.pts == finalist.pts), None)
        if finalist.frame is None:
            del self._strengths[finalist]
            return []
        self._faces[finalist] = examine_faces(
            self._footage.display.for_faces(finalist.frame), expected
        )
        return self._faces[finalist]


def _embeddings(candidates: Sequence[Candidate]) -> Floats:
    return np.stack([candidate.assessment.result().embedding for candidate in candidates])
