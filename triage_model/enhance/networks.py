"""The small networks that only `enhance` uses. scripts/fit_enhancers.py makes them."""

import functools
from pathlib import Path
from typing import Literal

import numpy as np

from triage_model.pictures import Floats
from triage_model.runtime.onnx_session import load_session

type NetworkName = Literal["cast", "crop_rating", "tilt"]


def network_path(name: NetworkName) -> Path:
    return Path(__file__).with_name(f"{name}.onnx")


_session = functools.cache(load_session)


def prepare_network(name: NetworkName) -> None:
    """Load it ahead of its use, while there is other work to wait for."""
    _session(network_path(name))


def run_network(name: NetworkName, **inputs: np.ndarray) -> Floats:
    return np.asarray(_session(network_path(name)).run(None, inputs)[0], np.float32)
