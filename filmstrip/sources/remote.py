"""A source behind a URL, of which only the bytes that are read or planned get fetched."""

import io
import random
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable
from concurrent.futures import CancelledError
from dataclasses import dataclass
from typing import BinaryIO

from filmstrip.sources.credentials import advice_when_denied
from filmstrip.sources.fetched import Fetched, Part
from filmstrip.sources.signing import web_url
from filmstrip.sources.source import Source
from filmstrip.sources.streams import MAX_MEMORY_BYTES, Cursor
from filmstrip.sources.transport import (
    CONNECTION_COUNT,
    RETRY_COUNT,
    THREAD_NAME,
    PassingError,
    stall_limit_s,
    stalled,
)
from filmstrip.sources.url import AllowList, UnavailableUrlError, Url
from filmstrip.sources.web import Reply, WebObject
from triage_model.errors import InputError, LimitError

_MIN_AHEAD_BYTES, _MAX_AHEAD_BYTES = 128 << 10, 24 << 20
_MAX_SKIP_BYTES = 256 << 10
# Less than this is no sign of life, so that a trickle counts as a stall.
_PROGRESS_BYTES = 16 << 10
_FIRST_WAIT_S, _MAX_WAIT_S = 0.2, 10
_POLL_S = 0.05


@dataclass(frozen=True, kw_only=True)
class Fetching:
    """How URLs are fetched."""

    allowed: AllowList | None = None
    """None allows every URL."""
    max_bytes: int = 64 * 10**9
    on_fetched: Callable[[int], None] = lambda _: None
    """Gets each count of bytes that has come, from any thread."""


@dataclass
class _Streak:
    """How far one reader has gone straight on, through bytes that nobody planned."""

    position: int = 0
    length_bytes: int = 0


class RemoteSource(Source):
    url: Url

    def __init__(self, url: Url, fetching: Fetching, *, is_photo: bool = False) -> None:
        """A photo is read whole, so it is fetched whole at once."""
        super().__init__(str(url), url.name)
        if fetching.allowed:
            fetching.allowed.check(url)
        self.url, self._fetching, self._stall_s = url, fetching, stall_limit_s()
        self._is_photo = is_photo
        self._changed = threading.Condition()
        self._fetched, self._queue = Fetched(), deque[Part]()
        self._transport: WebObject | None = None
        self._size_bytes: int | None = None
        self._first_reply: tuple[int | None, str] | None = None
        self._failure: Exception | None = None
        self._thread_count = self._total_bytes = 0
        self._heard_at, self._is_closed = 0.0, False

    @property
    def size_bytes(self) -> int:
        assert not self._is_closed
        with self._changed:
            if self._transport is None:
                self._transport = _transport_for(self.url, self._fetching.allowed)
                self._enqueue(self._fetched.claim([range(_MIN_AHEAD_BYTES)]))
            self._wait_until(lambda: self._size_bytes is not None)
        self.check()
        if not self._size_bytes:
            raise InputError(f"{self.label}: the file is empty")
        return self._size_bytes

    @property
    def version(self) -> str:
        """Its server's tag or date, which changes when the object does."""
        assert self.size_bytes and self._first_reply
        return self._first_reply[1]

    def open(self) -> BinaryIO:
        if self._is_photo:
            self.prefetch([range(MAX_MEMORY_BYTES)])
        streak = _Streak()
        cursor = Cursor(self.name, self.size_bytes, lambda *span: self._read_at(streak, *span))
        return io.BufferedReader(cursor)

    def prefetch(self, spans: Iterable[range]) -> None:
        size_bytes = self.size_bytes
        inside = [range(max(span.start, 0), min(span.stop, size_bytes)) for span in spans]
        with self._changed:
            self._enqueue(self._fetched.claim(inside, is_planned=True))

    def check(self) -> None:
        super().check()
        if self._failure:
            raise self._failure

    def close(self) -> None:
        with self._changed:
            self._is_closed = True
            self._fetched.close()
            self._changed.notify_all()
        if self._transport:
            self._transport.close()

    @property
    def _has_ended(self) -> bool:
        return bool(self._is_closed or self._failure or (self.cancel and self.cancel.is_set()))

    def _read_at(self, streak: _Streak, position: int, count: int) -> bytes:
        with self._changed:
            part = self._read_ahead(streak, position)
            if not self._wait_until(lambda: part.missing.start > position):
                return b""
            data = self._fetched.read(part, position, count)
        streak.length_bytes += 0 if part.is_planned else len(data)
        streak.position = position + len(data)
        return data

    def _read_ahead(self, streak: _Streak, position: int) -> Part:
        """A reader that has come a long way straight on will likely go as far again."""
        assert self._size_bytes
        if not 0 <= position - streak.position <= _MAX_SKIP_BYTES:
            streak.length_bytes = 0
        part = self._fetched.part_at(position)
        ahead_bytes = min(max(streak.length_bytes, _MIN_AHEAD_BYTES), _MAX_AHEAD_BYTES)
        is_running_out = (
            ahead_bytes > _MIN_AHEAD_BYTES
            and not (part and part.is_planned)
            and not self._fetched.part_at(position + ahead_bytes // 2)
        )
        if part is None or is_running_out:
            ahead = range(position, min(position + ahead_bytes, self._size_bytes))
            self._enqueue(self._fetched.claim([ahead]))
            part = self._fetched.part_at(position)
        assert part
        if not part.arrived_count and part in self._queue:
            self._queue.remove(part)
            self._queue.appendleft(part)
        return part

    def _wait_until(self, condition: Callable[[], bool]) -> bool:
        while not (self._has_ended or condition()):
            if time.monotonic() - self._heard_at > self._stall_s:
                self._failure = stalled(self.label)
            self._changed.wait(_POLL_S)
        return not self._has_ended

    def _note_life(self, in_s: float = 0) -> None:
        self._heard_at = max(self._heard_at, time.monotonic() + in_s)

    def _enqueue(self, parts: list[Part]) -> None:
        self._queue += parts
        if not self._thread_count:
            self._note_life()
        for _ in range(min(len(parts), CONNECTION_COUNT - self._thread_count)):
            self._thread_count += 1
            # Not a pool's, which would keep Python from exiting while a server stalls.
            threading.Thread(target=self._work, name=THREAD_NAME, daemon=True).start()

    def _work(self) -> None:
        while True:
            with self._changed:
                if self._has_ended or not self._queue:
                    self._thread_count -= 1
                    self._changed.notify_all()
                    return
                part = self._queue.popleft()
                self._note_life()
            try:
                self._fetch(part)
            except Exception as error:  # Raised again in the job, by `check`.
                if not self._has_ended:
                    self._failure = error

    def _fetch(self, part: Part) -> None:
        assert self._transport
        failure_count = 0
        while part.missing and not self._has_ended:
            before = part.arrived_count
            try:
                with self._transport.fetch(part.missing) as reply:
                    self._receive(part, reply)
                if part.missing and part.arrived_count == before:
                    raise PassingError("the connection was dropped")
            except PassingError as error:
                has_progressed = part.arrived_count - before >= _PROGRESS_BYTES
                failure_count = 1 if has_progressed else failure_count + 1
                if failure_count > RETRY_COUNT:
                    raise UnavailableUrlError(
                        f"{self.label}: {error}, {failure_count} times"
                    ) from None
                backoff_s = _FIRST_WAIT_S * 2 ** (failure_count - 1) * random.uniform(0.5, 1)
                wait_s = min(max(backoff_s, error.wait_s), _MAX_WAIT_S)
                with self._changed:
                    self._note_life(wait_s)
                    self._changed.wait_for(lambda: self._has_ended, wait_s)

    def _receive(self, part: Part, reply: Reply) -> None:
        with self._changed:
            self._check_reply(part, reply)
        # Without ranges, a second try starts again from the first byte.
        position = part.missing.start if reply.is_ranged else 0
        for chunk in reply.chunks:
            with self._changed:
                if self._has_ended:
                    raise CancelledError
                self._count(len(chunk))
                self._keep(
                    part, chunk[max(part.missing.start - position, 0) : part.stop - position]
                )
                self._changed.notify_all()
            self._fetching.on_fetched(len(chunk))
            if (position := position + len(chunk)) > part.stop:
                break
        if reply.size_bytes is None:
            with self._changed:
                self._size_bytes = part.stop = part.arrived_count

    def _check_reply(self, part: Part, reply: Reply) -> None:
        facts = (reply.size_bytes, reply.version)
        if self._first_reply is None:
            limit_bytes = self._fetching.max_bytes
            if not reply.is_ranged:
                self._check_total(reply.size_bytes or 0)
            self._first_reply, self._size_bytes = facts, reply.size_bytes
            size_bytes = limit_bytes + 1 if reply.size_bytes is None else reply.size_bytes
            part.stop = min(part.stop, size_bytes) if reply.is_ranged else size_bytes
            self._changed.notify_all()
        elif facts != self._first_reply:
            raise UnavailableUrlError(f"{self.label}: changed while it was being read")

    def _count(self, count: int) -> None:
        before, self._total_bytes = self._total_bytes, self._total_bytes + count
        if self._total_bytes // _PROGRESS_BYTES > before // _PROGRESS_BYTES:
            self._note_life()
        self._check_total(self._total_bytes)

    def _check_total(self, size_bytes: int) -> None:
        if size_bytes > (limit := self._fetching.max_bytes):
            raise LimitError(f"{self.label}: needs over the limit of {limit:,} bytes to be fetched")

    def _keep(self, part: Part, data: bytes) -> None:
        try:
            self._fetched.append(part, data)
        except OSError as error:
            raise InputError(
                f"{self.label}: cannot be kept in the temporary folder: {error.strerror}"
            ) from None


def _transport_for(url: Url, allowed: AllowList | None) -> WebObject:
    if url.is_web:
        return WebObject(str(url), lambda: url, allowed)
    if not url.key or url.key.endswith("/"):
        raise InputError(f"{url}: is a prefix, not an object")
    return WebObject(str(url), lambda: web_url(url), allowed, advice_when_denied(url.scheme))
