"""What a web server and an object store have in common."""

import math
import os
from collections.abc import Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Protocol

from filmstrip.sources.url import UnavailableUrlError
from triage_model.errors import InputError, MissingInputError, OptionError

CONNECTION_COUNT = 12
PASSING_STATUSES = (408, 429, 500, 502, 503, 504)
RETRY_COUNT = 4
THREAD_NAME = "filmstrip-fetch"
_STALL_VARIABLE = "FILMSTRIP_URL_STALL_SECONDS"


@dataclass(frozen=True)
class Reply:
    is_ranged: bool
    """Otherwise the whole object comes, whatever was asked for."""
    size_bytes: int | None
    """Of the whole object."""
    version: str
    chunks: Iterator[bytes]


class Transport(Protocol):
    def fetch(self, span: range) -> AbstractContextManager[Reply]:
        """From any thread. Raises PassingError where another try may work, else InputError."""

    def close(self) -> None: ...


class PassingError(Exception):
    def __init__(self, cause: str, wait_s: float = 0) -> None:
        super().__init__(cause)
        self.wait_s = wait_s


def stall_limit_s() -> float:
    text = os.environ.get(_STALL_VARIABLE) or "20"
    try:
        if 0 < float(text) < math.inf:
            return float(text)
    except ValueError:
        pass
    raise OptionError(f"{_STALL_VARIABLE} is {text!r}; it must be a number over 0")


def stalled(label: str) -> InputError:
    return UnavailableUrlError(
        f"{label}: its server stalled for {stall_limit_s():g} s, which is the limit"
    )


def refused(label: str, status: int, advice: str = "") -> InputError:
    if status in (404, 410):
        return MissingInputError(f"{label}: no such object ({status})")
    if status in (401, 403):
        advice = advice or "any signature may have expired"
        return InputError(f"{label}: access is denied ({status}); {advice}")
    kind = UnavailableUrlError if status in PASSING_STATUSES else InputError
    return kind(f"{label}: its server answered with status {status}")
