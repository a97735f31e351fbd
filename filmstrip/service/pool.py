"""The server's side of its worker processes."""

import asyncio
import contextlib
import logging
import multiprocessing
import subprocess
import threading
import time
from collections.abc import AsyncGenerator
from concurrent.futures import Future
from typing import Any

from filmstrip.child_process import python_command
from filmstrip.service.link import Header, Link
from filmstrip.service.remote_judge import answer_question
from filmstrip.service.status import TimeLimitError, WorkerError, error_for
from triage_model.runtime.judge import Judge

_log = logging.getLogger(__name__)

_PROGRESS_STEP = 0.02


class _Worker:
    """One process, and the thread that listens to it."""

    def __init__(self, judge: Judge) -> None:
        ours, theirs = multiprocessing.Pipe()
        with theirs:
            self._process = subprocess.Popen(
                [
                    *python_command("filmstrip.service.worker"),
                    str(theirs.fileno()),
                    judge.fingerprint,
                ],
                stdin=subprocess.DEVNULL,
                pass_fds=[theirs.fileno()],
                # Out of reach of Ctrl-C, which must let running calls finish.
                start_new_session=True,
            )
        self.link = Link(ours)
        self._judge, self._loop = judge, asyncio.get_running_loop()
        self._events: asyncio.Queue[tuple[Header, bytes]] = asyncio.Queue()
        self._heard_at = time.monotonic()
        self._listener = threading.Thread(target=self._listen, name="worker", daemon=True)
        self._listener.start()

    @property
    def is_alive(self) -> bool:
        return self._process.poll() is None

    def kill(self) -> None:
        self._process.kill()

    def wait(self) -> None:
        self._listener.join()

    async def next_event(self, stall_seconds: float) -> tuple[Header, bytes]:
        self._heard_at = time.monotonic()
        while (patience_s := self._heard_at + stall_seconds - time.monotonic()) > 0:
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(patience_s):
                    return await self._events.get()
        raise TimeLimitError(
            f"the job made no progress for {stall_seconds:g} s, which is the limit"
        )

    def _listen(self) -> None:
        try:
            while True:
                header, payload = self.link.receive()
                self._heard_at = time.monotonic()
                if header["kind"] not in ("assess", "compare"):
                    self._loop.call_soon_threadsafe(self._events.put_nowait, (header, payload))
                elif assessment := answer_question(self._judge, self.link, header, payload):
                    assessment.add_done_callback(self._kill_if_failed)
        except EOFError, OSError:
            pass
        finally:
            self.kill()
            self._process.wait()
            self.link.close()
            self._loop.call_soon_threadsafe(self._events.put_nowait, ({"kind": "exit"}, b""))

    def _kill_if_failed(self, assessment: Future[Any]) -> None:
        if error := assessment.exception():
            _log.error("the model failed", exc_info=error)
            self.kill()


class WorkerPool:
    """Each worker takes one call at a time. Other calls wait their turn."""

    def __init__(self, judge: Judge, worker_count: int, stall_seconds: float) -> None:
        self._judge, self._stall_seconds = judge, stall_seconds
        self._workers = {_Worker(judge) for _ in range(worker_count)}
        self._idle = list(self._workers)
        self._turns = asyncio.Semaphore(worker_count)

    async def warm_up(self) -> None:
        """Returns once every worker has loaded its libraries."""

        async def ping() -> None:
            async for _ in self.run("ping", {}):
                pass

        await asyncio.gather(*(ping() for _ in self._workers))

    async def close(self) -> None:
        for worker in self._workers:
            worker.kill()
        for worker in list(self._workers):
            await asyncio.to_thread(worker.wait)

    async def run(
        self, kind: str, task: Header, payload: bytes = b""
    ) -> AsyncGenerator[bytes | float]:
        """Yield the task's serialised responses, and between them the share done.

        Closing the generator early kills the worker, which stops even a hung decoder at once.
        """
        async with self._turns:
            worker = self._idle.pop()
            if not worker.is_alive:
                worker = self._replace(worker)
            is_finished, share_done = False, 0.0
            try:
                await _send(worker, kind, payload, task=task)
                yield share_done
                while not is_finished:
                    header, payload = await worker.next_event(self._stall_seconds)
                    is_finished = header["kind"] in ("done", "error")
                    if (
                        header["kind"] == "progress"
                        and header["share"] >= min(share_done + _PROGRESS_STEP, 1) > share_done
                    ):
                        share_done = header["share"]
                        yield float(share_done)
                    elif header["kind"] == "response":
                        yield payload
                        await _send(worker, "taken")
                    elif header["kind"] == "error":
                        raise error_for(header["reason"], header["message"])
                    elif header["kind"] == "exit":
                        raise WorkerError(
                            "the worker crashed on this call; other calls are unharmed"
                        )
            finally:
                self._idle.append(worker if is_finished else self._replace(worker))

    def _replace(self, worker: _Worker) -> _Worker:
        worker.kill()
        self._workers.remove(worker)
        self._workers.add(fresh := _Worker(self._judge))
        return fresh


async def _send(worker: _Worker, kind: str, payload: bytes = b"", **fields: object) -> None:
    # A dead worker is reported by its `exit` event.
    with contextlib.suppress(OSError):
        await asyncio.to_thread(worker.link.send, kind, payload, **fields)
