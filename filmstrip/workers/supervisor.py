"""Start workers, hand them tasks, and replace those that crash, hang or are abandoned."""

import contextlib
import logging
import os
import queue
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from typing import Any

from filmstrip.workers.child import UNWINDING_S, main
from filmstrip.workers.link import Header, Link
from filmstrip.workers.remote_judge import QUESTIONS, answer_question
from triage_model.runtime.judge import Judge

_log = logging.getLogger(__name__)

# Out of reach of Ctrl-C, even while Python starts.
if sys.platform == "win32":
    _OWN_GROUP: dict[str, Any] = {"creationflags": subprocess.CREATE_NEW_PROCESS_GROUP}
else:
    _OWN_GROUP: dict[str, Any] = {"process_group": 0}


class WorkerCrashedError(Exception):
    """The process ended in the middle of a task."""


class WorkerStalledError(Exception):
    """The process gave no sign of life for too long."""


class Worker:
    """One process, with a thread that listens to it and one that writes to it.

    It is no `multiprocessing.Process`, which would run the caller's script again, and which a
    Dask worker may not start.
    """

    def __init__(self, module: str, judge: Judge | None) -> None:
        # The same modules as here, and none from the current folder.
        code = f"import sys; sys.path[:] = {sys.path!r}; from {main.__module__} import main; main()"
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-c", code, module, judge.fingerprint if judge else ""],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env={"OPENBLAS_NUM_THREADS": "1"} | os.environ,
            **_OWN_GROUP,
        )
        assert self._process.stdin and self._process.stdout
        self._input, self._output = self._process.stdin, self._process.stdout
        self._link, self._judge = Link(self._output, self._input), judge
        self._outbox: queue.SimpleQueue[tuple[Header, bytes] | None] = queue.SimpleQueue()
        self._events: queue.SimpleQueue[tuple[Header, bytes]] = queue.SimpleQueue()
        self._heard_at, self._owes_receipt = 0.0, False
        self.is_busy, self.fetched_bytes = False, 0
        for job in (self._listen, self._write):
            threading.Thread(target=job, name="worker", daemon=True).start()

    @property
    def is_alive(self) -> bool:
        return self._process.poll() is None

    def begin(self, task: Header, payload: bytes = b"") -> None:
        self.is_busy, self.fetched_bytes = True, 0
        self._post({"kind": "task", "task": task}, payload)

    def next_event(self, stall_s: float) -> float | bytes | Header:
        """The share done, a response, or at the end the task's result."""
        if self._owes_receipt:
            self._post({"kind": "taken"})
        header, payload = self._await_message(stall_s)
        self._owes_receipt = header["kind"] == "response"
        match header["kind"]:
            case "progress":
                return float(header["share_done"])
            case "response":
                return payload
            case "done":
                self.is_busy = False
                return dict(header["result"])
        raise WorkerCrashedError

    def dismiss(self) -> None:
        """The end of its input tells it to unwind and leave."""
        self._outbox.put(None)

    def kill(self) -> None:
        self._process.kill()

    def end(self, patience_s: float = 0) -> None:
        with contextlib.suppress(subprocess.TimeoutExpired):
            self._process.wait(patience_s)
        self.kill()
        self._process.wait()

    def _await_message(self, stall_s: float) -> tuple[Header, bytes]:
        self._heard_at = time.monotonic()
        while (patience_s := self._heard_at + stall_s - time.monotonic()) > 0:
            with contextlib.suppress(queue.Empty):
                return self._events.get(timeout=min(patience_s, threading.TIMEOUT_MAX))
        raise WorkerStalledError

    def _post(self, header: Header, payload: bytes = b"") -> None:
        """Never blocks, so a worker that stops reading holds up neither the model nor a caller."""
        self._outbox.put((header, payload))

    def _write(self) -> None:
        with contextlib.suppress(OSError), self._input:
            while message := self._outbox.get():
                self._link.send(*message)

    def _listen(self) -> None:
        try:
            while True:
                header, payload = self._link.receive()
                self._heard_at = time.monotonic()
                self.fetched_bytes += header.get("fetched_bytes", 0)
                if self._judge and header["kind"] in QUESTIONS:
                    answer_question(self._judge, header, payload, self._post, self._model_failed)
                else:
                    self._events.put((header, payload))
        except EOFError, OSError:
            pass
        finally:
            self.end()
            self.dismiss()
            self._output.close()
            self._events.put(({"kind": "exit"}, b""))

    def _model_failed(self, error: BaseException) -> None:
        _log.error("the model failed", exc_info=error)
        self.kill()


class Supervisor:
    """Lends a worker to each task, from any thread. Callers bound how many run at once.

    Args:
        module: Holds the tasks. See `filmstrip.workers.child.main`.
        judge: A model that the workers share.
        warm_count: How many workers to keep started even while none is needed.
    """

    def __init__(self, module: str, judge: Judge | None = None, warm_count: int = 0) -> None:
        self._module, self._judge, self._warm_count = module, judge, warm_count
        self._lock, self._is_closed = threading.Lock(), False
        self._workers: set[Worker] = set()
        self._idle = [self._start() for _ in range(warm_count)]
        self.restart_count = 0

    @contextlib.contextmanager
    def running(self, task: Header, payload: bytes = b"") -> Iterator[Worker]:
        """Leaving before the result kills the worker, which stops even a hung decoder at once."""
        with self._lock:
            if self._is_closed:
                raise WorkerCrashedError
            worker = self._idle.pop() if self._idle else self._start()
            if not worker.is_alive:
                self._drop(worker)
                worker = self._start()
        try:
            worker.begin(task, payload)
            yield worker
        finally:
            with self._lock:
                if not worker.is_busy:
                    self._idle.append(worker)
                elif not self._is_closed:
                    self._drop(worker)
                    if len(self._workers) < self._warm_count:
                        # Last in line, since it has yet to load its libraries.
                        self._idle.insert(0, self._start())

    def close(self) -> None:
        with self._lock:
            self._is_closed = True
        deadline = time.monotonic() + UNWINDING_S + 1
        for worker in self._workers:
            worker.dismiss()
        for worker in self._workers:
            worker.end(max(deadline - time.monotonic(), 0))

    def _start(self) -> Worker:
        self._workers.add(worker := Worker(self._module, self._judge))
        return worker

    def _drop(self, worker: Worker) -> None:
        worker.kill()
        self._workers.remove(worker)
        self.restart_count += 1
