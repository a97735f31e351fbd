"""Survey a whole album, on all cores and through the cache."""

from collections.abc import Callable, Sequence
from contextlib import closing
from pathlib import Path

from filmstrip.jobs.cull.cache import SurveyCache
from filmstrip.jobs.cull.survey import Survey, Surveyed, shipped_judge, survey_shot
from filmstrip.photos.album import Shot
from filmstrip.photos.parallel import stream_photos
from triage_model.errors import InputError
from triage_model.runtime.judge import Judge


def survey_album(
    shots: Sequence[Shot],
    store: SurveyCache,
    judge: Judge,
    unreadable: dict[Path, str],
    on_shot: Callable[[], None],
) -> dict[Path, Surveyed]:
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
    for _ in range(len(keyed) - len(missing)):
        on_shot()
    with closing(stream_photos(attempt, missing)) as results:
        for key, result in zip(missing, results, strict=True):
            if isinstance(result, InputError):
                path = keyed[key].files[0]
                unreadable[path] = str(result).removeprefix(f"{path}: ")
            else:
                surveys[key] = result[0]
                store.store(key, *result)
            on_shot()
    read = (Surveyed(keyed[key], key, survey) for key, survey in surveys.items() if survey)
    return {photo.path: photo for photo in read}
