"""What a worker does for each RPC."""

from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from google.protobuf.message import Message
from PIL import Image

from filmstrip.export.picture import encode_picture
from filmstrip.export.strip import draw_strip
from filmstrip.jobs.rank import examine_photos, rank_examined
from filmstrip.jobs.score import load_scorer, score_files
from filmstrip.jobs.summarize.delivery import gather
from filmstrip.jobs.summarize.picking import Picker
from filmstrip.results import Picked
from filmstrip.service import messages
from filmstrip.v1 import filmstrip_pb2 as pb
from triage_model.faces.networks import load_network
from triage_model.judge import Judge

OnProgress = Callable[[float], None]


@dataclass(frozen=True)
class Task:
    paths: list[str]
    names: list[str]
    """What the client calls each file. Only these may appear in messages."""
    tags: list[list[str]]
    scorer: str | None
    model: str | None
    options: bytes


def warm_up() -> None:
    Image.preinit()
    load_network("detector")
    load_network("mesh")


def _summarize(task: Task, judge: Judge, on_progress: OnProgress) -> Iterator[Message]:
    request = pb.SummarizeOptions.FromString(task.options)
    options = messages.options_from_message(request)
    picker = Picker(
        Path(task.paths[0]), options, judge, label=task.names[0], on_progress=on_progress
    )
    picks = []
    with closing(picker.picks()) as stream:
        for picked in stream:
            yield from messages.picked_to_messages(
                picked, messages.picture_format(request.thumbnail_format, None)
            )
            picks.append(Picked(picked.pick, picked.layout, None, picked.uniform_sample))
    yield pb.SummarizeResponse(report=pb.Report(warnings=picker.warnings))
    if strip_format := messages.picture_format(request.strip_format, "jpg"):
        strip = encode_picture(draw_strip(gather(picks, picker.warnings)), strip_format)
        yield from messages.file_to_messages(pb.FILE_ROLE_STRIP, strip)


def _rank(task: Task, judge: Judge, _: OnProgress) -> Iterator[Message]:
    names = [Path(name) for name in task.names]
    ranking, order = rank_examined(
        examine_photos([Path(p) for p in task.paths], names, judge), names, judge
    )
    yield messages.ranking_to_message(ranking, order, task.names)


def _score(task: Task, judge: Judge, _: OnProgress) -> Iterator[Message]:
    paths, names = ([Path(text) for text in texts] for texts in (task.paths, task.names))
    scores = score_files(paths, names, task.tags, judge, load_scorer(task.scorer, task.model))
    yield messages.scores_to_message(scores, task.names)


TASKS: dict[str, Callable[[Task, Judge, OnProgress], Iterator[Message]]] = {
    "summarize": _summarize,
    "rank": _rank,
    "score": _score,
}
