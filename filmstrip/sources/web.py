"""Ranges of an object on a web server or in a store. Every source's bytes come this way."""

import functools
import logging
import re
import ssl
import urllib.request
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from urllib.parse import unquote, urljoin

import urllib3
from urllib3 import exceptions

from filmstrip.sources.transport import (
    CONNECTION_COUNT,
    PASSING_STATUSES,
    THREAD_NAME,
    PassingError,
    refused,
    stall_limit_s,
    stalled,
)
from filmstrip.sources.url import AllowList, ForbiddenUrlError, Url
from triage_model.errors import InputError, OptionError

_CHUNK_BYTES = 1 << 18
_MAX_REDIRECT_COUNT = 5

# These log whole URLs, signatures included.
for _name in ("connection", "connectionpool", "poolmanager", "response", "util.retry"):
    logging.getLogger(f"urllib3.{_name}").addFilter(lambda line: line.threadName != THREAD_NAME)


@dataclass(frozen=True)
class Reply:
    is_ranged: bool
    """Otherwise the whole object comes, whatever was asked for."""
    size_bytes: int | None
    """Of the whole object."""
    version: str
    chunks: Iterator[bytes]


class WebObject:
    """Redirects are followed here, since each must pass the allow list.

    Args:
        label: Stands for the object in messages.
        locate: Gives its URL. It is asked again when a signature has expired.
        allowed: Where redirects may lead. None is anywhere.
        advice: What to tell someone who is denied access.
    """

    def __init__(
        self, label: str, locate: Callable[[], Url], allowed: AllowList | None, advice: str = ""
    ) -> None:
        self._label, self._locate, self._allowed, self._advice = label, locate, allowed, advice
        self._found_at: Url | None = None
        self._pools: dict[tuple[str, str], urllib3.PoolManager] = {}
        self._open: set[urllib3.BaseHTTPResponse] = set()

    @contextmanager
    def fetch(self, span: range) -> Iterator[Reply]:
        """From any thread. Raises PassingError where another try may work, else InputError."""
        try:
            response = self._follow(self._found_at or self._locate(), span)
            self._open.add(response)
            try:
                yield self._reply(response, span)
            finally:
                self._open.remove(response)
                _put_away(response)
        except exceptions.ReadTimeoutError:
            raise stalled(self._label) from None
        except (exceptions.HTTPError, OSError) as error:
            cause = error.args[0] if error.args else None
            if isinstance(cause, ssl.SSLCertVerificationError):
                raise InputError(
                    f"{self._label}: its certificate is not trusted: {cause.verify_message}"
                ) from None
            is_unreachable = isinstance(error, exceptions.ConnectTimeoutError)
            raise PassingError(
                "its server cannot be reached" if is_unreachable else "the connection was dropped"
            ) from None

    def close(self) -> None:
        for response in list(self._open):
            # Wakes the thread that waits for it, unless it has just ended.
            with suppress(OSError, RuntimeError, ValueError):
                response.shutdown()
        for pool in list(self._pools.values()):
            pool.clear()

    def _follow(self, url: Url, span: range) -> urllib3.BaseHTTPResponse:
        is_remembered = url is self._found_at
        for _ in range(_MAX_REDIRECT_COUNT + 1):
            response = self._request(url, span)
            if location := response.get_redirect_location():
                url = self._redirected(url, location)
            elif is_remembered and response.status in (400, 401, 403):
                url, is_remembered = self._locate(), False
            else:
                self._found_at = url if response.status < 300 else None
                return response
            _put_away(response)
        raise InputError(f"{self._label}: is redirected over {_MAX_REDIRECT_COUNT} times")

    def _redirected(self, url: Url, location: str) -> Url:
        try:
            target = Url.parse(urljoin(url.signed, location))
        except OptionError, ValueError:
            target = None
        if not (target and target.scheme in ("https", url.scheme)):
            raise InputError(f"{self._label}: is redirected to an unusable or less secure URL")
        if self._allowed and not self._allowed.allows(target):
            raise ForbiddenUrlError(
                f"{self._label}: is redirected outside the server's --allow-url prefixes"
            )
        if (target.scheme, target.host) == (url.scheme, url.host):
            return Url(target.scheme, target.host, target.path, target.query, url.login)
        return target

    def _request(self, url: Url, span: range) -> urllib3.BaseHTTPResponse:
        login = unquote(url.login) if url.login else None
        headers = urllib3.make_headers(user_agent="filmstrip", basic_auth=login)
        if (place := (url.scheme, url.host)) not in self._pools:
            self._pools.setdefault(place, _connections(url))
        return self._pools[place].request(
            "GET",
            url.signed,
            headers=headers | dict(url.headers) | {"Range": f"bytes={span.start}-{span.stop - 1}"},
            preload_content=False,
            redirect=False,
            retries=False,
            timeout=urllib3.Timeout(connect=stall_limit_s() / 4, read=stall_limit_s()),
        )

    def _reply(self, response: urllib3.BaseHTTPResponse, span: range) -> Reply:
        status, headers = response.status, response.headers
        version = headers.get("ETag") or headers.get("Last-Modified", "")
        if status in PASSING_STATUSES:
            wait = headers.get("Retry-After", "")
            cause = f"its server answered with status {status}"
            raise PassingError(cause, int(wait) if wait.isdecimal() else 0)
        if status == 416:  # It is empty, or has shrunk.
            return Reply(True, 0, version, iter(()))
        if status in (301, 400) and (region := headers.get("x-amz-bucket-region")):
            raise InputError(f"{self._label}: its bucket is in {region}; set AWS_REGION to that")
        if status not in (200, 206):
            raise refused(self._label, status, self._advice)
        if headers.get("Content-Encoding", "identity").lower() in ("gzip", "br", "zstd", "deflate"):
            raise InputError(f"{self._label}: its server compresses it, so no part can be read")
        chunks = iter(functools.partial(response.read1, _CHUNK_BYTES), b"")
        # Some S3 servers send a part with status 200.
        if status == 200 and "Content-Range" not in headers:
            return Reply(False, response.length_remaining, version, chunks)
        sent = re.fullmatch(r"bytes (\d+)-\d+/(\d+)", headers.get("Content-Range", ""))
        if not sent or int(sent[1]) != span.start:
            raise InputError(f"{self._label}: its server sent another part than was asked for")
        return Reply(True, int(sent[2]), version, chunks)


def _put_away(response: urllib3.BaseHTTPResponse) -> None:
    """A connection with unread bytes cannot be used again."""
    if response.length_remaining == 0:
        response.drain_conn()
    else:
        response.close()
    response.release_conn()


def _connections(url: Url) -> urllib3.PoolManager:
    tls = _tls() if url.scheme == "https" else None
    proxy = urllib.request.getproxies().get(url.scheme)
    is_loopback = re.fullmatch(r"(localhost|127(\.\d+){3}|\[::1\])(:\d+)?", url.host)
    if not proxy or is_loopback or urllib.request.proxy_bypass(url.host):
        return urllib3.PoolManager(maxsize=CONNECTION_COUNT, ssl_context=tls)
    parts = urllib3.util.parse_url(proxy if "://" in proxy else f"http://{proxy}")
    login = urllib3.make_headers(proxy_basic_auth=unquote(parts.auth) if parts.auth else None)
    return urllib3.ProxyManager(
        parts.url, proxy_headers=login, maxsize=CONNECTION_COUNT, ssl_context=tls
    )


@functools.cache
def _tls() -> ssl.SSLContext:
    """Loading the authorities takes longer than a request does."""
    return ssl.create_default_context()
