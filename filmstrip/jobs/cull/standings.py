"""Rank the photos of each series, and suggest keepers."""

import dataclasses
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from filmstrip.choices import Decision
from filmstrip.jobs.cull.best import Entrant, choose_varied
from filmstrip.jobs.cull.survey import Surveyed
from filmstrip.jobs.rank import rank_examined
from filmstrip.results.culling import ShownFace
from filmstrip.results.photos import RankedPhoto
from triage_model.runtime.judge import Judge

_POOR_SCORE = 0.3
_POOR_DAMAGE = 0.45
_FAULTS = {"blurred", "underexposed", "overexposed", "blank", "eyes closed", "soft face"}


@dataclass(frozen=True, eq=False)
class Standing:
    """What the model makes of a photo within its series."""

    photo: Surveyed
    ranked: RankedPhoto
    is_poor: bool
    faults: tuple[str, ...]
    faces: tuple[ShownFace, ...]
    small_face_count: int
    original: Surveyed | None = None

    @property
    def is_sound(self) -> bool:
        return not (self.is_poor or self.faults)


def rank_members(
    members: Sequence[Surveyed], copies: Mapping[Surveyed, Sequence[Surveyed]], judge: Judge
) -> list[Standing]:
    """Best first. Copies do not compete: each follows its original."""
    examinations = [photo.survey.examination for photo in members]
    ranking, order = rank_examined(examinations, [photo.path for photo in members], judge)
    standings = []
    for ranked, row in zip(ranking.photos, order, strict=True):
        photo, assessment = members[row], examinations[row].assessment
        width, height = photo.survey.size_px
        standing = Standing(
            photo,
            ranked,
            assessment.score < _POOR_SCORE or assessment.damage > _POOR_DAMAGE,
            tuple(reason for reason in ranked.reasons if reason in _FAULTS),
            tuple(
                ShownFace(n, (face.box.centre[0] / width, face.box.centre[1] / height), None)
                for n, face in enumerate(examinations[row].faces)
            ),
            0,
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
            entrants[one] = Entrant(one.ranked.score, tier, content, number / len(series))
    kept = [one for one in entrants if one in is_kept]
    rest = [one for one in entrants if one not in is_kept]
    rows = choose_varied(
        [entrants[one] for one in rest], [entrants[one] for one in kept], count - len(kept)
    )
    return {*kept, *(rest[row] for row in rows)}


def _originals(members: Sequence[Standing]) -> list[Standing]:
    return [one for one in members if one.original is None]


def _as_copy(copy: Surveyed, original: Standing) -> Standing:
    is_smaller = copy.survey.encoding.pixel_count < original.photo.survey.encoding.pixel_count
    reasons = ("smaller copy" if is_smaller else "copy",)
    ranked = RankedPhoto(copy.path, 0, copy.survey.examination.assessment.score, 0.0, reasons)
    return Standing(copy, ranked, original.is_poor, (), (), 0, original.photo)
