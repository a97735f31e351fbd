"""The rank job: order the photos of one series."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from filmstrip.files import StrPath, photo_paths
from filmstrip.limits import check_series_size
from filmstrip.photos.examine import examine_photo
from filmstrip.photos.parallel import map_photos
from filmstrip.results.photos import RankedPhoto, Ranking
from triage_model.ranking.bradley_terry import win_probabilities
from triage_model.ranking.evidence import Evidence
from triage_model.ranking.policy import Standings, rank_pictures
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


def examine_photos(paths: Sequence[Path], names: Sequence[Path], judge: Judge) -> list[Evidence]:
    """Messages call the photos by their `names`."""
    return map_photos(lambda path, name: examine_photo(path, judge, str(name)), paths, names)


def rank_examined(
    evidence: Sequence[Evidence], names: Sequence[Path], judge: Judge
) -> tuple[Ranking, list[int]]:
    """The ranking, and where each of its photos stands in `evidence`."""
    return describe_standings(rank_pictures(judge, evidence), names)


def describe_standings(standings: Standings, names: Sequence[Path]) -> tuple[Ranking, list[int]]:
    values = standings.values
    best, *_ = order = sorted(range(len(names)), key=lambda row: (-values[row], str(names[row])))
    probabilities = win_probabilities(values[order]).tolist()
    return Ranking(
        tuple(
            RankedPhoto(
                names[row],
                place + 1,
                standings.field.pictures[row].assessment.score,
                probabilities[place],
                reasons_for_loser(standings, row, best)
                if place
                else reasons_for_winner(standings, best),
            )
            for place, row in enumerate(order)
        )
    ), order
