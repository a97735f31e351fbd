"""Which XMP sidecars belong to a shot, and how they are read and updated."""

import os
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

from filmstrip.disk.files import read_bytes
from filmstrip.disk.outputs import write_atomically
from filmstrip.photos.album import Shot
from filmstrip.photos.keywords import existing_sidecars
from filmstrip.photos.twins import is_raw_file
from filmstrip.photos.xmp import Packet
from triage_model.errors import InputError

_MAX_NAME_BYTES = 255


@dataclass(frozen=True)
class Sidecar:
    photo: Path
    path: Path
    """It may not exist yet."""
    source: Path | None
    """The file that holds its present content."""
    is_shared: bool = False
    """`IMG.xmp` beside both `IMG.jpg` and `IMG.png`. Each also gets a sidecar of its own."""


def sidecars_of(shot: Shot) -> list[Sidecar]:
    """Those that the shot has, and those that it is due."""
    sidecars: dict[Path, Sidecar] = {}
    for photo in sorted(shot.files, key=is_raw_file, reverse=True):
        for sidecar in _sidecars_of_file(photo, shot):
            sidecars.setdefault(sidecar.path, sidecar)
    return list(sidecars.values())


def _sidecars_of_file(photo: Path, shot: Shot) -> list[Sidecar]:
    def beside(paths: Iterable[Path]) -> list[Path]:
        return [path for path in paths if path.with_suffix("") == photo.with_suffix("")]

    found = existing_sidecars(photo)
    own = [Sidecar(photo, path, path) for path in found if path.stem == photo.name]
    by_stem = next((path for path in found if path.stem != photo.name), None)
    if any(map(is_raw_file, beside(shot.files))):
        # The only name that Lightroom reads. The others fall back on it.
        return [*own, Sidecar(photo, by_stem or photo.with_suffix(".xmp"), by_stem)]
    namesakes = beside(shot.namesakes)
    if by_stem is None or any(map(is_raw_file, namesakes)):
        return own or [Sidecar(photo, _own_name(photo, namesakes), None)]
    if not namesakes:
        return [*own, Sidecar(photo, by_stem, by_stem)]
    own = own or [Sidecar(photo, _own_name(photo, namesakes), by_stem)]
    return [*own, Sidecar(photo, by_stem, by_stem, is_shared=True)]


def _own_name(photo: Path, namesakes: list[Path]) -> Path:
    name = f"{photo.name}.xmp"
    has_no_room = len(os.fsencode(name)) > _MAX_NAME_BYTES and not namesakes
    return photo.with_suffix(".xmp") if has_no_room else photo.with_name(name)


def read_sidecar(path: Path | None) -> Packet:
    try:
        return Packet(read_bytes(path) if path and path.exists() and path.stat().st_size else None)
    except ValueError as error:
        raise InputError(f"{path}: {error}") from error


def update_sidecar(sidecar: Sidecar, change: Callable[[Packet], Packet]) -> None:
    packet = read_sidecar(sidecar.source)
    before = packet.to_bytes()
    if (after := change(packet).to_bytes()) != before or sidecar.source != sidecar.path:
        write_atomically(sidecar.path, after, private_as=[sidecar.source or sidecar.photo])
