"""One way to load an ONNX file."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Any

from triage_model.errors import InputError

if TYPE_CHECKING:
    from onnxruntime import InferenceSession


def import_runtime() -> Any:
    # onnxruntime reports usage to its maker unless told not to before it loads.
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    return onnxruntime


def load_session(path: Path, graph: bytes | None = None) -> "InferenceSession":
    """A session that computes on the calling thread alone. Callers bring their own threads.

    `graph` is for a file that holds one among other things.
    """
    onnxruntime = import_runtime()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    # A memory plan would be made, and paid for, once for each shape of picture.
    options.enable_mem_pattern = False
    options.log_severity_level = 4
    try:
        graph = path.read_bytes() if graph is None else graph
        return onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])
    except Exception as error:  # onnxruntime's errors share no narrower base class.
        raise InputError(f"{path} is not a usable ONNX model") from error
