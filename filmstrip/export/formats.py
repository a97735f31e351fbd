"""Which writer an output's extension chooses."""

from pathlib import Path
from typing import BinaryIO

from filmstrip.export.json_report import summary_json
from filmstrip.export.picture import PICTURE_EXTENSIONS, write_picture
from filmstrip.export.strip import draw_strip
from filmstrip.results import Summary
from triage_model.errors import OptionError

SUMMARY_EXTENSIONS = (*PICTURE_EXTENSIONS, ".json")


def check_summary_format(path: Path) -> None:
    if path.suffix.lower() not in SUMMARY_EXTENSIONS:
        raise OptionError(
            f"{path}: unknown output format; end the name in {', '.join(SUMMARY_EXTENSIONS)}"
        )


def write_summary(summary: Summary, extension: str, file: BinaryIO) -> None:
    if extension.lower() == ".json":
        file.write(summary_json(summary).encode())
    else:
        write_picture(draw_strip(summary), extension, file)
