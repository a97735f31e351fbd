"""What every job asks of the model, whichever runtime answers."""

import functools
import os
from abc import ABC, abstractmethod
from concurrent.futures import Future
from dataclasses import dataclass
from typing import Literal, get_args

from triage_model.errors import OptionError, needs_extra
from triage_model.model_folder import open_model_folder
from triage_model.pictures import Floats, Pixels

Device = Literal["auto", "cpu", "cuda"]


@dataclass(frozen=True)
class Assessment:
    """The model's view of one picture."""

    embedding: Floats
    score: float
    """The predicted human rating, 0 to 1."""
    damage: float
    """The share of the rating that faults cost, 0 to 1. A plain scene that is well shot has none."""


class Judge(ABC):
    """A loaded model. Any number of threads may share one."""

    @abstractmethod
    def assess(self, picture: Pixels) -> Future[Assessment]:
        """Start to embed and score a picture of any size."""

    @abstractmethod
    def compare(self, first: Floats, second: Floats) -> Floats:
        """For each row of two stacks of embeddings, the log-odds that the first is preferred."""


def core_count() -> int:
    """The cores that this process may run on."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def load_judge(model: str | os.PathLike[str] | None = None, device: Device = "auto") -> Judge:
    """The judge for a model folder, loaded once per process.

    For one job `auto` means the CPU, because starting torch takes longer than the job does.
    """
    if device not in get_args(Device):
        raise OptionError(f"device is {device!r}; choose from {', '.join(get_args(Device))}")
    folder = open_model_folder(model)
    # A forked child inherits the cache but not the judge's threads, hence the process id.
    return _cached_judge(
        str(folder.path.resolve()), folder.fingerprint, device == "cuda", os.getpid()
    )


@functools.lru_cache(maxsize=4)
def _cached_judge(path: str, _fingerprint: str, on_cuda: bool, _process_id: int) -> Judge:
    folder = open_model_folder(path)
    if on_cuda:
        with needs_extra("gpu", "device cuda"):
            from triage_model.torch_judge import TorchJudge
        return TorchJudge(folder, "cuda")
    from triage_model.onnx_judge import OnnxJudge

    return OnnxJudge(folder)
