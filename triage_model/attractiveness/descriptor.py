"""The network behind a scorer's embedding. A scorer carries it, and so outlives any model."""

import functools
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from triage_model.pictures import Floats, Pixels, pad_for_encoder
from triage_model.runtime.model_folder import ENCODER_FILE, EncoderName, ModelFolder
from triage_model.runtime.onnx_session import load_session

if TYPE_CHECKING:
    from onnxruntime import InferenceSession


@dataclass(frozen=True)
class DescriptorNetwork:
    encoder_name: EncoderName
    graph: bytes = field(repr=False)
    """ONNX, from `pictures` to what a judge gives as `Assessment.descriptor`."""
    source: Path = field(default=Path(), compare=False)
    """The file that errors name."""

    def describe(self, picture: Pixels) -> Floats:
        padded = pad_for_encoder(picture, self.encoder_name)
        [descriptors] = _session(self).run(None, {"pictures": padded[None]})
        return np.asarray(descriptors[0], np.float32)


@functools.lru_cache(maxsize=2)
def _session(network: DescriptorNetwork) -> "InferenceSession":
    return load_session(network.source, network.graph)


def extract_descriptor_network(folder: ModelFolder) -> DescriptorNetwork:
    """Needs the train extra."""
    import onnx

    model, name = onnx.load(folder.path / ENCODER_FILE), "embeddings"
    if folder.has_layout:
        # The embedding joins the two towers' features, and the first tower's come first.
        [join] = (node for node in model.graph.node if name in node.output)
        name = join.input[0]
        model.graph.value_info.append(
            onnx.helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, [None, None])
        )
    part = onnx.utils.Extractor(model).extract_model(["pictures"], [name])
    return DescriptorNetwork(folder.encoder_name, part.SerializeToString())
