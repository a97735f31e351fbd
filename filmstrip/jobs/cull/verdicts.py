"""Give each photo of a series its verdict and its stars. A person's choice comes first."""

import math
from collections.abc import Mapping, Sequence, Set
from pathlib import Path

from filmstrip.jobs.cull.members import Member
from filmstrip.jobs.cull.suggestions import Quota, suggest
from filmstrip.photos.choices import Decision, Outcome
from filmstrip.results.culling import CulledPhoto, CulledSeries, Verdict
from triage_model.ranking.policy import CLEAR_LEAD

_FOUR_STAR_SCORE = 0.6
_FIVE_STAR_SCORE = 0.75
# Of a suggested photo's chance of being the best.
_CLOSE_CALL_SHARE = math.exp(-CLEAR_LEAD)


def judge_album(
    series: Sequence[Sequence[Member]], quota: Quota, decisions: Mapping[Path, Decision]
) -> tuple[CulledSeries, ...]:
    suggested = suggest(series, quota, decisions)
    return tuple(
        _judge_series(f"Series {number:04}", members, suggested, decisions)
        for number, members in enumerate(series, 1)
    )


def _judge_series(
    name: str,
    members: Sequence[Member],
    suggested: Set[Member],
    decisions: Mapping[Path, Decision],
) -> CulledSeries:
    outcomes = {one: found.outcome for one in members if (found := decisions.get(one.photo.path))}
    keepers = _keepers(members, suggested, outcomes)
    photos = []
    for one in members:
        verdict = _verdict(one, keepers, outcomes.get(one))
        # A person's own keeper is never called poor.
        is_poor = one.is_poor and outcomes.get(one) != "kept"
        photos.append(
            CulledPhoto(
                **vars(one.ranked),
                is_keeper=one in keepers,
                is_poor=is_poor,
                stars=stars(one.ranked.score, verdict, is_poor=is_poor),
                twins=tuple(path for path in one.photo.shot.files if path != one.photo.path),
                duplicate_of=one.original.path if one.original else None,
                verdict=verdict,
                faults=one.faults,
                is_suggested=one in suggested,
                is_new=bool(outcomes) and one not in outcomes,
                faces=one.faces,
                small_face_count=one.photo.survey.small_face_count,
            )
        )
    is_close_call = _is_close_call(members, suggested)
    return CulledSeries(name, tuple(photos), photos[0].is_poor, bool(outcomes), is_close_call)


def stars(score: float, verdict: Verdict, *, is_poor: bool) -> int:
    if verdict != "keeper":
        return 2 if verdict in ("repeat", "passed_over") else 1
    return 2 if is_poor else 3 + (score >= _FOUR_STAR_SCORE) + (score >= _FIVE_STAR_SCORE)


def _keepers(
    members: Sequence[Member], suggested: Set[Member], outcomes: Mapping[Member, Outcome]
) -> set[Member]:
    """A photo that the person did not see is kept if it would be."""
    unseen = [one for one in members if one not in outcomes]
    keepers = {one for one, outcome in outcomes.items() if outcome == "kept"}
    keepers.update(one for one in unseen if one in suggested)
    if not keepers and "outdone" in outcomes.values():
        # Their keeper is gone, so this may be it, retouched.
        keepers.update([one for one in unseen if one.original is None][:1])
    return keepers


def _verdict(photo: Member, keepers: Set[Member], outcome: Outcome | None) -> Verdict:
    if photo in keepers:
        return "keeper"
    if outcome == "rejected":
        return "rejected"
    if photo.original:
        return "copy"
    if not photo.is_sound:
        return "faulty"
    return "repeat" if keepers or outcome else "passed_over"


def _is_close_call(members: Sequence[Member], suggested: Set[Member]) -> bool:
    chances = [one.ranked.win_probability for one in members if one in suggested]
    return bool(chances) and any(
        one.is_sound and one.ranked.win_probability >= _CLOSE_CALL_SHARE * min(chances)
        for one in members
        if one not in suggested and one.original is None
    )
