"""The worker process. It alone parses users' files, so a crash or a hang costs one call."""

import gc
import os
import queue
import sys
import threading
import traceback
from multiprocessing.connection import Connection
from typing import NoReturn

from filmstrip.service import status
from filmstrip.service.link import Header, Link
from filmstrip.service.remote_judge import RemoteJudge
from filmstrip.service.tasks import TASKS, Task, warm_up


def _listen(
    link: Link, judge: RemoteJudge, orders: queue.SimpleQueue[tuple[Header, bytes]]
) -> NoReturn:
    try:
        while True:
            header, payload = link.receive()
            if header["kind"] == "answer":
                judge.take_answer(header, payload)
            else:
                orders.put((header, payload))
    finally:
        os._exit(0)  # The server has gone.


def main() -> NoReturn:
    """The arguments are the descriptor of the link to the server, and its model's fingerprint."""
    link = Link(Connection(int(sys.argv[1])))
    judge = RemoteJudge(link, sys.argv[2])
    orders: queue.SimpleQueue[tuple[Header, bytes]] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(link, judge, orders), daemon=True).start()
    warm_up()
    gc.freeze()
    while True:
        header, payload = orders.get()
        if header["kind"] == "ping":
            link.send("done")
            continue
        task = Task(**header["task"], payload=payload)
        try:
            for response in TASKS[header["kind"]](
                task, judge, lambda share: link.send("progress", share=share)
            ):
                link.send("response", response.SerializeToString())
                # Wait until the client has taken it, so that a slow reader fills no buffer.
                orders.get()
        except Exception as error:
            if not status.is_expected(error):
                traceback.print_exc()
            _, reason, message = status.classify(error)
            link.send("error", reason=reason, message=message)
        else:
            link.send("done")
        # PyAV's containers and frames sit in reference cycles, and hold a lot of memory.
        gc.collect()
