"""The cull job."""

import itertools
import sqlite3
from collections.abc import Callable, Iterable, Mapping
from contextlib import closing
from pathlib import Path

from filmstrip.choices import read_choices
from filmstrip.export.json_report import result_json
from filmstrip.export.spreadsheet import culling_csv
from filmstrip.export.viewer.page import Artwork, write_viewer
from filmstrip.files import StrPath, check_folder, output_paths, real_path
from filmstrip.jobs.cull.cache import SurveyCache, cache_folder
from filmstrip.jobs.cull.grouping import find_series
from filmstrip.jobs.cull.hand_off import hand_off
from filmstrip.jobs.cull.survey import Survey, survey_shot
from filmstrip.jobs.cull.verdicts import judge_series
from filmstrip.limits import MAX_ALBUM_SIZE, check_series_size
from filmstrip.options import DEFAULT_MAX_SERIES_SIZE, check_count
from filmstrip.outputs import Outputs, check_can_fill, check_extension
from filmstrip.photos.album import Shot, find_shots
from filmstrip.photos.parallel import stream_photos
from filmstrip.results.culling import Culling
from filmstrip.results.library import Failure
from triage_model.errors import InputError, LimitError, OptionError, OutputError
from triage_model.runtime.judge import Device, Judge, load_judge

_EXTENSIONS = (".html", ".json", ".csv")


def cull(
    album: StrPath,
    *,
    keep: int = 1,
    max_series_size: int = DEFAULT_MAX_SERIES_SIZE,
    choices: StrPath | None = None,
    output: StrPath | Iterable[StrPath] = (),
    copy_keepers: StrPath | None = None,
    xmp: bool = False,
    cache: bool = True,
    model: StrPath | None = None,
    device: Device = "auto",
    on_progress: Callable[[float], None] | None = None,
) -> Culling:
    """Group the photos under a folder into series, and rank each. No photo is ever changed.

    Args:
        album: A folder or a card. Subfolders are included.
        keep: How many photos of each series are keepers.
        max_series_size: Longer series are split.
        choices: A file saved by the viewer. Its keepers stand in place of the model's.
        output: Files to write: `.html` for the viewer, `.json` or `.csv`.
        copy_keepers: A folder for copies of the keepers and their twins.
        xmp: Write each photo's stars, label and series to a sidecar in the album.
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
    _check_options(album, keep, max_series_size, keepers_dir)
    chosen = _chosen_keepers(Path(choices), album) if choices is not None else {}
    judge = load_judge(model, device)
    unreadable: dict[Path, str] = {}
    shots = _list_shots(album, keepers_dir, unreadable)
    hands_off = xmp or keepers_dir is not None
    steps = itertools.count(1)

    def step() -> None:
        if on_progress:
            on_progress(next(steps) / len(shots) / (1 + hands_off))

    store = SurveyCache(album, judge.fingerprint, persistent=cache)
    with closing(store), Outputs([Path(choices)] if choices is not None else []) as outputs:
        for path in paths:
            check_extension(path, _EXTENSIONS)
            outputs.prepare(path)
        keyed = {store.key(shot): shot for shot in shots}
        surveys = _survey(keyed, store, judge, unreadable, step)
        read = {keyed[key].files[survey.file_number]: key for key, survey in surveys.items()}
        if not read:
            path, cause = min(unreadable.items())
            raise InputError(f"{album}: none of its photos can be read; {path}: {cause}")
        members = [(keyed[key], survey) for key, survey in surveys.items()]
        groups = find_series(
            list(read),
            [survey.capture for survey in surveys.values()],
            [survey.scene for survey in surveys.values()],
            max_series_size,
        )
        culling = Culling(
            album,
            tuple(
                judge_series(
                    f"Series {number:04}", [members[row] for row in rows], judge, keep, chosen
                )
                for number, rows in enumerate(groups, 1)
            ),
            tuple(Failure(*failure) for failure in sorted(unreadable.items())),
            (*store.warnings, *_unmatched_choices(chosen, read, choices)),
        )
        artworks = {
            path: Artwork(key, surveys[key].picture_names, store.part) for path, key in read.items()
        }
        for path in paths:
            if path.suffix.lower() == ".html":
                write_viewer(culling, artworks, path, outputs)
            else:
                is_csv = path.suffix.lower() == ".csv"
                outputs.write(
                    path, culling_csv(culling) if is_csv else result_json(culling).encode()
                )
    if hands_off:
        shot_of = {path: keyed[key] for path, key in read.items()}
        if problems := list(hand_off(culling, shot_of, step, xmp=xmp, keepers_dir=keepers_dir)):
            done = len(read) - len(problems)
            raise OutputError(
                f"{problems[0]}; {len(problems)} of {len(read)} photos were left as they are"
                + (", and the others were handed off" if done else "")
            )
    return culling


def _check_options(album: Path, keep: int, max_series_size: int, keepers_dir: Path | None) -> None:
    check_folder(album)
    check_count("keep", keep)
    check_count("the largest series size", max_series_size)
    check_series_size(max_series_size)
    if keepers_dir is not None:
        if real_path(album).is_relative_to(real_path(keepers_dir)):
            raise OptionError(f"{keepers_dir}: holds the album; copy keepers to another folder")
        check_can_fill(keepers_dir)


def _list_shots(album: Path, keepers_dir: Path | None, unreadable: dict[Path, str]) -> list[Shot]:
    found = find_shots(album, [cache_folder(), *filter(None, [keepers_dir])], unreadable)
    shots = list(itertools.islice(found, MAX_ALBUM_SIZE + 1))
    if len(shots) > MAX_ALBUM_SIZE:
        raise LimitError(f"{album}: is over the limit of {MAX_ALBUM_SIZE:,} photos")
    if not shots:
        raise InputError(f"{album}: {unreadable.get(album, 'holds no photos')}")
    return shots


def _survey(
    shots: Mapping[str, Shot],
    store: SurveyCache,
    judge: Judge,
    unreadable: dict[Path, str],
    on_shot: Callable[[], None],
) -> dict[str, Survey]:
    """By key, in the order of `shots`. Each is stored at once, so an interrupted run resumes."""
    # The scene matcher belongs to the shipped model, so another model changes no series.
    shipped = load_judge(None, "cuda" if judge.device == "cuda" else "cpu")

    def attempt(key: str) -> tuple[Survey, dict[str, bytes]] | InputError:
        try:
            return survey_shot(shots[key], judge, shipped)
        except InputError as error:
            return error

    try:
        store.keep_only(shots)
        surveys = {key: store.survey(key) for key in shots}
        missing = [key for key, survey in surveys.items() if survey is None]
        for _ in range(len(shots) - len(missing)):
            on_shot()
        with closing(stream_photos(attempt, missing)) as results:
            for key, result in zip(missing, results, strict=True):
                if isinstance(result, InputError):
                    path = shots[key].files[0]
                    unreadable[path] = str(result).removeprefix(f"{path}: ")
                else:
                    surveys[key] = result[0]
                    store.store(key, *result)
                on_shot()
    except sqlite3.Error as error:
        raise OutputError(f"the cache in {cache_folder()} failed: {error}") from error
    return {key: survey for key, survey in surveys.items() if survey}


def _chosen_keepers(path: Path, album: Path) -> dict[Path, bool]:
    return {
        album / name: name in choice.keepers
        for choice in read_choices(path).series
        for name in (*choice.keepers, *choice.others)
    }


def _unmatched_choices(
    chosen: Mapping[Path, bool], read: Mapping[Path, str], choices: StrPath | None
) -> list[str]:
    missing = [path for path in chosen if path not in read]
    if missing and len(missing) == len(chosen):
        raise InputError(f"{choices}: names no photo of this album; it was saved for another")
    if missing:
        return [f"{len(missing)} photos in {choices} are not in the album, such as {missing[0]}"]
    return []
