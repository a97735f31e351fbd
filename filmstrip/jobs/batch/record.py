"""The record beside a video's outputs. It is written last, so it proves that they are complete."""

import contextlib
import json
from pathlib import Path
from typing import Any

from filmstrip.export.json_report import summary_json
from filmstrip.outputs import write_atomically
from filmstrip.results.summary import Summary
from triage_model.errors import OutputError

FORMAT_VERSION = 1


def read_record(path: Path) -> dict[str, Any]:
    """Empty if it is missing or damaged, since the work can then be done again."""
    with contextlib.suppress(OSError, ValueError, KeyError, TypeError):
        record: dict[str, Any] = json.loads(path.read_bytes())
        if (version := record["format_version"]) > FORMAT_VERSION:
            raise OutputError(
                f"its record has format {version}, "
                f"and this Filmstrip reads {FORMAT_VERSION}: upgrade Filmstrip"
            )
        is_whole = isinstance(record["source"], str) and record["stamp"]["file"]
        if is_whole and all(Path(name).name == name for name in record["files"]):
            return record
    return {}


def is_finished(path: Path, video: Path, stamp: dict[str, Any]) -> bool:
    """Raises OutputError if the outputs there are another video's."""
    if not (record := read_record(path)):
        return False
    earlier = Path(record["source"])
    if (
        earlier.exists()
        and not earlier.samefile(video)
        and record["stamp"]["file"] != stamp["file"]
    ):
        raise OutputError(f"{path} belongs to {earlier}; use another output folder")
    return record["stamp"] == stamp and all(path.with_name(n).is_file() for n in record["files"])


def void_record(path: Path) -> None:
    """Before outputs are replaced, so that a kill halfway cannot leave them looking finished."""
    if record := read_record(path):
        record["stamp"]["settings"] = None
        write_atomically(path, json.dumps(record).encode())


def write_record(path: Path, video: Path, stamp: dict[str, Any], summary: Summary) -> None:
    """Also removes what earlier options made and these do not."""
    names = [file.name for file in summary.files]
    for name in set(read_record(path).get("files", ())).difference(names):
        with contextlib.suppress(OSError):
            path.with_name(name).unlink()
    record = {
        "format_version": FORMAT_VERSION,
        "source": str(video),
        "stamp": stamp,
        "files": names,
    }
    write_atomically(
        path, json.dumps(record | json.loads(summary_json(summary)), indent=2).encode()
    )
