"""Where a batch runs: in local processes, or on a Dask cluster."""

import functools
import logging
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing, contextmanager
from typing import Any

from filmstrip.jobs.batch.isolation import Children, run_on_cluster
from triage_model.errors import ServerError, needs_extra

type Submit = Callable[[dict[str, Any]], Future[dict[str, Any]]]

_CONNECT_TIMEOUT_S = 10
_WORKER_WAIT_S = 120


@contextmanager
def local_processes(count: int) -> Iterator[Submit]:
    pool = ThreadPoolExecutor(count, "batch")
    try:
        with closing(Children()) as children:
            yield lambda task: pool.submit(children.run, task)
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
