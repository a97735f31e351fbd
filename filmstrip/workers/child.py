"""Inside a worker. It alone parses users' files, so a crash or a hang costs one task."""

import gc
import importlib
import os
import queue
import signal
import sys
import threading
import time
from collections.abc import Callable
from typing import Any, NoReturn

from filmstrip.sources.given import as_source
from filmstrip.sources.source import Source
from filmstrip.sources.url import Url, is_url
from filmstrip.workers.link import Header, Link
from filmstrip.workers.remote_judge import RemoteJudge

_REPORT_INTERVAL_S = 0.1
UNWINDING_S = 2
"""How long a dismissed worker has to remove its unfinished files."""


class Supervision:
    """What a task has of its supervisor."""

    def __init__(self, link: Link, fingerprint: str) -> None:
        self.judge = RemoteJudge(link, fingerprint) if fingerprint else None
        self.dismissed = threading.Event()
        """Set once the supervisor has gone. The task should then unwind."""
        self._link, self._lock = link, threading.Lock()
        self._orders: queue.SimpleQueue[tuple[Header, bytes]] = queue.SimpleQueue()
        self._share_done, self._fetched_bytes, self._reported_at = 0.0, 0, 0.0

    def note_progress(self, share_done: float = 0, *, fetched_bytes: int = 0) -> None:
        """From any thread. It is also the sign of life."""
        with self._lock:
            has_ended = self._share_done < 1 <= share_done
            self._share_done = max(self._share_done, float(share_done))
            self._fetched_bytes += fetched_bytes
            if has_ended or time.monotonic() - self._reported_at > _REPORT_INTERVAL_S:
                self._report("progress")

    def source(
        self, place: str, label: str | None = None, *, is_photo: bool = False, **fetching: Any
    ) -> Source:
        """Of a path or a URL. Its bytes count as signs of life, and a dismissal stops it."""
        if not is_url(place):
            return as_source(place, label, cancel=self.dismissed)
        from filmstrip.sources.remote import Fetching, RemoteSource

        how = Fetching(on_fetched=lambda count: self.note_progress(fetched_bytes=count), **fetching)
        return as_source(
            RemoteSource(Url.parse(place), how, is_photo=is_photo), cancel=self.dismissed
        )

    def respond(self, response: bytes) -> None:
        """Returns once it has been taken, so that a slow reader fills no buffer."""
        self._link.send({"kind": "response"}, response)
        self._orders.get()

    def listen(self) -> None:
        try:
            while True:
                header, payload = self._link.receive()
                if self.judge and header["kind"] == "answer":
                    self.judge.take_answer(header, payload)
                else:
                    self._orders.put((header, payload))
        except EOFError, OSError:
            self.dismissed.set()
            self._orders.put(({"kind": "dismissed"}, b""))

    def work(self, carry_out: Callable[[Header, bytes, Supervision], Header]) -> None:
        while not self.dismissed.is_set():
            header, payload = self._orders.get()
            if header["kind"] == "task":
                self._share_done = 0
                result = carry_out(header["task"], payload, self)
                with self._lock:
                    self._report("done", result=result)
                # PyAV's containers and frames sit in reference cycles, and hold a lot of memory.
                gc.collect()

    def _report(self, kind: str, **fields: object) -> None:
        counts = {"share_done": self._share_done, "fetched_bytes": self._fetched_bytes}
        self._fetched_bytes, self._reported_at = 0, time.monotonic()
        self._link.send({"kind": kind, **counts, **fields})


def main() -> NoReturn:
    """The arguments are a module of tasks, and the fingerprint of any model that is shared.

    The module has `carry_out(task, payload, supervision)`, which returns the task's result. It may
    have `clean_up()`, for when the supervisor has gone.
    """
    # Only the supervisor stops us, since it may want running tasks to finish.
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, signal.SIG_IGN)
    supervision = Supervision(_take_standard_streams(), sys.argv[2])
    tasks = importlib.import_module(sys.argv[1])
    gc.freeze()

    def leave() -> NoReturn:
        try:
            getattr(tasks, "clean_up", lambda: None)()
        finally:
            os._exit(0)

    def listen() -> None:
        supervision.listen()
        time.sleep(UNWINDING_S)
        leave()

    threading.Thread(target=listen, daemon=True).start()
    try:
        supervision.work(tasks.carry_out)
    finally:
        leave()


def _take_standard_streams() -> Link:
    """Libraries may print, or look at the input, and must not disturb the messages."""
    link = Link(os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb"))
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    return link
