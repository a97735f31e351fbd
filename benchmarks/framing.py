"""Pairs of crops that people voted on, each crop ranked as a photo. Nothing is fitted to them."""

import csv
from pathlib import Path

import numpy as np
from PIL import Image

from benchmarks.ablation import FACE_TERMS, without
from benchmarks.harness import print_table
from benchmarks.inputs import Inputs
from filmstrip.photos.examine import examine_photo
from filmstrip.photos.parallel import map_photos
from filmstrip.sources.given import photo_source
from triage_model.ranking.evidence import Evidence
from triage_model.ranking.policy import rank_pictures
from triage_model.runtime.judge import Judge, load_judge

_WIDTH_PX = 640
_EDGES = ("left", "top", "right", "bottom")


def report(inputs: Inputs, repeat_count: int) -> None:
    folder, judge = inputs.footage.parent / "framing-votes", load_judge()
    pairs = clear_pairs(folder)
    evidence = map_photos(lambda pair: examine_pair(folder, pair, judge), pairs)
    print_table(f"{len(pairs):,} clear pairs of framing votes", figures(pairs, evidence, judge))


def clear_pairs(folder: Path) -> list[dict[str, str]]:
    with (folder / "pairs.csv").open(newline="") as file:
        return [r for r in csv.DictReader(file) if abs(int(r["a_votes"]) - int(r["b_votes"])) >= 3]


def examine_pair(folder: Path, pair: dict[str, str], judge: Judge) -> list[Evidence]:
    with Image.open(folder / "images" / pair["file"]) as photo:
        crops = []
        for box in _boxes(pair) * (photo.size * 2):
            size = (_WIDTH_PX, round(_WIDTH_PX * (box[3] - box[1]) / (box[2] - box[0])))
            crops.append(photo.convert("RGB").resize(size, Image.Resampling.LANCZOS, tuple(box)))
    return [examine_photo(photo_source(crop), judge) for crop in crops]


def figures(
    pairs: list[dict[str, str]], evidence: list[list[Evidence]], judge: Judge
) -> list[list[str]]:
    votes = np.array([int(pair["a_votes"]) - int(pair["b_votes"]) for pair in pairs])
    is_same_zoom = np.array([pair["same_size"] == "1" for pair in pairs])

    def row(name: str, merits: np.ndarray) -> list[str]:
        right = (np.sign((merits[:, 0] - merits[:, 1]) * votes) + 1) / 2
        return [name, f"{right.mean():.1%}", f"{right[is_same_zoom].mean():.1%}"]

    boxes = np.array([_boxes(pair) for pair in pairs])
    offsets = np.linalg.norm(boxes[..., :2] + boxes[..., 2:] - 1, axis=2)
    rows = [["Method", "All pairs", "Same zoom"], row("The crop nearer the middle", -offsets)]
    for name, terms in (
        ("Filmstrip", ()),
        ("With no framing term", ("framing",)),
        ("With no preference term", ("preference",)),
        ("With no face terms", FACE_TERMS),
    ):
        with without(*terms):
            rows.append(row(name, np.array([rank_pictures(judge, e).values for e in evidence])))
    return rows


def _boxes(pair: dict[str, str]) -> np.ndarray:
    return np.array([[pair[f"{side}_{edge}"] for edge in _EDGES] for side in "ab"], float)
