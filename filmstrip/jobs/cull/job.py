"""The cull job."""

import dataclasses
from collections.abc import Callable, Iterable
from pathlib import Path

from filmstrip.disk.files import StrPath, check_folder, output_paths
from filmstrip.disk.outputs import Outputs
from filmstrip.jobs.cull.cache import SurveyCache
from filmstrip.jobs.cull.decisions import gather_decisions
from filmstrip.jobs.cull.hand_off import check_keepers_dir, hand_off, open_keepers
from filmstrip.jobs.cull.members import rank_album
from filmstrip.jobs.cull.reports import Reports
from filmstrip.jobs.cull.settings import DEFAULT_MAX_GAP_S, SeriesRules, Strictness
from filmstrip.jobs.cull.suggestions import Quota
from filmstrip.jobs.cull.surveying import survey_album
from filmstrip.jobs.cull.verdicts import judge_album
from filmstrip.options import DEFAULT_MAX_SERIES_SIZE
from filmstrip.photos.choices import read_choices
from filmstrip.results.culling import Culling
from triage_model.runtime.judge import Device, load_judge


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
    rules, quota = SeriesRules(max_series_size, max_gap_s, strictness), Quota(keep, best)
    check_folder(folder := Path(album))
    if keepers_dir := None if copy_keepers is None else Path(copy_keepers):
        check_keepers_dir(keepers_dir, folder)
    saved = {} if choices is None else {Path(choices): read_choices(Path(choices))}
    hands_off = xmp or keepers_dir is not None
    on_surveyed, on_handed_off = _split(on_progress, 0.5 if hands_off else 1)

    with Outputs(saved, force=force) as outputs:
        reports, judge = Reports(output_paths(output), outputs), load_judge(model, device)
        with SurveyCache(folder, judge.fingerprint, persistent=cache) as store:
            found = survey_album(folder, keepers_dir, store, judge, on_surveyed)
            ranked = rank_album(list(found.photos.values()), rules, store, judge)
            keepers = open_keepers(keepers_dir, found) if keepers_dir else None
            decisions, doubts = gather_decisions(found, ranked, keepers, saved)
            series, warnings = judge_album(ranked, quota, decisions), (*store.warnings, *doubts)
            culling = Culling(folder, series, found.unreadable, warnings, found.videos)
            reports.write(culling, found, decisions, store)
    if hands_off:
        warnings += hand_off(culling, found, decisions, on_handed_off, xmp=xmp, keepers=keepers)
    return dataclasses.replace(culling, warnings=warnings)


def _split(
    on_progress: Callable[[float], None] | None, first_share: float
) -> tuple[Callable[[float], None], Callable[[float], None]]:
    """For two stages, each of which counts from 0 to 1."""
    report = on_progress or (lambda _: None)
    return (
        lambda done: report(first_share * done),
        lambda done: report(first_share + (1 - first_share) * done),
    )
