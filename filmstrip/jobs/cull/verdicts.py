"""Rank a series, and give each photo its verdict and its stars."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from filmstrip.jobs.cull.survey import Survey
from filmstrip.jobs.rank import rank_examined
from filmstrip.photos.album import Shot
from filmstrip.results.culling import CulledPhoto, CulledSeries
from triage_model.measure.scene import are_duplicates
from triage_model.runtime.judge import Assessment, Judge

_POOR_SCORE = 0.3
_POOR_DAMAGE = 0.45
_FOUR_STAR_SCORE = 0.6
_FIVE_STAR_SCORE = 0.75


def judge_series(
    name: str,
    members: Sequence[tuple[Shot, Survey]],
    judge: Judge,
    keep_count: int,
    chosen: Mapping[Path, bool],
) -> CulledSeries:
    """`chosen` says, for the photos that a person reviewed, whether they kept it."""
    paths = [shot.files[survey.file_number] for shot, survey in members]
    ranking, order = rank_examined([survey.examination for _, survey in members], paths, judge)
    is_chosen = any(path in chosen for path in paths)
    photos = []
    for ranked, row in zip(ranking.photos, order, strict=True):
        shot, survey = members[row]
        is_keeper = chosen.get(ranked.path, False) if is_chosen else ranked.rank <= keep_count
        # A person's own keeper is never called poor.
        is_poor = _is_poor(survey.examination.assessment) and not (is_chosen and is_keeper)
        better = order[: ranked.rank - 1]
        originals = (paths[b] for b in better if are_duplicates(members[b][1].scene, survey.scene))
        photos.append(
            CulledPhoto(
                **vars(ranked),
                is_keeper=is_keeper,
                is_poor=is_poor,
                stars=stars(ranked.score, is_keeper=is_keeper, is_poor=is_poor),
                twins=tuple(path for path in shot.files if path != ranked.path),
                duplicate_of=next(originals, None),
            )
        )
    return CulledSeries(name, tuple(photos), photos[0].is_poor, is_chosen)


def stars(score: float, *, is_keeper: bool, is_poor: bool) -> int:
    if is_poor or not is_keeper:
        return 1 + (is_keeper or not is_poor)
    return 3 + (score >= _FOUR_STAR_SCORE) + (score >= _FIVE_STAR_SCORE)


def _is_poor(assessment: Assessment) -> bool:
    return assessment.score < _POOR_SCORE or assessment.damage > _POOR_DAMAGE
