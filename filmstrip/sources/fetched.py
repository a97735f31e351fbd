"""The parts of a remote object that have been asked for, and the bytes that have come."""

import bisect
import tempfile
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from filmstrip.sources.streams import MAX_MEMORY_BYTES

# Large enough to outweigh a request, and small enough that a long span uses many connections.
_MAX_PART_BYTES = 4 << 20
# A gap smaller than this takes less time to fetch than to skip.
_MAX_MERGED_GAP_BYTES = 32 << 10


@dataclass(eq=False)
class Part:
    start: int
    stop: int
    is_planned: bool = False
    """It was asked for by `prefetch`, which knows where reading will end."""
    arrived_count: int = 0
    spool_start: int | None = None

    @property
    def missing(self) -> range:
        return range(self.start + self.arrived_count, self.stop)


class Fetched:
    """Parts never overlap, so each byte is fetched once. One thread at a time may use it."""

    def __init__(self) -> None:
        self._parts: list[Part] = []
        self._spool = tempfile.SpooledTemporaryFile(MAX_MEMORY_BYTES)  # noqa: SIM115
        self._spool_size_bytes = 0

    def close(self) -> None:
        self._spool.close()

    def part_at(self, position: int) -> Part | None:
        row = self._row_after(position)
        return self._parts[row - 1] if row and position < self._parts[row - 1].stop else None

    def claim(self, spans: Iterable[range], *, is_planned: bool = False) -> list[Part]:
        """New parts, for whatever of the spans has none yet."""
        claimed = []
        for span in _merged(spans):
            position = span.start
            while position < span.stop:
                if not (part := self.part_at(position)):
                    row = self._row_after(position)
                    next_start = self._parts[row].start if row < len(self._parts) else span.stop
                    stop = min(span.stop, next_start, position + _MAX_PART_BYTES)
                    self._parts.insert(row, part := Part(position, stop, is_planned))
                    claimed.append(part)
                position = part.stop
        return claimed

    def append(self, part: Part, data: bytes) -> None:
        if part.spool_start is None:
            part.spool_start = self._spool_size_bytes
            self._spool_size_bytes += part.stop - part.start
        self._spool.seek(part.spool_start + part.arrived_count)
        self._spool.write(data)
        part.arrived_count += len(data)

    def read(self, part: Part, position: int, count: int) -> bytes:
        """As many of the bytes as have come."""
        assert part.spool_start is not None
        self._spool.seek(part.spool_start + position - part.start)
        return self._spool.read(min(count, part.missing.start - position))

    def _row_after(self, position: int) -> int:
        return bisect.bisect_right(self._parts, position, key=lambda part: part.start)


def _merged(spans: Iterable[range]) -> Iterator[range]:
    joined = range(0)
    for span in sorted(filter(None, spans), key=lambda span: span.start):
        if joined and span.start <= joined.stop + _MAX_MERGED_GAP_BYTES:
            joined = range(joined.start, max(joined.stop, span.stop))
        else:
            yield joined
            joined = span
    yield joined
