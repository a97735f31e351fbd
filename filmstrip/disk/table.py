"""Read a CSV file as spreadsheets save it."""

import contextlib
import csv
import io
import math
import os
import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from filmstrip.disk.files import check_readable
from triage_model.errors import InputError

_FILE_SYNONYMS = dict.fromkeys(("photo", "path", "filename", "file name", "image"), "file")
_PHOTO_COLUMNS = {"file", *_FILE_SYNONYMS, "winner", "loser", "before", "after"}
_MAX_LINES_ABOVE_HEADER = 100


@dataclass(frozen=True)
class Row:
    """One record. Its errors name the file and the line."""

    place: str
    folder: Path
    cells: Mapping[str, str]
    has_decimal_commas: bool

    def error(self, problem: str) -> InputError:
        return InputError(f"{self.place}: {problem}")

    def text(self, column: str) -> str:
        return self.cells.get(column, "")

    def number(self, column: str) -> float:
        text = self.text(column)
        try:
            value = float(text.replace(",", ".") if self.has_decimal_commas else text)
        except ValueError:
            value = math.nan
        if not math.isfinite(value):
            raise self.error(f"{column} is {text!r}, which is not a plain number")
        return value

    def count(self, column: str) -> int:
        """A whole number, perhaps with its thousands set apart."""
        text = self.text(column)
        if re.fullmatch(r"[1-9]\d{0,2}[.,]000", text):
            raise self.error(f"{column} is {text!r}; write it with no separator or decimals")
        if re.fullmatch(r"[1-9]\d{0,2}([.,'\s])\d{3}(\1\d{3})*", text):
            return int(re.sub(r"\D", "", text))
        if (value := self.number(column)) < 0 or not value.is_integer():
            raise self.error(f"{column} is {text!r}; it must be a whole number, 0 or more")
        return int(value)

    def photo(self, column: str) -> Path:
        """A photo named relative to the table, or to a folder `images` beside it."""
        name = self.text(column)
        for folder in (self.folder, self.folder / "images"):
            for spelling in (name, name.replace("\\", "/")):
                if name and os.path.isfile(folder / spelling):  # noqa: PTH113 (never raises)
                    return folder / spelling
        raise self.error(f"there is no photo {name!r}")


@dataclass(frozen=True)
class Table:
    path: Path
    columns: list[str]
    rows: list[Row]

    def rows_with(self, *required: str) -> list[Row]:
        if missing := [column for column in required if column not in self.columns]:
            raise InputError(
                f"{self.path}: its header names no column {' or '.join(missing)}; "
                f"it needs {', '.join(required)}"
            )
        if not self.rows:
            raise InputError(f"{self.path}: has no rows under its header")
        return self.rows


def read_text(path: Path) -> str:
    check_readable(path)
    try:
        return path.read_text("utf-8-sig")
    except UnicodeDecodeError as error:
        raise InputError(f'{path}: is not UTF-8 text; save it as "CSV UTF-8"') from error


def read_table(path: Path, synonyms: Mapping[str, str]) -> Table:
    """Column names ignore case, and `synonyms` maps other names onto the usual ones."""
    lines = read_text(path).split("\n")
    header_row, delimiter = _find_header(lines)
    body = io.StringIO("\n".join(lines[header_row:]))
    reader = csv.reader(body, delimiter=delimiter, skipinitialspace=True, strict=True)
    rows = []
    try:
        names = [name.strip().lower() for name in next(reader, [])]
        usual = [_FILE_SYNONYMS.get(name) or synonyms.get(name, name) for name in names]
        columns = [
            name if synonym in names else synonym
            for name, synonym in zip(names, usual, strict=True)
        ]
        if repeated := sorted(
            {column for column in columns if column and columns.count(column) > 1}
        ):
            raise InputError(f"{path}: has more than one column for {', '.join(repeated)}")
        for record in reader:
            cells = [cell.strip() for cell in record]
            place = f"{path}, line {header_row + reader.line_num}"
            row = Row(place, path.parent, dict(zip(columns, cells, strict=False)), delimiter != ",")
            if any(cells[len(columns) :]):
                raise row.error(f"has {len(cells)} cells, but the header has {len(columns)}")
            if any(cells):
                rows.append(row)
    except csv.Error as error:
        raise InputError(f"{path}, line {header_row + reader.line_num}: {error}") from error
    return Table(path, columns, rows)


def _find_header(lines: list[str]) -> tuple[int, str]:
    """Its line and delimiter. Titles and notes above it may have commas and several cells too.

    Every table has a column of photos, so the header is the wordiest line that names one.
    """
    merits = {(0, ","): (False, 0)}
    for number, line in enumerate(lines[: _MAX_LINES_ABOVE_HEADER + 1]):
        for delimiter in "" if line.startswith("# ") else ",;\t|":
            with contextlib.suppress(csv.Error):
                cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
                names = [cell.strip().lower() for cell in cells if cell.strip()[:1].isalpha()]
                merits[number, delimiter] = (not _PHOTO_COLUMNS.isdisjoint(names), len(names))
    return max(merits, key=merits.__getitem__)
