"""Write a culling's sidecars and copies."""

from collections.abc import Callable, Mapping
from pathlib import Path

from filmstrip.choices import Decision
from filmstrip.export.keepers import copy_keeper, remove_copies
from filmstrip.export.keepers_record import KeepersRecord
from filmstrip.export.ratings import Marks, marks_for, note_decision
from filmstrip.export.sidecars import Sidecar, read_sidecar, sidecars_of, update_sidecar
from filmstrip.jobs.cull.survey import Surveyed
from filmstrip.results.culling import Culling
from triage_model.errors import InputError, OutputError


def hand_off(
    culling: Culling,
    surveyed: Mapping[Path, Surveyed],
    decisions: Mapping[Path, Decision],
    on_shot: Callable[[], None],
    *,
    xmp: bool,
    keepers: KeepersRecord | None,
) -> list[str]:
    """Returns warnings. A shot that fails stops no other, and is reported at the end."""
    problems, staying = [], []
    photos = [(photo, series.name) for series in culling.series for photo in series.photos]
    # Worst first: names come free before keepers need them, and the best gets a shared sidecar.
    photos.sort(key=lambda one: (one[0].is_keeper, one[0].stars))
    sidecars = {photo.path: sidecars_of(surveyed[photo.path].shot) for photo, _ in photos}
    writers = {sidecar.path: path for path, own in sidecars.items() for sidecar in own}
    try:
        for photo, series_name in photos:
            path, shot = photo.path, surveyed[photo.path].shot
            try:
                packets = (read_sidecar(one.source) for one in sidecars[path] if not one.is_shared)
                marks = marks_for(photo, series_name, packets)
                for sidecar in sidecars[path]:
                    if xmp and writers[sidecar.path] == path:
                        _mark(sidecar, marks, surveyed[path], decisions.get(path))
                if keepers and photo.is_keeper:
                    copy_keeper(keepers, path, shot, marks)
                elif keepers and (copy := remove_copies(keepers, path, shot, marks)):
                    staying.append(copy)
            except (InputError, OutputError) as error:
                problems.append(str(error))
            except OSError as error:
                problems.append(f"{error.filename or path}: cannot be written: {error.strerror}")
            on_shot()
    finally:
        if keepers:
            keepers.save(decisions)
    if problems:
        raise OutputError(
            f"{problems[0]}; {len(problems)} of {len(photos)} photos were left as they are"
            + (", and the others were handed off" if len(problems) < len(photos) else "")
        )
    return [
        f"{copy}: is no longer a keeper, but stays, since it may hold edits" for copy in staying
    ]


def _mark(sidecar: Sidecar, marks: Marks, photo: Surveyed, decision: Decision | None) -> None:
    identity = photo.survey.identity
    update_sidecar(sidecar, lambda packet: note_decision(marks.apply(packet), identity, decision))
