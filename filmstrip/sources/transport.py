"""The limits of a transfer, and the words for its failures."""

import math
import os
from datetime import timedelta

from filmstrip.sources.url import UnavailableUrlError, Url
from triage_model.errors import InputError, MissingInputError, OptionError

CONNECTION_COUNT = 12
PASSING_STATUSES = (408, 429, 500, 502, 503, 504)
RETRY_COUNT = 4
SIGNATURE_LIFE = timedelta(minutes=15)
THREAD_NAME = "filmstrip-fetch"
_STALL_VARIABLE = "FILMSTRIP_URL_STALL_SECONDS"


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


def unusable_key(url: Url) -> InputError:
    return InputError(f"{url}: is not a usable key: it has an empty, `.` or `..` step")


def unusable_credentials(url: Url) -> InputError:
    return InputError(
        f"{url}: the account, endpoint or credentials for {url.scheme}:// do not work"
    )
