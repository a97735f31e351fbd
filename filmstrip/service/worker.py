"""The service's tasks, as the supervisor's workers take them."""

import time
import traceback
from collections.abc import Iterator
from contextlib import ExitStack

from filmstrip.service import status
from filmstrip.service.spool import remove_abandoned_uploads
from filmstrip.service.tasks import TASKS, Task, warm_up
from filmstrip.sources.source import Source
from filmstrip.sources.url import AllowList
from filmstrip.workers.child import Supervision
from filmstrip.workers.link import Header

# A killed server's pipes can close a moment before its locks do.
_LOCK_RELEASE_S = 0.05


def carry_out(order: Header, payload: bytes, supervision: Supervision) -> Header:
    assert supervision.judge
    try:
        if (kind := order.pop("kind")) == "warm up":
            warm_up()
            return {}
        with ExitStack() as stack:
            sources = [stack.enter_context(one) for one in _sources(order, kind, supervision)]
            task = Task(**order, sources=sources, payload=payload)
            for response in TASKS[kind](task, supervision.judge, supervision.note_progress):
                supervision.respond(response.SerializeToString())
    except Exception as error:
        if not status.is_expected(error):
            return {"traceback": traceback.format_exc()}
        _, reason, message = status.classify(error)
        return {"reason": reason, "message": message}
    return {}


def _sources(order: Header, kind: str, supervision: Supervision) -> Iterator[Source]:
    """Messages call each by the client's name for it."""
    allowed, max_bytes = AllowList(order.pop("allowed_urls")), order.pop("max_fetched_bytes")
    for place, name in zip(order.pop("places"), order.pop("names"), strict=True):
        yield supervision.source(
            place, name, is_photo=kind != "summarize", allowed=allowed, max_bytes=max_bytes
        )


def clean_up() -> None:
    time.sleep(_LOCK_RELEASE_S)
    remove_abandoned_uploads()
