"""Fit what `enhance` ships. Each takes a few minutes on one core.

Usage: python scripts/fit_enhancers.py DATA [bank] [cast] [crop_rating] [tilt]

`bank` puts the best-rated crop of each photo into the shipped bank, beside its colour pairs.

DATA holds scored-crops/crops.csv, of which only the `train` split is read, subjects/images
and faces/smiles.
"""

import io
import sys
import warnings
from dataclasses import replace
from pathlib import Path

import numpy as np
import onnx
import torch
from onnx import helper, numpy_helper

from filmstrip.jobs.model.bank import best_crop_entries
from filmstrip.jobs.model.rated_crops import read_rated_crops
from filmstrip.photos.load import load_photo
from triage_model.enhance.bank import SHIPPED_BANK, read_bank
from triage_model.enhance.crop_rating import describe_boxes
from triage_model.enhance.networks import network_path
from triage_model.runtime.judge import load_judge
from triage_model.training.analogies import build_bank
from triage_model.training.crop_network import fit_crop_network
from triage_model.training.slip_networks import fit_cast, fit_tilt
from triage_model.training.slips import cast_examples, has_natural_skin, tilt_examples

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


def main(data: Path, names: list[str]) -> None:
    rated = read_rated_crops(data / "scored-crops" / "crops.csv", "train")
    paths = [one.path for one in rated]
    if "crop_rating" in names:
        network = fit_crop_network((load_photo(one.path), one.boxes, one.ratings) for one in rated)
        inputs = {"picture": np.zeros((1, 224, 352, 3), np.uint8)}
        inputs |= describe_boxes(rated[0].boxes, (352, 224))
        free_axes = {"picture": [1, 2], "rows": [0, 2], "columns": [0, 2], "geometry": [0]}
        export(network, "crop_rating", inputs, free_axes)
    if "bank" in names:
        crops = build_bank([entry for one in rated for entry in best_crop_entries(one)], "")
        bank = replace(read_bank(), layouts=crops.layouts, aspects=crops.aspects, crops=crops.crops)
        with SHIPPED_BANK.open("wb") as file:
            bank.write(file)
    if "tilt" in names:
        examples = [
            example
            for seed, path in enumerate(paths)
            for example in tilt_examples(load_photo(path), np.random.default_rng(seed))
        ]
        export(fit_tilt(examples), "tilt", {"lines": examples[0][0][None]}, {})
    if "cast" in names:
        judge, paths = load_judge(), paths + sorted((data / "subjects" / "images").iterdir())
        portraits = sorted((data / "faces" / "smiles").iterdir())[1::4]
        paths += [path for path in portraits if has_natural_skin(load_photo(path))]
        examples = [
            example
            for seed, path in enumerate(paths)
            for example in cast_examples(load_photo(path), judge, np.random.default_rng(seed))
        ]
        export(fit_cast(examples), "cast", {"features": examples[0][0][None]}, {})


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:] or ["bank", "cast", "crop_rating", "tilt"])
