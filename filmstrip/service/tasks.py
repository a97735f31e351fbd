"""What a worker does for each RPC."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from google.protobuf.message import Message
from PIL import Image

from filmstrip.jobs.enhance.editing import edit_photo
from filmstrip.jobs.rank import rank_sources
from filmstrip.jobs.score import load_scorer, score_files
from filmstrip.jobs.summarize.picking import Picker
from filmstrip.service.messages import photos
from filmstrip.service.messages.summary import (
    summary_responses,
)
from filmstrip.service.messages.summary_options import (
    export_options_from_message,
    options_from_message,
)
from filmstrip.sources.source import Source
from filmstrip.v1 import filmstrip_pb2 as pb
from triage_model.enhance.bank import read_bank
from triage_model.measure.faces.networks import load_network
from triage_model.runtime.judge import Judge

type OnProgress = Callable[[float], None]


@dataclass(frozen=True)
class Task:
    sources: list[Source]
    tags: list[list[str]]
    scorer: str | None
    model: str | None
    bank: str | None
    lut_size_bytes: int
    payload: bytes
    """Any colour table, and then the options message."""

    @property
    def names(self) -> list[str]:
        return [source.label for source in self.sources]


def warm_up() -> None:
    Image.preinit()
    load_network("detector")
    load_network("mesh")


def _summarize(task: Task, judge: Judge, on_progress: OnProgress) -> Iterator[Message]:
    sent = pb.SummarizeOptions.FromString(task.payload[task.lut_size_bytes :])
    options = options_from_message(sent, task.payload[: task.lut_size_bytes])
    picker = Picker(task.sources[0], options, judge, bank=task.bank, on_progress=on_progress)
    return summary_responses(picker, sent, export_options_from_message(sent))


def _enhance(task: Task, judge: Judge, _: OnProgress) -> Iterator[Message]:
    options = photos.enhance_options_from_message(pb.EnhanceOptions.FromString(task.payload))
    result = edit_photo(task.sources[0], options, judge, read_bank(task.bank))
    return photos.enhancement_to_messages(result)


def _rank(task: Task, judge: Judge, _: OnProgress) -> Iterator[Message]:
    ranking, order = rank_sources(task.sources, judge)
    yield photos.ranking_to_message(ranking, order, task.names)


def _score(task: Task, judge: Judge, _: OnProgress) -> Iterator[Message]:
    scores = score_files(task.sources, task.tags, judge, load_scorer(task.scorer, task.model))
    yield photos.scores_to_message(scores, task.names)


TASKS: dict[str, Callable[[Task, Judge, OnProgress], Iterator[Message]]] = {
    "summarize": _summarize,
    "enhance": _enhance,
    "rank": _rank,
    "score": _score,
}
