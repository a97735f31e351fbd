"""The rank job: order the photos of one series."""

from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np

from filmstrip.files import StrPath, photo_paths
from filmstrip.limits import check_series_size
from filmstrip.photos.examine import Examination, examine_photo
from filmstrip.photos.parallel import map_photos
from filmstrip.results.photos import RankedPhoto, Ranking
from triage_model.measure.faces.compare import FaceVerdict, judge_faces, standings
from triage_model.measure.focus import VISIBLE_PENALTY, focus_penalties
from triage_model.ranking.bradley_terry import series_strengths, win_probabilities
from triage_model.ranking.reasons import reasons_for_loser, reasons_for_winner
from triage_model.runtime.judge import Device, Judge, load_judge


def rank_series(
    photos: Iterable[StrPath], *, model: StrPath | None = None, device: Device = "auto"
) -> Ranking:
    """Rank photos of one scene, best first. Their order in `photos` makes no difference.

    Args:
        photos: JPEG, HEIC, AVIF, WebP, PNG, TIFF or camera RAW files.
        model: A model folder to use in place of the shipped model.
        device: Where the model runs.

    Raises:
        FilmstripError: With a one-line message that names the cause.
    """
    paths = photo_paths(photos)
    check_series_size(len(paths))
    judge = load_judge(model, device)
    return rank_examined(examine_photos(paths, paths, judge), paths, judge)[0]


def examine_photos(paths: Sequence[Path], names: Sequence[Path], judge: Judge) -> list[Examination]:
    """Messages call the photos by their `names`."""
    return map_photos(lambda path, name: examine_photo(path, judge, str(name)), paths, names)


def photo_strengths(
    examinations: Sequence[Examination], judge: Judge
) -> tuple[np.ndarray, list[FaceVerdict], np.ndarray]:
    """Bradley-Terry strengths from the model, less what faces and fine focus cost each photo.

    With them come the verdicts on the faces, and the cost of fine focus.
    """
    verdicts = judge_faces([examination.faces for examination in examinations])
    strengths = series_strengths(judge, np.stack([e.assessment.embedding for e in examinations]))
    softness = np.array(focus_penalties([examination.focus for examination in examinations]))
    return standings(strengths, verdicts) - softness, verdicts, softness


def rank_examined(
    examinations: Sequence[Examination], names: Sequence[Path], judge: Judge
) -> tuple[Ranking, list[int]]:
    """The ranking, and where each of its photos stands in `examinations`."""
    strengths, verdicts, softness = photo_strengths(examinations, judge)
    order = sorted(range(len(names)), key=lambda row: (-strengths[row], names[row]))
    best, *others = (examinations[row].signals for row in order)
    is_softer = (softness[order] - softness[order[0]] > VISIBLE_PENALTY).tolist()
    has_finer_focus = 0 < len(others) <= 2 * sum(is_softer)
    reasons = [reasons_for_winner(best, others, verdicts[order[0]], verdicts, has_finer_focus)]
    reasons += [
        reasons_for_loser(signals, best, verdicts[row], is_soft)
        for row, signals, is_soft in zip(order[1:], others, is_softer[1:], strict=True)
    ]
    probabilities = win_probabilities(strengths[order]).tolist()
    return Ranking(
        tuple(
            RankedPhoto(
                names[row],
                place + 1,
                examinations[row].assessment.score,
                probabilities[place],
                reasons[place],
            )
            for place, row in enumerate(order)
        )
    ), order
