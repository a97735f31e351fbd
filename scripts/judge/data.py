"""The public data sets that the shipped judge learns from, and their splits."""

import argparse
import csv
from collections import defaultdict
from pathlib import Path

import numpy as np
from PIL import Image

# One in this many of the sets that come with no split is never trained on.
_HELD_OUT_EVERY = 5


def parse_folders(description: str | None) -> tuple[Path, Path]:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", type=Path, help="the folder of data sets")
    parser.add_argument("work", type=Path, help="where the steps leave files for each other")
    arguments = parser.parse_args()
    arguments.work.mkdir(parents=True, exist_ok=True)
    return arguments.data, arguments.work


def read_rows(path: Path, split: str) -> list[dict[str, str]]:
    with path.open(newline="", encoding="utf-8") as file:
        return [row for row in csv.DictReader(file) if row["split"] == split]


def read_picture(path: Path) -> Image.Image:
    with Image.open(path) as picture:
        return picture.convert("RGB")


def rated_crops(data: Path, split: str) -> dict[Path, np.ndarray]:
    """For each photo, rows of left, top, right, bottom and a rating from 1 to 5."""
    crops = defaultdict(list)
    for row in read_rows(data / "scored-crops/crops.csv", split):
        values = [row[name] for name in ("left", "top", "right", "bottom", "rating")]
        crops[data / "scored-crops/images" / row["file"]].append(values)
    return {path: np.array(rows, np.float32) for path, rows in crops.items()}


def masked_photos(data: Path, split: str) -> dict[Path, Path]:
    """Each photo with the mask of its subject."""
    photos, masks = (sorted((data / "subjects" / name).iterdir()) for name in ("images", "masks"))
    return {
        photo: mask
        for number, (photo, mask) in enumerate(zip(photos, masks, strict=True))
        if (number % _HELD_OUT_EVERY == 0) == (split == "val")
    }


def sound_photos(data: Path) -> list[Path]:
    """Upright, well-rated photos of the train split, whose framing is their photographer's."""
    rows = read_rows(data / "rated-photos/labels.csv", "train")
    return [
        data / "rated-photos/images" / row["file"]
        for row in rows
        if row["subset"] != "ss01" and float(row["mos"]) >= 0.5
    ]


def closed_eyed_faces(data: Path, split: str) -> list[Path]:
    """Split in blocks, since neighbours can be one person."""
    paths = sorted((data / "faces/closed").iterdir())
    return [
        path
        for number, path in enumerate(paths)
        if (number // 30 % _HELD_OUT_EVERY == 0) == (split == "val")
    ]


def faces_for_teacher(data: Path) -> list[dict[str, str]]:
    """Head shots of the train split. Odd looks are mostly among those with no smile."""
    rows = read_rows(data / "faces/smiles.csv", "train")
    return [row for number, row in enumerate(rows) if row["smile"] == "0" or number % 3 == 0]
