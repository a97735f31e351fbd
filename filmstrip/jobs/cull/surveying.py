"""Find and survey the photos of an album, on all cores and through the cache."""

from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from filmstrip.jobs.cull.cache import SurveyCache, cache_folder
from filmstrip.jobs.cull.survey import AlbumPhoto, Survey, shipped_judge, survey_shot
from filmstrip.photos.album import Shot, find_shots
from filmstrip.photos.parallel import stream_photos
from filmstrip.results.library import Failure
from triage_model.errors import InputError
from triage_model.runtime.judge import Judge


@dataclass(frozen=True)
class Album:
    folder: Path
    photos: dict[Path, AlbumPhoto]
    unreadable: tuple[Failure, ...]
    videos: tuple[Path, ...]


def survey_album(
    folder: Path,
    keepers_dir: Path | None,
    store: SurveyCache,
    judge: Judge,
    on_progress: Callable[[float], None],
) -> Album:
    """It holds at least one photo, and none of our own copies."""
    unreadable, videos = dict[Path, str](), list[Path]()
    skipped = [cache_folder(), *filter(None, [keepers_dir])]
    shots = find_shots(folder, skipped, unreadable, videos=videos, recall=store.recall)
    if photos := _survey_shots(shots, store, judge, unreadable, on_progress):
        failures = tuple(Failure(*failure) for failure in sorted(unreadable.items()))
        return Album(folder, photos, failures, tuple(videos))
    if folder in unreadable or not unreadable:
        raise InputError(f"{folder}: {unreadable.get(folder, 'holds no photos')}")
    path, cause = min(unreadable.items())
    raise InputError(f"{folder}: none of its photos can be read; {path}: {cause}")


def _survey_shots(
    shots: Sequence[Shot],
    store: SurveyCache,
    judge: Judge,
    unreadable: dict[Path, str],
    on_progress: Callable[[float], None],
) -> dict[Path, AlbumPhoto]:
    """In the order of `shots`. Each is stored at once, so an interrupted run resumes."""
    keyed, shipped = {store.key(shot.files): shot for shot in shots}, shipped_judge(judge)

    def attempt(key: str) -> tuple[Survey, dict[str, bytes]] | InputError:
        try:
            return survey_shot(keyed[key], judge, shipped)
        except InputError as error:
            return error

    store.keep_only(keyed)
    surveys = {key: store.survey(key) for key in keyed}
    missing = [key for key, survey in surveys.items() if survey is None]
    if done_count := len(keyed) - len(missing):
        on_progress(done_count / len(keyed))
    with closing(stream_photos(attempt, missing)) as results:
        for key, result in zip(missing, results, strict=True):
            if isinstance(result, InputError):
                path = keyed[key].files[0]
                unreadable[path] = str(result).removeprefix(f"{path}: ")
            else:
                surveys[key] = result[0]
                store.store(key, *result)
            done_count += 1
            on_progress(done_count / len(keyed))
    read = (AlbumPhoto(keyed[key], key, survey) for key, survey in surveys.items() if survey)
    return {photo.path: photo for photo in read}
