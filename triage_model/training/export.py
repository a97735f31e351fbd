"""Write a trained network as a model folder."""

import hashlib
import json
import warnings
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.torch
import torch

from triage_model.pictures import pad_for_encoder
from triage_model.runtime import model_folder
from triage_model.runtime.network import TriageNetwork


def write_model_folder(network: TriageNetwork, folder: Path, training: dict[str, Any]) -> None:
    """Write the weights for torch, and the same modules traced for onnxruntime."""
    network = network.cpu().eval()
    weights = safetensors.torch.save(
        {name: t.contiguous() for name, t in network.state_dict().items()}
    )
    (folder / model_folder.WEIGHTS_FILE).write_bytes(weights)
    example = pad_for_encoder(np.zeros((224, 384, 3), np.uint8), network.encoder_name)
    with warnings.catch_warnings():
        # The tracing exporter is deprecated, but it records no source paths in the file.
        warnings.simplefilter("ignore")
        torch.onnx.export(
            network.encoder,
            (torch.tensor(example[None]),),
            folder / model_folder.ENCODER_FILE,
            input_names=["pictures"],
            output_names=["embeddings", "scores"],
            dynamic_axes={"pictures": {0: "count", 1: "height", 2: "width"}},
            opset_version=17,
            dynamo=False,
        )
        torch.onnx.export(
            network.head,
            (torch.zeros(1, network.encoder.width),),
            folder / model_folder.HEAD_FILE,
            input_names=["differences"],
            output_names=["log_odds"],
            dynamic_axes={"differences": {0: "count"}},
            opset_version=17,
            dynamo=False,
        )
    manifest = {
        "format_version": model_folder.FORMAT_VERSION,
        "fingerprint": hashlib.sha256(weights).hexdigest()[:16],
        "encoder": network.encoder_name,
        "training": training,
    }
    (folder / model_folder.MANIFEST_FILE).write_text(json.dumps(manifest, indent=2) + "\n", "utf-8")
