"""The record in a folder of keepers: which files we wrote there, and by whose choice."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import msgspec

from filmstrip.disk.files import read_bytes
from filmstrip.disk.outputs import write_atomically
from filmstrip.photos.choices import Decision
from filmstrip.photos.identity import Identity, find_again
from triage_model.errors import InputError

RECORD_NAME = ".filmstrip-keepers.json"
_FORMAT_VERSION = 1


@dataclass(frozen=True)
class Written:
    digest: str
    source_extension: str | None
    """Of the album's file that it came from. A sidecar may come from none."""


@dataclass(frozen=True)
class _Shot:
    name: str
    identity: Identity
    decision: Decision | None
    copies: dict[str, Written]


@dataclass(frozen=True)
class _Stored:
    format_version: int
    shots: list[_Shot]


class KeepersRecord:
    """The part that concerns these photos. The rest, from other cards, is carried along."""

    def __init__(self, folder: Path, album: Path, photos: Mapping[Path, Identity]) -> None:
        self.folder, self.album, self._photos = folder, album, photos
        shots = _read(folder / RECORD_NAME)
        found = find_again([(album / shot.name, shot.identity) for shot in shots], photos)
        self._others = [shot for path, shot in zip(found, shots, strict=True) if not path]
        ours = {path: shot for path, shot in zip(found, shots, strict=True) if path}
        self.decisions = {path: shot.decision for path, shot in ours.items() if shot.decision}
        self._copies = {path: shot.copies for path, shot in ours.items()}

    def copies_of(self, photo: Path) -> dict[Path, Written]:
        """Those that are still there."""
        copies = ((Path(name), written) for name, written in self._copies.get(photo, {}).items())
        return {
            self.folder / name: written
            for name, written in copies
            if not (name.anchor or ".." in name.parts) and (self.folder / name).is_file()
        }

    def note(self, photo: Path, copies: Mapping[Path, Written]) -> None:
        self._copies[photo] = {
            copy.relative_to(self.folder).as_posix(): written for copy, written in copies.items()
        }

    def save(self, decisions: Mapping[Path, Decision]) -> None:
        shots = list(self._others)
        for path, identity in self._photos.items():
            decision, earlier = decisions.get(path), self.decisions.get(path)
            if decision and earlier and decision.outcome == earlier.outcome:
                decision = earlier
            if (copies := self._copies.get(path, {})) or decision:
                name = path.relative_to(self.album).as_posix()
                shots.append(_Shot(name, identity, decision, copies))
        if not shots and not (self.folder / RECORD_NAME).exists():
            return
        text = json.dumps(msgspec.to_builtins(_Stored(_FORMAT_VERSION, shots)))
        write_atomically(self.folder / RECORD_NAME, text.encode(), private_as=[self.album])


def _read(path: Path) -> list[_Shot]:
    if not path.exists():
        return []
    try:
        stored = msgspec.convert(json.loads(read_bytes(path)), _Stored)
    except (ValueError, RecursionError, msgspec.ValidationError) as error:
        raise InputError(f"{path}: is damaged; delete it, and no copy will be lost") from error
    if stored.format_version > _FORMAT_VERSION:
        raise InputError(f"{path}: was written by a later version: upgrade Filmstrip")
    return stored.shots
