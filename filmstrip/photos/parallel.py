"""Work through many photos on all cores."""

from collections.abc import Callable, Generator, Iterable
from concurrent.futures import ThreadPoolExecutor

from triage_model.runtime.devices import core_count

# Each thread may hold a whole photo.
_MAX_THREADS = 8


def map_photos[Result](work: Callable[..., Result], *arguments: Iterable[object]) -> list[Result]:
    """Like `map`, on all cores."""
    return list(stream_photos(work, *arguments))


def stream_photos[Result](
    work: Callable[..., Result], *arguments: Iterable[object]
) -> Generator[Result]:
    """Results in order, with few of them waiting to be taken."""
    thread_count = min(core_count(), _MAX_THREADS)
    pool = ThreadPoolExecutor(thread_count, "photo")
    try:
        yield from pool.map(work, *arguments, buffersize=4 * thread_count)
    finally:
        pool.shutdown(cancel_futures=True)
