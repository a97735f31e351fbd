"""Where a batch runs: in local workers, or in those of a Dask cluster's machines."""

import functools
import logging
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing, contextmanager
from typing import Any

from filmstrip.workers.supervisor import Supervisor, WorkerCrashedError, WorkerStalledError
from triage_model.errors import ServerError, needs_extra
from triage_model.runtime.devices import has_cuda_card
from triage_model.runtime.judge import Device, Judge, load_judge

type Task = dict[str, Any]
type Submit = Callable[[Task], Future[dict[str, Any]]]

_TASKS_MODULE = "filmstrip.jobs.batch.worker"
_CONNECT_TIMEOUT_S = 10
_WORKER_WAIT_S = 120
_starting = threading.Lock()


@contextmanager
def local_processes(count: int, model: str | None, device: Device) -> Iterator[Submit]:
    pool = ThreadPoolExecutor(count, "batch")
    try:
        with closing(Supervisor(_TASKS_MODULE, shared_judge(model, device))) as supervisor:
            yield lambda task: pool.submit(_run, supervisor, task)
    finally:
        pool.shutdown(cancel_futures=True)


@contextmanager
def cluster(address: str) -> Iterator[Submit]:
    """The scheduler hands a lost worker's videos to another."""
    with needs_extra("cluster", "--scheduler"):
        import distributed

    logging.getLogger("distributed").setLevel(logging.ERROR)
    try:
        client = distributed.Client(address, timeout=_CONNECT_TIMEOUT_S, set_as_default=False)
    except (OSError, ValueError) as error:
        raise ServerError(f"the scheduler at {address} cannot be reached: {error}") from error
    with client:
        try:
            client.wait_for_workers(1, _WORKER_WAIT_S)
        except TimeoutError as error:
            raise ServerError(f"the scheduler at {address} has no workers") from error
        yield functools.partial(client.get_executor(pure=False).submit, run_on_cluster)


def run_on_cluster(task: Task) -> dict[str, Any]:
    """The threads of a Dask worker share one supervisor, whose workers end when it does."""
    with _starting:
        supervisor = _lasting_supervisor(shared_judge(task["model"], task["device"]))
    return _run(supervisor, task)


def shared_judge(model: str | None, device: Device) -> Judge | None:
    """On a card, one model batches for all workers. On the CPU, each does best with its own."""
    if device == "cpu" or (device == "auto" and not has_cuda_card()):
        return None
    judge = load_judge(model, device, long_running=True)
    return None if judge.device == "cpu" else judge


@functools.cache
def _lasting_supervisor(judge: Judge | None) -> Supervisor:
    return Supervisor(_TASKS_MODULE, judge)


def _run(supervisor: Supervisor, task: Task) -> dict[str, Any]:
    try:
        with supervisor.running(task) as worker:
            while not isinstance(event := worker.next_event(task["stall_s"]), dict):
                pass
            return event
    except WorkerStalledError:
        return {"cause": f"made no progress for {task['stall_s']:g} s, and was given up"}
    except WorkerCrashedError:
        return {"cause": "the process that decoded it crashed or was killed"}
