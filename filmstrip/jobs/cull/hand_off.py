"""Write a culling's sidecars and copies."""

from collections.abc import Callable, Mapping
from pathlib import Path

from filmstrip.disk.files import real_path
from filmstrip.disk.outputs import check_can_fill
from filmstrip.export.keepers import copy_keeper, remove_copies
from filmstrip.export.keepers_record import KeepersRecord
from filmstrip.export.ratings import Marks, marks_for, note_decision
from filmstrip.export.sidecars import Sidecar, read_sidecar, sidecars_of, update_sidecar
from filmstrip.jobs.cull.survey import AlbumPhoto
from filmstrip.jobs.cull.surveying import Album
from filmstrip.photos.choices import Decision
from filmstrip.results.culling import Culling
from triage_model.errors import InputError, OptionError, OutputError


def check_keepers_dir(keepers_dir: Path, album: Path) -> None:
    if real_path(album).is_relative_to(real_path(keepers_dir)):
        raise OptionError(f"{keepers_dir}: holds the album; copy keepers to another folder")
    check_can_fill(keepers_dir)


def open_keepers(keepers_dir: Path, album: Album) -> KeepersRecord:
    identities = {path: photo.survey.identity for path, photo in album.photos.items()}
    return KeepersRecord(keepers_dir, album.folder, identities)


def hand_off(
    culling: Culling,
    album: Album,
    decisions: Mapping[Path, Decision],
    on_progress: Callable[[float], None],
    *,
    xmp: bool,
    keepers: KeepersRecord | None,
) -> tuple[str, ...]:
    """Returns warnings. A shot that fails stops no other, and is reported at the end."""
    problems, staying = [], []
    photos = [(photo, series.name) for series in culling.series for photo in series.photos]
    # Worst first: names come free before keepers need them, and the best gets a shared sidecar.
    photos.sort(key=lambda one: (one[0].is_keeper, one[0].stars))
    sidecars = {photo.path: sidecars_of(album.photos[photo.path].shot) for photo, _ in photos}
    writers = {sidecar.path: path for path, own in sidecars.items() for sidecar in own}
    try:
        for done_count, (photo, series_name) in enumerate(photos, 1):
            path, shot = photo.path, album.photos[photo.path].shot
            try:
                packets = (read_sidecar(one.source) for one in sidecars[path] if not one.is_shared)
                marks = marks_for(photo, series_name, packets)
                for sidecar in sidecars[path]:
                    if xmp and writers[sidecar.path] == path:
                        _mark(sidecar, marks, album.photos[path], decisions.get(path))
                if keepers and photo.is_keeper:
                    copy_keeper(keepers, path, shot, marks)
                elif keepers and (copy := remove_copies(keepers, path, shot, marks)):
                    staying.append(copy)
            except (InputError, OutputError) as error:
                problems.append(str(error))
            except OSError as error:
                problems.append(f"{error.filename or path}: cannot be written: {error.strerror}")
            on_progress(done_count / len(photos))
    finally:
        if keepers:
            keepers.save(decisions)
    if problems:
        raise OutputError(
            f"{problems[0]}; {len(problems)} of {len(photos)} photos were left as they are"
            + (", and the others were handed off" if len(problems) < len(photos) else "")
        )
    return tuple(
        f"{copy}: is no longer a keeper, but stays, since it may hold edits" for copy in staying
    )


def _mark(sidecar: Sidecar, marks: Marks, photo: AlbumPhoto, decision: Decision | None) -> None:
    identity = photo.survey.identity
    update_sidecar(sidecar, lambda packet: note_decision(marks.apply(packet), identity, decision))
