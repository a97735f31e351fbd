"""Find what a person chose: in a file from the viewer, and in what earlier culls handed off."""

import contextlib
import time
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from filmstrip.export.keepers_record import KeepersRecord
from filmstrip.export.ratings import noted_decision
from filmstrip.export.sidecars import read_sidecar
from filmstrip.jobs.cull.members import Member
from filmstrip.jobs.cull.survey import AlbumPhoto
from filmstrip.jobs.cull.surveying import Album
from filmstrip.photos.choices import Choices, Decision, Outcome
from filmstrip.photos.identity import find_again
from filmstrip.photos.keywords import existing_sidecars
from triage_model.errors import InputError

# A camera's clock has no time zone.
_CLOCK_SLACK_S = 14 * 3600

type Grouping = Sequence[Sequence[AlbumPhoto]]


def gather_decisions(
    album: Album,
    series: Sequence[Sequence[Member]],
    keepers: KeepersRecord | None,
    saved: Mapping[Path, Choices],
) -> tuple[dict[Path, Decision], list[str]]:
    """With warnings. The `saved` files overrule what was remembered."""
    decisions, warnings = _remembered(album.photos, keepers.decisions if keepers else {}), []
    grouping = [[one.photo for one in members] for members in series]
    for file, choices in saved.items():
        given, doubts = _in_file(file, choices, album.folder, grouping)
        decisions |= given
        warnings += doubts
    return decisions, warnings


def _remembered(
    photos: Mapping[Path, AlbumPhoto], in_keepers_folder: Mapping[Path, Decision]
) -> dict[Path, Decision]:
    decisions = dict(in_keepers_folder)
    for path, photo in photos.items():
        for decision in _in_sidecars(photo):
            if path not in decisions or decision.applied_s > decisions[path].applied_s:
                decisions[path] = decision
    return decisions


def _in_file(
    file: Path, choices: Choices, album: Path, series: Grouping
) -> tuple[dict[Path, Decision], list[str]]:
    """With warnings of the choices that could not be applied."""
    outcomes = {name: one for choice in choices.choices for name, one in choice.outcomes.items()}
    if choices.photos:
        found = _by_content(choices, outcomes, album, series)
    else:
        found = _by_name(choices, file.stat().st_mtime, album, series)
    missing = [name for name in outcomes if name not in found]
    if missing and not found:
        raise InputError(f"{file}: is about no photo of this album; it was saved for another")
    now_s = time.time()
    decisions = {path: Decision(outcomes[name], now_s) for name, path in found.items()}
    warnings = [
        f"{len(missing)} photos in {file} were not found in the album, such as {name}"
        for name in missing[:1]
    ]
    if found and not choices.photos:
        warnings.append(f"{file}: knows photos by name alone; save it again from the viewer")
    return decisions, warnings


def _in_sidecars(photo: AlbumPhoto) -> Iterator[Decision]:
    for sidecar in {one for path in photo.shot.files for one in existing_sidecars(path)}:
        with contextlib.suppress(InputError):
            if decision := noted_decision(read_sidecar(sidecar), photo.survey.identity):
                yield decision


def _by_content(
    choices: Choices, outcomes: Mapping[str, Outcome], album: Path, series: Grouping
) -> dict[str, Path]:
    free = {photo.path: photo.survey.identity for members in series for photo in members}
    found = {}
    # Keepers first, so that of two equal files the one that is left is the keeper.
    for is_kept in (True, False):
        names = [n for n in choices.photos if n in outcomes and (outcomes[n] == "kept") == is_kept]
        paths = find_again([(album / name, choices.photos[name]) for name in names], free)
        for name, path in zip(names, paths, strict=True):
            if path:
                found[name] = path
                del free[path]
    return found


def _by_name(choices: Choices, saved_s: float, album: Path, series: Grouping) -> dict[str, Path]:
    """Other photos can have come to bear these names.

    So a photo must be older than the file, and is dropped only within the series of its rivals.
    """
    series_of = {
        photo.path: number
        for number, members in enumerate(series)
        for photo in members
        if (photo.survey.capture.time_s or 0) < saved_s + _CLOCK_SLACK_S
    }
    found: dict[str, Path] = {}
    for choice in choices.choices:
        places = {n: series_of[album / n] for n in choice.outcomes if album / n in series_of}
        trusted = {places[name] for name in choice.keepers if name in places}
        is_whole = len(set(places.values())) == 1
        found |= {n: album / n for n, place in places.items() if is_whole or place in trusted}
    return found
