"""What a person chose, and the file in which the album viewer saves it."""

import contextlib
import functools
import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

import msgspec

from filmstrip.disk.folders import walk_files
from filmstrip.disk.table import read_text
from filmstrip.photos.identity import Identity, file_digest, identify
from triage_model.errors import InputError

FORMAT_VERSION = 2

type Outcome = Literal["kept", "outdone", "rejected"]
"""A photo is outdone if the person kept another of its series, and rejected if they kept none."""


@dataclass(frozen=True)
class Decision:
    """A person's choice, as it bears on one photo."""

    outcome: Outcome
    applied_s: float
    """When a cull first applied it, from 1970. Of two decisions the later stands."""


@dataclass(frozen=True)
class Choice:
    """One series that a person reviewed. Names are relative to the album."""

    keepers: tuple[str, ...]
    others: tuple[str, ...]

    @property
    def outcomes(self) -> dict[str, Outcome]:
        dropped: Outcome = "outdone" if self.keepers else "rejected"
        return dict.fromkeys(self.others, dropped) | dict.fromkeys(self.keepers, "kept")


@dataclass(frozen=True)
class Choices:
    album: str
    choices: tuple[Choice, ...]
    photos: dict[str, Identity] = field(default_factory=dict)
    """By name. Format 1 has none, and knows photos by name alone."""


def read_choices(path: Path) -> Choices:
    try:
        stored = json.loads(read_text(path))
        if (version := stored["format_version"]) not in range(1, FORMAT_VERSION + 1):
            raise InputError(
                f"{path}: has choices format {version}, "
                f"and this Filmstrip reads up to {FORMAT_VERSION}: upgrade Filmstrip"
            )
        return msgspec.convert(stored, Choices)
    except (ValueError, KeyError, TypeError, RecursionError, msgspec.ValidationError) as error:
        raise InputError(f"{path}: is not a file of choices saved by the album viewer") from error


def locate_photos(choices: Choices, album: Path) -> dict[str, Path]:
    """Where the photos that the person saw are now, by their old names. Lost ones are left out."""

    @functools.cache
    def paths_by_digest() -> dict[str, Path]:
        paths = {}
        for path in filter(Path.is_file, walk_files(album, (), {})):
            with contextlib.suppress(InputError):
                paths[file_digest(path)] = path
        return paths

    def locate(name: str) -> Path | None:
        path, seen = album / name, choices.photos.get(name)
        with contextlib.suppress(InputError):
            if seen is None or file_digest(path) == seen.file or identify(path).matches(seen):
                return path
        return paths_by_digest().get(seen.file) if seen else None

    names = (name for choice in choices.choices for name in choice.outcomes)
    return {name: path for name in names if (path := locate(name))}
