"""What every job asks of the model, whichever runtime answers."""

import functools
import importlib.util
import logging
import os
from abc import ABC, abstractmethod
from collections.abc import Sequence
from concurrent.futures import Future
from dataclasses import dataclass, field
from typing import Literal, Self, get_args

from triage_model.colour import mean_level
from triage_model.errors import OptionError, SetupError, needs_extra
from triage_model.pictures import Floats, Pixels
from triage_model.runtime.devices import card_problem, has_cuda_card
from triage_model.runtime.model_folder import LAYOUT_WIDTH, open_model_folder

Device = Literal["auto", "cpu", "cuda"]


@dataclass(frozen=True)
class Assessment:
    """The model's view of one picture."""

    embedding: Floats
    score: float
    """The predicted human rating, 0 to 1."""
    damage: float
    """The share of the rating that faults cost, 0 to 1. A plain scene, well shot, has none."""
    framing: float = 0
    """In log-odds. This and the rest come from the layout tower, which a model may lack."""
    lettering: float = 0
    """The probability of a title, credits or subtitles."""
    dissolve: float = 0
    """The probability that two pictures are mixed."""
    subject: Floats | None = None
    """Where the main subject is, 0 to 1, on a square grid that is stretched over the picture."""
    content: Floats | None = None
    """A unit vector for what the picture shows."""
    level: float = field(default=128, kw_only=True)
    """The picture's mean luma, of 255."""

    @classmethod
    def from_outputs(cls, outputs: Sequence[Floats], row: int, picture: Pixels) -> Self:
        """From the encoder's outputs for a batch, in which `picture` has this row."""
        embedding, scores, *maps = (output[row] for output in outputs)
        return cls(embedding, *scores.tolist(), *maps, level=mean_level(picture))

    @property
    def descriptor(self) -> Floats:
        """The first tower's part of the embedding, on which banks and scorers are fitted."""
        return self.embedding if self.content is None else self.embedding[:-LAYOUT_WIDTH]


class Judge(ABC):
    """A loaded model. Any number of threads may share one."""

    device = "cpu"
    fingerprint: str
    """Of its weights."""

    @property
    def descriptor_fingerprint(self) -> str:
        """Of the weights behind `Assessment.descriptor`, which outlast changes to the rest."""
        return self.fingerprint.partition("+")[0]

    @abstractmethod
    def assess(self, picture: Pixels) -> Future[Assessment]:
        """Start to embed and score a picture of any size."""

    @abstractmethod
    def compare(self, first: Floats, second: Floats) -> Floats:
        """For each row of two stacks of embeddings, the log-odds that the first is preferred."""


def check_device(device: Device) -> None:
    if device not in get_args(Device):
        raise OptionError(f"device is {device!r}; choose from {', '.join(get_args(Device))}")
    if device == "cuda" and not has_cuda_card():
        raise SetupError("device cuda was asked for, but there is no CUDA card")


def load_judge(
    model: str | os.PathLike[str] | None = None,
    device: Device = "auto",
    *,
    long_running: bool = False,
) -> Judge:
    """The judge for a model folder, loaded once per process.

    `auto` takes a GPU only for `long_running` work: starting torch takes longer than one job does.
    """
    check_device(device)
    if device == "auto" and long_running and has_cuda_card():
        device = "cuda" if _torch_can_use_card() else "cpu"
    folder = open_model_folder(model)
    # A forked child inherits the cache but not the judge's threads, hence the process id.
    return _cached_judge(
        str(folder.path.resolve()), folder.fingerprint, device == "cuda", os.getpid()
    )


def _torch_can_use_card() -> bool:
    has_extra = all(importlib.util.find_spec(name) for name in ("torch", "timm"))
    problem = card_problem() if has_extra else "it needs the gpu extra: pip install '.[gpu]'"
    if problem:
        logging.getLogger(__name__).warning("the CUDA card is not used: %s", problem)
    return not problem


@functools.lru_cache(maxsize=4)
def _cached_judge(path: str, _fingerprint: str, on_cuda: bool, _process_id: int) -> Judge:
    folder = open_model_folder(path)
    if on_cuda:
        with needs_extra("gpu", "device cuda"):
            from triage_model.runtime.torch_judge import TorchJudge
        return TorchJudge(folder, "cuda")
    from triage_model.runtime.onnx_judge import OnnxJudge

    return OnnxJudge(folder)
