"""The small networks that only `enhance` uses. scripts/fit_enhancers.py makes them."""

import functools
from pathlib import Path
from typing import Literal

import numpy as np

from triage_model.pictures import Floats
from triage_model.runtime.onnx_session import load_session

type NetworkName = Literal["cast", "crop_rating", "scenery", "tilt"]


def network_path(name: NetworkName) -> Path:
    return Path(__file__).with_name(f"{name}.onnx")


_session = functools.cache(load_session)


def prepare_network(name: NetworkName) -> None:
    """Load it ahead of its use, while there is other work to wait for."""
    _session(network_path(name))


def run_network(name: NetworkName, **inputs: np.ndarray) -> list[Floats]:
    outputs: list[Floats] = _session(network_path(name)).run(None, inputs)
    return outputs
