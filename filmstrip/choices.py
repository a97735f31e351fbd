"""The choices that the album viewer saves."""

import json
from dataclasses import dataclass
from pathlib import Path

from filmstrip.table import read_text
from triage_model.errors import InputError

FORMAT_VERSION = 1


@dataclass(frozen=True)
class Choice:
    """One series that a person reviewed. Paths are relative to the album."""

    keepers: tuple[Path, ...]
    others: tuple[Path, ...]


@dataclass(frozen=True)
class Choices:
    album: Path
    series: tuple[Choice, ...]


def read_choices(path: Path) -> Choices:
    try:
        stored = json.loads(read_text(path))
        if (version := stored["format_version"]) != FORMAT_VERSION:
            raise InputError(
                f"{path}: has choices format {version}, "
                f"and this Filmstrip reads {FORMAT_VERSION}: upgrade Filmstrip"
            )
        series = (
            Choice(tuple(map(Path, one["keepers"])), tuple(map(Path, one["others"])))
            for one in stored["choices"]
        )
        return Choices(path.parent / stored["album"], tuple(series))
    except (ValueError, KeyError, TypeError, RecursionError) as error:
        raise InputError(f"{path}: is not a file of choices saved by the album viewer") from error
