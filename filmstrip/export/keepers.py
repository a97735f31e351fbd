"""Keep a folder in step with an album's keepers.

A file there is replaced or removed only if we wrote it, nobody has edited it, and the album still
has what it was copied from. In any other copy only our own marks change.
"""

import contextlib
import dataclasses
import filecmp
import itertools
import os
import shutil
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from filmstrip.disk.files import read_bytes
from filmstrip.disk.outputs import Outputs, write_atomically, writing
from filmstrip.export.embedded_xmp import with_changed_xmp
from filmstrip.export.keepers_record import KeepersRecord, Written
from filmstrip.export.privacy import guards_of
from filmstrip.export.ratings import (
    Marks,
    embedded_packet,
    has_marks,
    last_written_in,
    without_decision,
)
from filmstrip.export.sidecars import Sidecar, read_sidecar, sidecars_of, update_sidecar
from filmstrip.photos.album import Shot
from filmstrip.photos.identity import digest, file_digest, identify
from filmstrip.photos.keywords import existing_sidecars
from triage_model.errors import InputError


@dataclass(frozen=True)
class _Content:
    source: Path
    data: bytes | None
    """None where it is the source's, byte for byte."""
    written: Written


def copy_keeper(record: KeepersRecord, photo: Path, shot: Shot, marks: Marks) -> None:
    """Copy it with all its files, or bring its copies up to date."""
    owned = record.copies_of(photo)
    edited = _edited(owned, shot)
    numbered = (_places(record, shot, number) for number in itertools.count(1))
    places = next(places for places in numbered if _are_free(places, shot, owned))
    if edited and owned.keys().isdisjoint(places.values()):
        _mark_again(owned, marks)  # The photo has a new name, and its edited copies keep the old.
        return
    contents = {places[path]: content for path, content in _contents(shot, marks).items()}
    if not edited:
        _delete(owned.keys() - contents.keys(), record.folder)
        owned = record.copies_of(photo)
    others = {copy for copy in contents if copy.exists() and (copy in edited or copy not in owned)}
    due = {
        copy: content
        for copy, content in contents.items()
        if copy not in others and owned.get(copy) != content.written
    }
    _write(due, record.album)
    record.note(photo, owned | {copy: content.written for copy, content in due.items()})
    if edited or others:
        _mark_again({*owned, *contents}, marks)


def remove_copies(record: KeepersRecord, photo: Path, shot: Shot, marks: Marks) -> Path | None:
    """Of a photo that is not kept. Returns a copy that had to stay, and now has its new marks."""
    owned = record.copies_of(photo)
    if owned and not _edited(owned, shot):
        _delete(owned, record.folder)
        record.note(photo, {})
        return None
    places = _places(record, shot, 1)
    copies = list(owned) or [places[one] for one in shot.files if _is_copy(places[one], one)]
    _mark_again(copies, marks)
    return next(iter(copies), None)


def _edited(owned: Mapping[Path, Written], shot: Shot) -> set[Path]:
    """The copies, and sidecars beside them, that hold something which the album does not."""
    sources = (*shot.files, *shot.companions, *(one.source for one in sidecars_of(shot)))
    extensions = {None, *(source.suffix.lower() for source in sources if source)}
    added = {sidecar for copy in owned for sidecar in existing_sidecars(copy)} - owned.keys()
    return added | {
        copy
        for copy, written in owned.items()
        if written.source_extension not in extensions or written.digest != file_digest(copy)
    }


def _places(record: KeepersRecord, shot: Shot, number: int) -> dict[Path, Path]:
    """Where each file goes. From the second on, the names have the number."""
    stems = {path: path.stem for path in (*shot.files, *shot.companions)}
    stems |= {one.path: one.photo.stem for one in sidecars_of(shot) if not one.is_shared}
    tag = "" if number == 1 else f"-{number}"
    return {
        path: (record.folder / path.relative_to(record.album)).with_name(
            stem + tag + path.name.removeprefix(stem)
        )
        for path, stem in stems.items()
    }


def _are_free(places: Mapping[Path, Path], shot: Shot, owned: Collection[Path]) -> bool:
    """Whether each name is unused, or used by a copy of this very file."""
    has_copy = any(os.path.lexists(places[path]) for path in shot.files)
    return all(
        has_copy if path.suffix.lower() == ".xmp" else _is_copy(copy, path)
        for path, copy in places.items()
        if os.path.lexists(copy) and copy not in owned
    )


def _is_copy(copy: Path, source: Path) -> bool:
    with contextlib.suppress(InputError, OSError):
        return copy.is_file() and (
            filecmp.cmp(source, copy, shallow=False) or identify(copy).matches(identify(source))
        )
    return False


def _contents(shot: Shot, marks: Marks) -> dict[Path, _Content]:
    """The marks go inside the photos that can hold them, and into a sidecar for the others."""
    marked = {path: with_changed_xmp(path, marks.apply) for path in shot.files}
    contents = {}
    for path in (*shot.files, *shot.companions):
        data = marked.get(path)
        written = Written(file_digest(path) if data is None else digest(data), path.suffix.lower())
        contents[path] = _Content(path, data, written)
    for sidecar in sidecars_of(shot):
        if not sidecar.is_shared and (sidecar.source or marked[sidecar.photo] is None):
            data = marks.apply(without_decision(read_sidecar(sidecar.source))).to_bytes()
            written = Written(digest(data), ".xmp" if sidecar.source else None)
            contents[sidecar.path] = _Content(sidecar.source or sidecar.photo, data, written)
    return contents


def _write(contents: Mapping[Path, _Content], album: Path) -> None:
    sources = [content.source for content in contents.values()]
    with Outputs(sources, force=True, disposable=False) as outputs:
        for copy, content in contents.items():
            with outputs.open(copy, private_as=guards_of(content.source, album)) as target:
                if content.data is None:
                    with content.source.open("rb") as original:
                        shutil.copyfileobj(original, target)
                else:
                    target.write(content.data)
    for copy, content in contents.items():
        with writing(copy):
            status = content.source.stat()
            os.utime(copy, ns=(status.st_atime_ns, status.st_mtime_ns))


def _mark_again(copies: Collection[Path], marks: Marks) -> None:
    """Files in which we never left a mark are somebody else's, and stay as they are."""
    found = {path: copy for copy in sorted(copies) for path in existing_sidecars(copy)}
    sidecars = {path: read_sidecar(path) for path in found}
    inside = {copy: embedded_packet(copy) for copy in copies if copy not in found}
    packets = [*sidecars.values(), *inside.values()]
    if not any(map(has_marks, packets)):
        return
    marks = dataclasses.replace(marks, last_written=last_written_in(packets))
    for path, copy in found.items():
        update_sidecar(Sidecar(copy, path, path), marks.apply)
    for copy, packet in inside.items():
        data = has_marks(packet) and with_changed_xmp(copy, marks.apply)
        if data and data != read_bytes(copy):
            write_atomically(copy, data)


def _delete(copies: Iterable[Path], folder: Path) -> None:
    for copy in copies:
        with writing(copy):
            copy.unlink()
        with contextlib.suppress(OSError):
            for emptied in copy.relative_to(folder).parents[:-1]:
                (folder / emptied).rmdir()
