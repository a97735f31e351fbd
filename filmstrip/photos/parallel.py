"""Work through many photos on all cores."""

from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

from triage_model.judge import core_count

# Each thread may hold a whole photo.
_MAX_THREADS = 8

_Result = TypeVar("_Result")


def map_photos(work: Callable[..., _Result], *arguments: Iterable[object]) -> list[_Result]:
    """Like `map`, on all cores."""
    return list(stream_photos(work, *arguments))


def stream_photos(
    work: Callable[..., _Result], *arguments: Iterable[object]
) -> Generator[_Result, None, None]:
    """Results in order, with few of them waiting to be taken."""
    thread_count = min(core_count(), _MAX_THREADS)
    pool, pending = ThreadPoolExecutor(thread_count, "photo"), deque[Future[_Result]]()
    try:
        for each in zip(*arguments, strict=True):
            pending.append(pool.submit(work, *each))
            if len(pending) > 4 * thread_count:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)
