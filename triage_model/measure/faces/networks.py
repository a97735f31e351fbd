"""The four small networks that find and read faces, loaded on first use."""

import functools
import threading
from collections import defaultdict
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from triage_model.pictures import Floats
from triage_model.runtime.onnx_session import load_session

if TYPE_CHECKING:
    from onnxruntime import InferenceSession

INPUT_SIDE_PX = 192

type _Name = Literal["detector", "mesh", "iris", "expression"]
_loading = defaultdict[_Name, threading.Lock](threading.Lock)


def run_network(name: _Name, *inputs: Floats) -> list[Floats]:
    session = load_network(name)
    feed = {port.name: one[None] for port, one in zip(session.get_inputs(), inputs, strict=True)}
    outputs: list[Floats] = session.run(None, feed)
    return outputs


def begin_loading() -> None:
    """For a job that will soon search for faces, and has a core to spare until then."""
    threading.Thread(target=lambda: (load_network("detector"), load_network("mesh"))).start()


def load_network(name: _Name) -> "InferenceSession":
    with _loading[name]:
        return _load(name)


@functools.cache
def _load(name: _Name) -> "InferenceSession":
    return load_session(Path(__file__).with_name(f"{name}.onnx"))
