"""MediaPipe's face detector and face mesh, loaded on first use."""

import functools
import threading
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from triage_model.pictures import Floats
from triage_model.runtime.onnx_session import load_session

if TYPE_CHECKING:
    from onnxruntime import InferenceSession

INPUT_SIDE_PX = 192

type _Name = Literal["detector", "mesh"]
_loading = {"detector": threading.Lock(), "mesh": threading.Lock()}


def run_network(name: _Name, picture: Floats) -> list[Floats]:
    outputs: list[Floats] = load_network(name).run(None, {"input_1": picture[None]})
    return outputs


def load_network(name: _Name) -> "InferenceSession":
    with _loading[name]:
        return _load(name)


@functools.cache
def _load(name: _Name) -> "InferenceSession":
    return load_session(Path(__file__).with_name(f"{name}.onnx"))
