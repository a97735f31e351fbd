"""Rank the photos of each series, and suggest keepers."""

import dataclasses
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from filmstrip.choices import Decision
from filmstrip.jobs.cull.best import Entrant, choose_varied
from filmstrip.jobs.cull.survey import Surveyed
from filmstrip.jobs.rank import describe_standings
from filmstrip.results.culling import ShownFace
from filmstrip.results.photos import RankedPhoto
from triage_model.ranking.policy import Standings, own_merit, rank_pictures
from triage_model.ranking.reasons import face_verdict, faults_of
from triage_model.runtime.judge import Judge

_POOR_SCORE = 0.3
_POOR_DAMAGE = 0.45
_SCORE_PER_LOG_ODDS = 0.05


@dataclass(frozen=True, eq=False)
class Standing:
    """What the model makes of a photo within its series."""

    photo: Surveyed
    ranked: RankedPhoto
    is_poor: bool
    faults: tuple[str, ...]
    faces: tuple[ShownFace, ...]
    original: Surveyed | None = None

    @property
    def merit(self) -> float:
        """Among photos of any scene, in points of score."""
        assessment = self.photo.survey.evidence.assessment
        face_fault_share = sum(bool(face.fault) for face in self.faces) / max(len(self.faces), 1)
        return assessment.score + _SCORE_PER_LOG_ODDS * (
            own_merit(assessment) - 2 * face_fault_share
        )

    @property
    def is_sound(self) -> bool:
        return not (self.is_poor or self.faults)


def rank_members(
    members: Sequence[Surveyed], copies: Mapping[Surveyed, Sequence[Surveyed]], judge: Judge
) -> list[Standing]:
    """Best first. Copies do not compete: each follows its original."""
    field = rank_pictures(judge, [photo.survey.evidence for photo in members])
    ranking, order = describe_standings(field, [photo.path for photo in members])
    standings = []
    for ranked, row in zip(ranking.photos, order, strict=True):
        photo = members[row]
        assessment = photo.survey.evidence.assessment
        standing = Standing(
            photo,
            ranked,
            assessment.score < _POOR_SCORE or assessment.damage > _POOR_DAMAGE,
            faults_of(field, row, order[0]),
            _shown_faces(field, row),
        )
        standings += [standing, *(_as_copy(copy, standing) for copy in copies.get(photo, ()))]
    return [
        dataclasses.replace(one, ranked=dataclasses.replace(one.ranked, rank=rank))
        for rank, one in enumerate(standings, 1)
    ]


def suggest_in_each(series: Sequence[Sequence[Standing]], keep_count: int) -> set[Standing]:
    return {one for members in series for one in _originals(members)[:keep_count]}


def suggest_overall(
    series: Sequence[Sequence[Standing]], count: int, decisions: Mapping[Path, Decision]
) -> set[Standing]:
    """`count` photos in all, with those that a person kept and none that they dropped.

    Every series gives its best sound photo before any gives a second.
    """
    is_kept = {
        one: decision.outcome == "kept"
        for members in series
        for one in members
        if (decision := decisions.get(one.photo.path))
    }
    entrants: dict[Standing, Entrant] = {}
    for number, members in enumerate(series):
        rivals = [one for one in members if is_kept.get(one, one.original is None)]
        for turn, one in enumerate(sorted(rivals, key=lambda one: one not in is_kept)):
            content = one.photo.survey.scene.content
            tier = not one.is_sound, turn
            entrants[one] = Entrant(one.merit, tier, content, number / len(series))
    kept = [one for one in entrants if one in is_kept]
    rest = [one for one in entrants if one not in is_kept]
    rows = choose_varied(
        [entrants[one] for one in rest], [entrants[one] for one in kept], count - len(kept)
    )
    return {*kept, *(rest[row] for row in rows)}


def _shown_faces(standings: Standings, row: int) -> tuple[ShownFace, ...]:
    """In the order of the photo's close-ups. The line-up has a place for each."""
    shown = {
        person.faces[row]: ShownFace(number, person.faces[row].place, face_verdict(person, row))
        for number, person in enumerate(standings.field.people)
        if row in person.faces
    }
    return tuple(shown[face] for face in standings.field.pictures[row].faces)


def _originals(members: Sequence[Standing]) -> list[Standing]:
    return [one for one in members if one.original is None]


def _as_copy(copy: Surveyed, original: Standing) -> Standing:
    is_smaller = copy.survey.encoding.pixel_count < original.photo.survey.encoding.pixel_count
    reasons = ("smaller copy" if is_smaller else "copy",)
    ranked = RankedPhoto(copy.path, 0, copy.survey.evidence.assessment.score, 0.0, reasons)
    return Standing(copy, ranked, original.is_poor, (), (), original.photo)
