"""A model on disk: a folder of ONNX and safetensors files, described by a versioned manifest."""

import json
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, get_args

from triage_model.errors import InputError, MissingInputError

EncoderName = Literal["mobilenet", "vgg16", "alexnet"]

FORMAT_VERSION = 2
LAYOUT_WIDTH = 128
"""The layout tower's part of the embedding, which comes last."""

MANIFEST_FILE = "model.json"
ENCODER_FILE = "encoder.onnx"
HEAD_FILE = "head.onnx"
WEIGHTS_FILE = "weights.safetensors"

_SHIPPED_FOLDER = Path(__file__).parents[1] / "weights"


@dataclass(frozen=True)
class ModelFolder:
    path: Path
    fingerprint: str
    """Changes with the weights. Before any `+` stands the model that gave the first tower."""
    encoder_name: EncoderName
    has_layout: bool
    training: dict[str, Any]
    """How the model was trained, for the record."""


def open_model_folder(path: str | os.PathLike[str] | None = None) -> ModelFolder:
    """Read the manifest of the model in `path`, or of the shipped model."""
    folder = _SHIPPED_FOLDER if path is None else Path(path)
    for name in (MANIFEST_FILE, ENCODER_FILE, HEAD_FILE, WEIGHTS_FILE):
        if not (folder / name).is_file():
            raise MissingInputError(f"{folder} is not a model folder: it has no {name}")
    try:
        manifest = json.loads((folder / MANIFEST_FILE).read_bytes())
        if (version := manifest["format_version"]) > FORMAT_VERSION:
            raise InputError(
                f"{folder} has model format {version}, and this Filmstrip reads up to format "
                f"{FORMAT_VERSION}: upgrade Filmstrip"
            )
        if manifest["encoder"] not in get_args(EncoderName):
            raise ValueError(f"unknown encoder {manifest['encoder']}")
        has_layout = version > 1 and manifest["has_layout"]
        return ModelFolder(
            folder, manifest["fingerprint"], manifest["encoder"], has_layout, manifest["training"]
        )
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise InputError(f"{folder / MANIFEST_FILE} is damaged: {error!r}") from error
