"""Listing, writing and signing in S3, Google Cloud Storage and Azure Blob Storage.

obstore follows any redirect, so nothing here fetches what a client of the server names.
"""

import functools
import mimetypes
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from datetime import timedelta
from typing import Any

import obstore
from obstore import exceptions
from obstore.store import AzureStore, GCSStore, S3Store

from filmstrip.sources.credentials import advice_when_denied, store_settings
from filmstrip.sources.transport import (
    RETRY_COUNT,
    SIGNATURE_LIFE,
    refused,
    stall_limit_s,
    stalled,
    unusable_credentials,
    unusable_key,
)
from filmstrip.sources.url import UnavailableUrlError, Url
from triage_model.errors import InputError, MissingInputError, OptionError, OutputError

type Store = S3Store | GCSStore | AzureStore

_KINDS: dict[str, Any] = {"s3": S3Store, "gs": GCSStore, "az": AzureStore}


def presigned(url: Url, **changes: str) -> Url:
    """A web URL for reading the object. `changes` are to the store's settings."""
    with _using_store(url, **changes) as store:
        return Url.parse(obstore.sign(store, "GET", url.key, SIGNATURE_LIFE))


def list_objects(prefix: Url) -> Iterator[tuple[Url, int, str]]:
    """Each object at any depth under a prefix, with its size and its version."""
    with _using_store(prefix) as store:
        for page in store.list(prefix.key.strip("/") or None, chunk_size=1000):
            for meta in page:
                yield replace(prefix, path=f"/{meta['path']}"), meta["size"], _version(meta)


def has_object(url: Url) -> bool:
    with suppress(MissingInputError), _using_store(url) as store:
        return bool(store.head(url.key))
    return False


def read_object(url: Url) -> bytes | None:
    with suppress(MissingInputError), _using_store(url) as store:
        return bytes(store.get(url.key).bytes())
    return None


def write_object(url: Url, data: bytes) -> None:
    kind = mimetypes.guess_file_type(url.name)[0] or "application/octet-stream"
    try:
        with _using_store(url) as store:
            store.put(url.key, data, attributes={"Content-Type": kind})
    except InputError as error:
        cause = str(error).removeprefix(f"{url}: ")
        raise OutputError(f"{url}: cannot be written: {cause}") from None


def remove_object(url: Url) -> None:
    with suppress(MissingInputError), _using_store(url) as store:
        store.delete(url.key)


def _version(meta: obstore.ObjectMeta) -> str:
    return meta["e_tag"] or str(meta["last_modified"])


@contextmanager
def _using_store(url: Url, **changes: str) -> Iterator[Store]:
    """Failures are put in our own words, since obstore's quote URLs with their signatures."""
    try:
        settings = {k: v for k, v in (store_settings(url.scheme) | changes).items() if v}
        yield _store(
            url.scheme, url.host, frozenset(settings.items()), frozenset(os.environ.items())
        )
    except OptionError:
        raise
    except (exceptions.BaseError, FileNotFoundError, ValueError) as error:
        raise _explain(url, error) from None


@functools.lru_cache(maxsize=8)
def _store(
    scheme: str, bucket: str, chosen: frozenset[tuple[str, str]], _environment: object
) -> Store:
    settings, patience = dict(chosen), timedelta(seconds=stall_limit_s())
    endpoint = settings.get("endpoint") or settings.get("base_url") or ""
    store: Store = _KINDS[scheme](
        bucket,
        config=settings,
        client_options={
            "allow_http": endpoint.startswith("http://"),
            "read_timeout": patience,
            "timeout": timedelta(hours=1),
        },
        retry_config={"max_retries": RETRY_COUNT, "retry_timeout": patience},
    )
    return store


def _explain(url: Url, error: Exception) -> InputError:
    text = str(error)
    if isinstance(error, FileNotFoundError | exceptions.NotFoundError):
        return refused(str(url), 404)
    if status := re.search(r"status code: (\d{3})", text):
        return refused(str(url), int(status[1]), advice_when_denied(url.scheme))
    if re.search(r"(?i)timed ?out", text):
        return stalled(str(url))
    if isinstance(error, ValueError | exceptions.InvalidPathError):
        return unusable_key(url)
    if "HTTP error" in text:
        return UnavailableUrlError(f"{url}: its store cannot be reached, or dropped the connection")
    return unusable_credentials(url)
