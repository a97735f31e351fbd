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


def write_model_folder(
    network: TriageNetwork,
    folder: Path,
    training: dict[str, Any],
    *,
    descriptor_fingerprint: str | None = None,
) -> None:
    """Write the weights for torch, and the same modules traced for onnxruntime.

    Give `descriptor_fingerprint` if the first tower is still that of an earlier model.
    """
    network, has_layout = network.cpu().eval(), network.encoder.layout is not None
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
            output_names=["embeddings", "scores", *["subjects", "contents"] * has_layout],
            dynamic_axes={"pictures": {0: "count", 1: "height", 2: "width"}},
            opset_version=17,
            dynamo=False,
        )
        torch.onnx.export(
            network.head,
            (torch.zeros(1, network.encoder.width + model_folder.LAYOUT_WIDTH * has_layout),),
            folder / model_folder.HEAD_FILE,
            input_names=["differences"],
            output_names=["log_odds"],
            dynamic_axes={"differences": {0: "count"}},
            opset_version=17,
            dynamo=False,
        )
    fingerprint = hashlib.sha256(weights).hexdigest()[:16]
    manifest = {
        "format_version": model_folder.FORMAT_VERSION,
        "fingerprint": "+".join(filter(None, (descriptor_fingerprint, fingerprint))),
        "encoder": network.encoder_name,
        "has_layout": has_layout,
        "training": training,
    }
    (folder / model_folder.MANIFEST_FILE).write_text(json.dumps(manifest, indent=2) + "\n", "utf-8")
