"""Fit what `enhance` ships. Each takes a few minutes on one core.

Usage: python -m scripts.fit_enhancers DATA [scenery] [bank] [cast] [crop_rating] [tilt]

`crop_rating` and `tilt` read the maps of `scenery`, which is only exported. `bank` puts the
best-rated crop of each photo into the shipped bank, beside its colour pairs.

DATA holds scored-crops and rated-photos, of which only the `train` splits are read,
subjects/images and faces/smiles.
"""

import io
import itertools
import sys
import warnings
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
import onnx
import torch
from onnx import helper, numpy_helper
from PIL import Image

from filmstrip.jobs.model.bank import best_crop_entries
from filmstrip.jobs.model.rated_crops import read_rated_crops
from filmstrip.photos.load import load_photo
from scripts.judge.data import read_rows
from triage_model.enhance.bank import SHIPPED_BANK, read_bank
from triage_model.enhance.crop_rating import describe_boxes
from triage_model.enhance.networks import network_path
from triage_model.enhance.scenery import see_scenery
from triage_model.runtime.judge import load_judge
from triage_model.training.analogies import build_bank
from triage_model.training.crop_network import fit_crop_network
from triage_model.training.scenery_network import SceneryNetwork
from triage_model.training.slip_networks import fit_cast, fit_tilt
from triage_model.training.slips import cast_examples, tilt_example

_MIN_HALVED_COUNT = 4096


def export(network: torch.nn.Module, name: str, inputs: dict, free_axes: dict) -> None:
    """Large tables are stored at half precision."""
    file = io.BytesIO()
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            network,
            tuple(torch.tensor(value) for value in inputs.values()),
            file,
            input_names=list(inputs),
            dynamic_axes=free_axes,
            opset_version=17,
            dynamo=False,
        )
    model = onnx.load_from_string(file.getvalue())
    for table in model.graph.initializer:
        values, full_name = numpy_helper.to_array(table), table.name
        if values.dtype == np.float32 and values.size >= _MIN_HALVED_COUNT:
            table.CopyFrom(numpy_helper.from_array(values.astype(np.float16), f"{full_name}.half"))
            cast = helper.make_node("Cast", [table.name], [full_name], to=onnx.TensorProto.FLOAT)
            model.graph.node.insert(0, cast)
    onnx.save(model, network_path(name))


def export_scenery() -> None:
    inputs = {"picture": np.zeros((1, 224, 352, 3), np.uint8)}
    export(SceneryNetwork().eval(), "scenery", inputs, {"picture": [1, 2]})


def export_crop_rating(network: torch.nn.Module) -> None:
    scenery = see_scenery(np.zeros((224, 352, 3), np.uint8))
    inputs = describe_boxes(scenery, np.tile([0.0, 0, 1, 1], (5, 1)))
    maps = dict.fromkeys(scenery._fields, (1, 2))
    free_axes = {**maps, "rows": [0, 2], "columns": [0, 2], "geometry": [0]}
    export(network, "crop_rating", inputs, {name: list(axes) for name, axes in free_axes.items()})


def seeded_photos(paths: list[Path]) -> Iterator[tuple[Image.Image, np.random.Generator]]:
    return ((load_photo(path), np.random.default_rng(seed)) for seed, path in enumerate(paths))


def main(data: Path, names: list[str]) -> None:
    rated = read_rated_crops(data / "scored-crops" / "crops.csv", "train")
    paths = [one.path for one in rated]
    rows = read_rows(data / "rated-photos" / "labels.csv", "train")
    unsplash = [data / "rated-photos/images" / r["file"] for r in rows if r["subset"] == "ss03"]
    if "scenery" in names:
        export_scenery()
    if "crop_rating" in names:
        photos = ((load_photo(one.path), one.boxes, one.ratings) for one in rated)
        export_crop_rating(fit_crop_network(photos))
    if "bank" in names:
        crops = build_bank([entry for one in rated for entry in best_crop_entries(one)], "")
        bank = replace(read_bank(), layouts=crops.layouts, aspects=crops.aspects, crops=crops.crops)
        with SHIPPED_BANK.open("wb") as file:
            bank.write(file)
    if "tilt" in names:
        network = fit_tilt(itertools.starmap(tilt_example, seeded_photos(2 * paths + unsplash)))
        lines, scenery, _ = tilt_example(*next(seeded_photos(paths)))
        export(network, "tilt", {"lines": lines[None], **scenery._asdict()}, {})
    if "cast" in names:
        paths += sorted((data / "subjects" / "images").iterdir())
        paths += sorted((data / "faces" / "smiles").iterdir())[1::4] + unsplash[1::2]
        examples = [
            example
            for photo, random in seeded_photos(paths)
            for example in cast_examples(photo, load_judge(), random)
        ]
        export(fit_cast(examples), "cast", {"features": examples[0][0][None]}, {})


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:] or ["scenery", "bank", "cast", "crop_rating", "tilt"])
