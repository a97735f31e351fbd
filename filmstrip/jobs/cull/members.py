"""Cut an album into series, and rank the members of each."""

import dataclasses
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from filmstrip.export.viewer.pictures import THUMBNAIL
from filmstrip.jobs.cull.cache import SurveyCache
from filmstrip.jobs.cull.copies import find_copies
from filmstrip.jobs.cull.grouping import find_series
from filmstrip.jobs.cull.settings import SeriesRules
from filmstrip.jobs.cull.survey import AlbumPhoto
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
class Member:
    """A photo within its series, and what the model makes of it there."""

    photo: AlbumPhoto
    ranked: RankedPhoto
    is_poor: bool
    faults: tuple[str, ...]
    faces: tuple[ShownFace, ...]
    original: AlbumPhoto | None = None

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


def rank_album(
    photos: Sequence[AlbumPhoto], rules: SeriesRules, store: SurveyCache, judge: Judge
) -> list[list[Member]]:
    """The series in the order of shooting."""
    original_of = find_copies(photos, lambda photo: store.part(photo.key, THUMBNAIL))
    copies = defaultdict(list)
    for copy, original in original_of.items():
        copies[original].append(copy)
    originals = [photo for photo in photos if photo not in original_of]
    groups = find_series(
        [photo.path for photo in originals],
        [photo.survey.capture for photo in originals],
        [photo.survey.scene for photo in originals],
        rules.max_size,
        max_gap_s=rules.max_gap_s,
        strictness=rules.strictness,
    )
    return [_rank_series([originals[row] for row in rows], copies, judge) for rows in groups]


def _rank_series(
    photos: Sequence[AlbumPhoto], copies: Mapping[AlbumPhoto, Sequence[AlbumPhoto]], judge: Judge
) -> list[Member]:
    """Best first. Copies do not compete: each follows its original."""
    standings = rank_pictures(judge, [photo.survey.evidence for photo in photos])
    ranking, order = describe_standings(standings, [photo.path for photo in photos])
    members = []
    for ranked, row in zip(ranking.photos, order, strict=True):
        photo = photos[row]
        assessment = photo.survey.evidence.assessment
        member = Member(
            photo,
            ranked,
            assessment.score < _POOR_SCORE or assessment.damage > _POOR_DAMAGE,
            faults_of(standings, row, order[0]),
            _shown_faces(standings, row),
        )
        members += [member, *(_as_copy(copy, member) for copy in copies.get(photo, ()))]
    return [
        dataclasses.replace(one, ranked=dataclasses.replace(one.ranked, rank=rank))
        for rank, one in enumerate(members, 1)
    ]


def _shown_faces(standings: Standings, row: int) -> tuple[ShownFace, ...]:
    """In the order of the photo's close-ups. The line-up has a place for each."""
    shown = {
        person.faces[row]: ShownFace(number, person.faces[row].place, face_verdict(person, row))
        for number, person in enumerate(standings.field.people)
        if row in person.faces
    }
    return tuple(shown[face] for face in standings.field.pictures[row].faces)


def _as_copy(copy: AlbumPhoto, original: Member) -> Member:
    is_smaller = copy.survey.encoding.pixel_count < original.photo.survey.encoding.pixel_count
    reasons = ("smaller copy" if is_smaller else "copy",)
    ranked = RankedPhoto(copy.path, 0, copy.survey.evidence.assessment.score, 0.0, reasons)
    return Member(copy, ranked, original.is_poor, (), (), original.photo)
