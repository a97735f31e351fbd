"""URLs, what may be said of them, and which a server may fetch."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Self
from urllib.parse import quote, unquote

from triage_model.errors import InputError, OptionError

_WEB_PORTS = {"http": 80, "https": 443}
_STORE_SCHEMES = ("s3", "gs", "az")
_PARENT_STEP = re.compile(r"(^|[/\\])\.\.[\s.]*($|[/\\;?#\0])")
_DECODING_DEPTH = 3


class ForbiddenUrlError(InputError):
    """A URL is under none of the prefixes that may be fetched."""


class UnavailableUrlError(InputError):
    """Its server failed, stalled or changed the object, so the same job may work later."""


def is_url(given: object) -> bool:
    """Only text can be one: a `Path` drops the second slash."""
    return isinstance(given, str) and bool(re.match(r"[A-Za-z][A-Za-z0-9+.-]+://", given))


def safe_name(step: str) -> str:
    """As the name of a file on any system."""
    return re.sub(r'[\0-\x1f/\\:*?"<>|]|^\.+', "_", step)


@dataclass(frozen=True)
class Url:
    """As text, it leaves out the password and the query, which may hold a signature."""

    scheme: str
    host: str
    """With any port but the usual one. For an object store, the bucket."""
    path: str
    """On the web, percent-encoded. In an object store, the key as it is, after a slash."""
    query: str | None = field(default=None, repr=False)
    login: str | None = field(default=None, repr=False)
    headers: tuple[tuple[str, str], ...] = field(default=(), repr=False)
    """A store's credentials. They are for this very URL, and follow no redirect."""

    @classmethod
    def parse(cls, text: str) -> Self:
        scheme, _, rest = text.partition("://")
        scheme = scheme.lower()
        if scheme in _STORE_SCHEMES:
            bucket, _, key = rest.partition("/")
            if not re.fullmatch(r"[\w.$-]+", bucket) or re.search(r"(?i)[?&].*sig\w*=", key):
                raise OptionError(
                    f"write the URL as {scheme}://BUCKET/KEY, with credentials in the environment"
                )
            return cls(scheme, bucket, f"/{key}")
        if scheme not in _WEB_PORTS:
            raise OptionError("a URL must start with http://, https://, s3://, gs:// or az://")
        # The parser that also makes the request, so that none can see another host in it.
        from urllib3.util import parse_url

        try:
            parts = parse_url(text)
        except ValueError:
            parts = None
        if not (parts and parts.host):
            raise OptionError(f"the {scheme} URL has no usable host and port")
        port = "" if parts.port in (None, _WEB_PORTS[scheme]) else f":{parts.port}"
        return cls(scheme, parts.host + port, parts.path or "/", parts.query, parts.auth)

    def __str__(self) -> str:
        return f"{self.scheme}://{self.host}{self.path}"

    @property
    def is_web(self) -> bool:
        return self.scheme in _WEB_PORTS

    @property
    def signed(self) -> str:
        """With its query. It is for requests, and never for messages."""
        return str(self) if self.query is None else f"{self}?{self.query}"

    @property
    def whole(self) -> str:
        """With its password too, for the process that will fetch it."""
        return self.signed.replace("://", f"://{self.login}@", 1) if self.login else self.signed

    @property
    def key(self) -> str:
        return self.path[1:]

    @property
    def steps(self) -> list[str]:
        """The names along its path."""
        return [unquote(s) if self.is_web else s for s in self.path.split("/") if s]

    @property
    def name(self) -> str:
        return safe_name((self.steps or [self.host])[-1])

    def __truediv__(self, name: str) -> Self:
        return replace(self, path=f"{self.path.rstrip('/')}/{quote(name) if self.is_web else name}")


class AllowList:
    """Prefixes of whole hosts and whole folder names: `/media` does not allow `/media-old`."""

    def __init__(self, prefixes: Iterable[str]) -> None:
        self._prefixes = [Url.parse(prefix) for prefix in prefixes]
        for prefix in self._prefixes:
            if prefix.query or prefix.login or "*" in str(prefix):
                raise OptionError(f"{prefix}: a prefix can hold no query, password or wildcard")

    def allows(self, url: Url) -> bool:
        path = url.path
        # Web servers and the proxies before them each decode a path, and some take `\` for `/`.
        for _ in range(_DECODING_DEPTH):
            path = unquote(path)
        return not _PARENT_STEP.search(path) and any(
            (url.scheme, url.host) == (prefix.scheme, prefix.host)
            and f"{url.path}/".startswith(f"{prefix.path.rstrip('/')}/")
            for prefix in self._prefixes
        )

    def check(self, url: Url) -> None:
        if not self._prefixes:
            raise ForbiddenUrlError(
                "this server fetches no URLs, as it has no --allow-url; upload the file"
            )
        if not self.allows(url):
            raise ForbiddenUrlError(f"{url}: is under none of the server's --allow-url prefixes")
