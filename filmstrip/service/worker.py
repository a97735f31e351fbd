"""The service's tasks, as the supervisor's workers take them."""

import time
import traceback

from filmstrip.service import status
from filmstrip.service.spool import remove_abandoned_uploads
from filmstrip.service.tasks import TASKS, Task, warm_up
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
        task = Task(**order, payload=payload)
        for response in TASKS[kind](task, supervision.judge, supervision.note_progress):
            supervision.respond(response.SerializeToString())
    except Exception as error:
        if not status.is_expected(error):
            return {"traceback": traceback.format_exc()}
        _, reason, message = status.classify(error)
        return {"reason": reason, "message": message}
    return {}


def clean_up() -> None:
    time.sleep(_LOCK_RELEASE_S)
    remove_abandoned_uploads()
