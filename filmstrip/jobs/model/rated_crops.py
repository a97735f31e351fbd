"""Read people's ratings of the crops of photos."""

from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from filmstrip.disk.table import Row, read_table

EDGES = ("left", "top", "right", "bottom")


@dataclass(frozen=True)
class RatedCrops:
    path: Path
    boxes: np.ndarray
    """One a row, with its edges in shares of the photo."""
    ratings: np.ndarray


def holds_rated_crops(path: Path) -> bool:
    return path.suffix.lower() == ".csv" and set(EDGES) <= set(read_table(path, {}).columns)


def read_rated_crops(path: Path, split: str) -> list[RatedCrops]:
    """From a CSV with the columns file, left, top, right, bottom and rating, and perhaps split."""
    rows: dict[str, list[Row]] = defaultdict(list)
    for row in read_table(path, {}).rows_with("file", *EDGES, "rating"):
        if (row.text("split").lower() or "train") == split:
            rows[row.text("file")].append(row)
    return [
        RatedCrops(
            some[0].photo("file"),
            np.array([read_box(row) for row in some]),
            np.array([row.number("rating") for row in some]),
        )
        for some in rows.values()
    ]


def read_box(row: Row) -> list[float]:
    left, top, right, bottom = box = [row.number(edge) for edge in EDGES]
    if not (0 <= left < right <= 1 and 0 <= top < bottom <= 1):
        raise row.error("the edges must be shares of the photo, from 0 to 1, and enclose something")
    return box
