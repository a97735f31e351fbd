"""The rank job: order the photos of one series."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from filmstrip.disk.files import StrPath
from filmstrip.options.limits import check_series_size
from filmstrip.photos.examine import examine_photo
from filmstrip.photos.parallel import map_photos
from filmstrip.results.photos import RankedPhoto, Ranking
from filmstrip.sources.given import PhotoInput, photo_sources
from filmstrip.sources.source import Source
from triage_model.ranking.bradley_terry import win_probabilities
from triage_model.ranking.evidence import Evidence
from triage_model.ranking.policy import Standings, rank_pictures
from triage_model.ranking.reasons import reasons_for_loser, reasons_for_winner
from triage_model.runtime.judge import Device, Judge, load_judge


def rank_series(
    photos: Iterable[PhotoInput], *, model: StrPath | None = None, device: Device = "auto"
) -> Ranking:
    """Rank photos of one scene, best first. Their order in `photos` makes no difference.

    Args:
        photos: JPEG, HEIC, AVIF, WebP, PNG, TIFF or camera RAW, each as a path, a URL, bytes or a
            binary file. Or Pillow images, or arrays.
        model: A model folder to use in place of the shipped model.
        device: Where the model runs.

    Raises:
        FilmstripError: With a one-line message that names the cause.
    """
    sources = photo_sources(photos)
    check_series_size(len(sources))
    return rank_sources(sources, load_judge(model, device))[0]


def rank_sources(sources: Sequence[Source], judge: Judge) -> tuple[Ranking, list[int]]:
    def examine(source: Source) -> Evidence:
        with source:  # Frees what was fetched.
            return examine_photo(source, judge)

    return rank_examined(map_photos(examine, sources), [one.identity for one in sources], judge)


def rank_examined(
    evidence: Sequence[Evidence], names: Sequence[Path | str], judge: Judge
) -> tuple[Ranking, list[int]]:
    """The ranking, and where each of its photos stands in `evidence`."""
    return describe_standings(rank_pictures(judge, evidence), names)


def describe_standings(
    standings: Standings, names: Sequence[Path | str]
) -> tuple[Ranking, list[int]]:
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
