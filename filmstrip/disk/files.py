"""Find and check the files that a caller names."""

import os
import stat
from collections.abc import Iterable
from pathlib import Path

from triage_model.errors import InputError, MissingInputError, OptionError

type StrPath = str | os.PathLike[str]

_URL_SCHEMES = ("http:", "https:", "s3:", "gs:", "az:")


def refuse_url(path: Path) -> None:
    """As a path, a URL would name a folder called `s3:`, and messages would quote its signature."""
    if path.parts and (scheme := path.parts[0].lower()) in _URL_SCHEMES:
        raise OptionError(
            f"a URL ({scheme}//) was given where a path on this machine is needed; "
            "only a video, a photo or the folders of a batch can be URLs"
        )


def check_readable(path: Path, label: str | None = None) -> None:
    """Raise an error that names the cause unless `path` is a file with something to read."""
    refuse_url(path)
    label = label or str(path)
    try:
        status = path.stat()
        if stat.S_ISDIR(status.st_mode):
            raise InputError(f"{label}: is a folder, not a file")
        if not stat.S_ISREG(status.st_mode):
            raise InputError(f"{label}: is a pipe or a device; save it to a file first")
        path.open("rb").close()
    except FileNotFoundError as error:
        raise MissingInputError(f"{label}: no such file") from error
    except OSError as error:
        raise InputError(f"{label}: cannot be read: {error.strerror}") from error
    if status.st_size == 0:
        raise InputError(f"{label}: the file is empty")


def real_path(path: Path) -> Path:
    """Absolute, with every link followed that can be."""
    return Path(os.path.realpath(path))


def read_bytes(path: Path) -> bytes:
    check_readable(path)
    return path.read_bytes()


def output_paths(output: StrPath | Iterable[StrPath]) -> list[Path]:
    return [Path(output)] if isinstance(output, str | os.PathLike) else [Path(p) for p in output]


def check_folder(path: Path) -> None:
    refuse_url(path)
    if not os.path.isdir(path):  # noqa: PTH112 (never raises)
        if os.path.lexists(path):
            raise InputError(f"{path}: is not a folder")
        raise MissingInputError(f"{path}: no such folder")
