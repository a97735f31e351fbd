"""A video that is open for one pass, with the threads that work on it."""

import threading
from collections.abc import Iterator
from concurrent.futures import CancelledError, Executor, ThreadPoolExecutor
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

from PIL import ImageFilter

from filmstrip.options import DecoderName
from filmstrip.sources.source import Source
from filmstrip.video.footage import Footage


@dataclass(frozen=True)
class Reading:
    footage: Footage
    pool: Executor
    """For work that decodes."""
    searcher: Executor
    """For work that waits on the pool."""

    def one_ahead[T](self, batches: Iterator[list[T]]) -> Iterator[list[T]]:
        """The next batch is made while this one is used, so that no core waits for another."""
        coming = self.searcher.submit(next, batches, None)
        while batch := coming.result():
            coming = self.searcher.submit(next, batches, None)
            yield batch


@contextmanager
def read_video(
    path: Path | Source,
    label: str,
    *,
    exact: bool,
    decoder_name: DecoderName,
    lut: ImageFilter.Color3DLUT | None,
) -> Iterator[Reading]:
    """On leaving, any decoding that is under way stops."""
    stopping = threading.Event()

    def check_stopping() -> None:
        if stopping.is_set():
            raise CancelledError

    footage = Footage(path, label, check_stopping, exact=exact, decoder_name=decoder_name, lut=lut)
    with closing(footage):
        pool = ThreadPoolExecutor(footage.thread_count, "decode")
        searcher = ThreadPoolExecutor(1, "search")
        try:
            yield Reading(footage, pool, searcher)
        finally:
            stopping.set()
            pool.shutdown(cancel_futures=True)
            searcher.shutdown()
