"""Find the series among photos, and one look for each."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from filmstrip.jobs.cull.grouping import find_series
from filmstrip.jobs.cull.survey import scene_of
from filmstrip.jobs.enhance.editing import find_faces
from filmstrip.options import DEFAULT_MAX_SERIES_SIZE
from filmstrip.photos.capture import Capture, read_capture
from filmstrip.photos.examine import WORKING_PIXELS
from filmstrip.photos.load import load_photo, open_photo, to_upright_srgb
from filmstrip.photos.parallel import map_photos
from filmstrip.sources.source import Source
from triage_model.enhance.bank import Bank
from triage_model.enhance.colour_search import choose_grade
from triage_model.enhance.look import Look
from triage_model.errors import InputError
from triage_model.measure.scene import Scene
from triage_model.pictures import SOURCE_PIXELS, quick_pixels
from triage_model.runtime.judge import Judge


@dataclass(frozen=True)
class _Glimpse:
    source: Source
    capture: Capture
    scene: Scene
    score: float


def find_looks(
    sources: Sequence[Source], judge: Judge, bank: Bank, on_photo: Callable[[], None]
) -> dict[Source, Look]:
    """For each photo that has others in its series. Those that cannot be read are left out."""

    def glimpse(source: Source) -> _Glimpse | None:
        on_photo()
        with suppress(InputError):
            with open_photo(source) as file:
                capture, photo = read_capture(file), to_upright_srgb(file, SOURCE_PIXELS)
            score = judge.assess(quick_pixels(photo)).result().score
            return _Glimpse(source, capture, scene_of(photo, judge), score)
        return None

    def look_of(shots: list[_Glimpse]) -> Look:
        best = load_photo(max(shots, key=lambda shot: shot.score).source, min_pixels=WORKING_PIXELS)
        return Look.of(best, choose_grade(best, find_faces(best), judge, bank))

    seen = [one for one in map_photos(glimpse, sources) if one]
    rows = find_series(
        [Path(one.source.label) for one in seen],
        [one.capture for one in seen],
        [one.scene for one in seen],
        DEFAULT_MAX_SERIES_SIZE,
    )
    series = [[seen[row] for row in members] for members in rows if len(members) > 1]
    looks = zip(series, map_photos(look_of, series), strict=True)
    return {shot.source: look for shots, look in looks for shot in shots}
