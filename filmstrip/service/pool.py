"""Calls wait their turn for a worker, and hear from it without blocking the server."""

import asyncio
import time
from collections.abc import AsyncGenerator
from concurrent.futures import ThreadPoolExecutor

from filmstrip.service.call_log import CallRecord
from filmstrip.service.status import TimeLimitError, WorkerError, error_for
from filmstrip.workers.link import Header
from filmstrip.workers.supervisor import Supervisor, WorkerCrashedError, WorkerStalledError
from triage_model.runtime.judge import Judge

_PROGRESS_STEP = 0.02


class WorkerPool:
    """Each worker takes one call at a time."""

    def __init__(self, judge: Judge, worker_count: int, stall_seconds: float) -> None:
        self.supervisor = Supervisor("filmstrip.service.worker", judge, worker_count)
        self._worker_count, self._stall_seconds = worker_count, stall_seconds
        self._turns = asyncio.Semaphore(worker_count)
        self._waiters = ThreadPoolExecutor(worker_count, "call")

    async def warm_up(self) -> None:
        """Returns once every worker has loaded its libraries."""

        async def warm() -> None:
            async for _ in self.run({"kind": "warm up"}, b"", CallRecord("", "", "")):
                pass

        await asyncio.gather(*(warm() for _ in range(self._worker_count)))

    async def close(self) -> None:
        await asyncio.to_thread(self.supervisor.close)

    async def run(
        self, task: Header, payload: bytes, record: CallRecord
    ) -> AsyncGenerator[bytes | float]:
        """Yield the task's serialised responses, and between them the share done."""
        queued_at, loop = time.monotonic(), asyncio.get_running_loop()
        try:
            await self._turns.acquire()
        finally:
            record.queue_seconds = time.monotonic() - queued_at
        try:
            with self.supervisor.running(task, payload) as worker:
                yield (share_done := 0.0)
                while True:
                    try:
                        event = await loop.run_in_executor(
                            self._waiters, worker.next_event, self._stall_seconds
                        )
                    finally:
                        record.fetched_bytes = worker.fetched_bytes
                    if isinstance(event, dict):
                        break
                    if isinstance(event, bytes):
                        yield event
                    elif event >= min(share_done + _PROGRESS_STEP, 1) > share_done:
                        yield (share_done := event)
        except WorkerCrashedError:
            raise WorkerError("the worker crashed on this call; other calls are unharmed") from None
        except WorkerStalledError:
            raise TimeLimitError(
                f"the job made no progress for {self._stall_seconds:g} s, which is the limit"
            ) from None
        finally:
            self._turns.release()
        if "traceback" in event:
            raise RuntimeError(f"in the worker:\n{event['traceback']}")
        if "reason" in event:
            raise error_for(event["reason"], event["message"])
