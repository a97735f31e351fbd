"""The cull job."""

import dataclasses
import itertools
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path

from filmstrip.choices import Decision, read_choices
from filmstrip.export.json_report import result_json
from filmstrip.export.keepers_record import KeepersRecord
from filmstrip.export.spreadsheet import culling_csv
from filmstrip.export.viewer.page import Artwork, write_viewer
from filmstrip.export.viewer.pictures import THUMBNAIL
from filmstrip.files import StrPath, check_folder, output_paths, real_path
from filmstrip.jobs.cull.best import best_count
from filmstrip.jobs.cull.cache import SurveyCache, cache_folder
from filmstrip.jobs.cull.copies import find_copies
from filmstrip.jobs.cull.decisions import decisions_in_file, remembered_decisions
from filmstrip.jobs.cull.grouping import find_series
from filmstrip.jobs.cull.hand_off import hand_off
from filmstrip.jobs.cull.settings import DEFAULT_MAX_GAP_S, SeriesRules, Strictness
from filmstrip.jobs.cull.standings import Standing, rank_members, suggest_in_each, suggest_overall
from filmstrip.jobs.cull.survey import Surveyed
from filmstrip.jobs.cull.surveying import survey_album
from filmstrip.jobs.cull.verdicts import judge_series
from filmstrip.options import DEFAULT_MAX_SERIES_SIZE, check_count
from filmstrip.outputs import Outputs, check_can_fill, check_extension
from filmstrip.photos.album import find_shots
from filmstrip.results.culling import CulledSeries, Culling
from filmstrip.results.library import Failure
from triage_model.errors import InputError, OptionError
from triage_model.runtime.judge import Device, Judge, load_judge

_EXTENSIONS = (".html", ".json", ".csv")


def cull(
    album: StrPath,
    *,
    keep: int = 1,
    best: int | str | None = None,
    max_gap_s: float = DEFAULT_MAX_GAP_S,
    strictness: Strictness = "normal",
    max_series_size: int = DEFAULT_MAX_SERIES_SIZE,
    choices: StrPath | None = None,
    output: StrPath | Iterable[StrPath] = (),
    copy_keepers: StrPath | None = None,
    xmp: bool = False,
    force: bool = False,
    cache: bool = True,
    model: StrPath | None = None,
    device: Device = "auto",
    on_progress: Callable[[float], None] | None = None,
) -> Culling:
    """Group the photos under a folder into series, and rank each. No photo is ever changed.

    Args:
        album: A folder or a card. Subfolders are included.
        keep: How many photos of each series are keepers.
        best: Keep this many of the whole album instead, or a share such as `"10%"`.
        max_gap_s: A longer pause between two photos starts a new series.
        strictness: How alike the photos of a series must be.
        max_series_size: Longer series are split.
        choices: A file saved by the viewer. Its keepers stand in place of the model's.
        output: Files to write: `.html` for the viewer, `.json` or `.csv`.
        copy_keepers: A folder to keep in step with the keepers and their twins.
        xmp: Write each photo's stars, label and series to a sidecar in the album.
        force: Let `output` replace files that are not Filmstrip's own.
        cache: Keep measurements in the user's cache folder, for a quick second run.
        model: A model folder to use in place of the shipped model.
        device: Where the model runs.
        on_progress: Called with the share done, 0 to 1.

    Raises:
        FilmstripError: With a one-line message that names the cause. An unreadable photo is no
            error; it is listed in the result.
    """
    album, paths = Path(album), output_paths(output)
    keepers_dir = None if copy_keepers is None else Path(copy_keepers)
    rules = SeriesRules(max_series_size, max_gap_s, strictness)
    _check_options(album, keep, best, keepers_dir)
    saved = {} if choices is None else {Path(choices): read_choices(Path(choices))}
    hands_off, steps = xmp or keepers_dir is not None, itertools.count(1)
    unreadable: dict[Path, str] = {}
    videos: list[Path] = []

    def step() -> None:
        if on_progress:
            on_progress(next(steps) / len(shots) / (1 + hands_off))

    with Outputs(saved, force=force) as outputs:
        for path in paths:
            check_extension(path, _EXTENSIONS)
            outputs.prepare(path)
        judge = load_judge(model, device)
        with SurveyCache(album, judge.fingerprint, persistent=cache) as store:
            skipped = [cache_folder(), *filter(None, [keepers_dir])]
            shots = find_shots(album, skipped, unreadable, videos=videos, recall=store.recall)
            photos = survey_album(shots, store, judge, unreadable, step)
            _check_any_read(album, photos, unreadable)
            ranked = _rank_album(list(photos.values()), rules, store, judge)
            identities = {path: photo.survey.identity for path, photo in photos.items()}
            keepers = KeepersRecord(keepers_dir, album, identities) if keepers_dir else None
            decisions = remembered_decisions(photos, keepers.decisions if keepers else {})
            warnings = list(store.warnings)
            for file, content in saved.items():
                grouping = [[one.photo for one in members] for members in ranked]
                given, doubts = decisions_in_file(file, content, album, grouping)
                decisions |= given
                warnings += doubts
            failures = tuple(Failure(*failure) for failure in sorted(unreadable.items()))
            series = _judge_album(ranked, keep, best, decisions)
            culling = Culling(album, series, failures, tuple(warnings), tuple(videos))
            for path in paths:
                _write(culling, path, outputs, _artworks(photos, decisions, store))
    if hands_off:
        warnings += hand_off(culling, photos, decisions, step, xmp=xmp, keepers=keepers)
    return dataclasses.replace(culling, warnings=tuple(warnings))


def _check_options(
    album: Path, keep: int, best: int | str | None, keepers_dir: Path | None
) -> None:
    check_folder(album)
    check_count("keep", keep)
    if best is not None:
        best_count(best, 1)
        if keep != 1:
            raise OptionError("keep counts within each series, and best in the album; give one")
    if keepers_dir is not None:
        if real_path(album).is_relative_to(real_path(keepers_dir)):
            raise OptionError(f"{keepers_dir}: holds the album; copy keepers to another folder")
        check_can_fill(keepers_dir)


def _check_any_read(
    album: Path, photos: Mapping[Path, Surveyed], unreadable: Mapping[Path, str]
) -> None:
    if photos:
        return
    if album in unreadable or not unreadable:
        raise InputError(f"{album}: {unreadable.get(album, 'holds no photos')}")
    path, cause = min(unreadable.items())
    raise InputError(f"{album}: none of its photos can be read; {path}: {cause}")


def _rank_album(
    photos: Sequence[Surveyed], rules: SeriesRules, store: SurveyCache, judge: Judge
) -> list[list[Standing]]:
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
    return [rank_members([originals[row] for row in rows], copies, judge) for rows in groups]


def _judge_album(
    ranked: Sequence[Sequence[Standing]],
    keep: int,
    best: int | str | None,
    decisions: Mapping[Path, Decision],
) -> tuple[CulledSeries, ...]:
    if best is None:
        suggested = suggest_in_each(ranked, keep)
    else:
        count = best_count(best, sum(not one.original for members in ranked for one in members))
        suggested = suggest_overall(ranked, count, decisions)
    return tuple(
        judge_series(f"Series {number:04}", members, suggested, decisions)
        for number, members in enumerate(ranked, 1)
    )


def _artworks(
    photos: Mapping[Path, Surveyed], decisions: Mapping[Path, Decision], store: SurveyCache
) -> Callable[[Path], Artwork]:
    def artwork(path: Path) -> Artwork:
        key, survey = photos[path].key, photos[path].survey
        return Artwork(
            key,
            survey.picture_names,
            store.part,
            survey.identity,
            survey.size_px,
            decisions.get(path),
        )

    return artwork


def _write(
    culling: Culling, path: Path, outputs: Outputs, artwork_of: Callable[[Path], Artwork]
) -> None:
    match path.suffix.lower():
        case ".html":
            content = write_viewer(culling, artwork_of, path)
        case ".csv":
            content = culling_csv(culling)
        case _:
            content = result_json(culling).encode()
    outputs.write(path, content, private_as=[culling.album])
