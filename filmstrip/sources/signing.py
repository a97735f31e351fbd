"""From an object in a store to the web request that reads it. Libraries only sign and sign in."""

# mypy: allow-untyped-calls

import base64
import functools
import hmac
import json
import threading
from collections.abc import Callable
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any
from urllib.parse import quote, urlencode

from filmstrip.sources.credentials import Settings, store_settings
from filmstrip.sources.transport import SIGNATURE_LIFE, unusable_credentials, unusable_key
from filmstrip.sources.url import UnavailableUrlError, Url

_GOOGLE_SCOPE = "https://www.googleapis.com/auth/devstorage.read_only"
_AZURE_SCOPE = "https://storage.azure.com/.default"
_AZURE_VERSION = "2023-11-03"
_signing_in = threading.Lock()


class _SignInUnreachableError(Exception):
    pass


def web_url(url: Url) -> Url:
    """With whatever credentials the environment gives."""
    if not {"", ".", ".."}.isdisjoint([url.host, *url.key.split("/")]):
        raise unusable_key(url)
    settings = store_settings(url.scheme)
    if url.scheme == "s3":
        return _in_s3(url, settings)
    endpoint = settings["base_url" if url.scheme == "gs" else "endpoint"]
    place = Url.parse(f"{endpoint}/{url.host}/{quote(url.key)}")
    if "skip_signature" in settings:
        return place
    if "account_key" in settings:
        return replace(place, query=_azure_signature(url, settings))
    if "sas_key" in settings:
        return replace(place, query=settings["sas_key"])
    token = settings.get("bearer_token") or settings.get("token") or _token(url, settings)
    headers = {"Authorization": f"Bearer {token.strip()}"}
    if url.scheme == "az":  # It takes a token only with a version.
        headers["x-ms-version"] = _AZURE_VERSION
    return replace(place, headers=tuple(headers.items()))


def _in_s3(url: Url, settings: Settings) -> Url:
    from filmstrip.sources.stores import presigned

    if "skip_signature" not in settings:
        return presigned(url)
    # An unsigned request goes to the same address as a signed one.
    nobody = {"access_key_id": "none", "secret_access_key": "none", "skip_signature": ""}
    return replace(presigned(url, **nobody), query=None)


def _azure_signature(url: Url, settings: Settings) -> str:
    """A service SAS to read one blob. obstore's is refused if the name has a space or an accent."""
    expiry = f"{datetime.now(UTC) + SIGNATURE_LIFE:%Y-%m-%dT%H:%M:%SZ}"
    blob = f"/blob/{settings['account_name']}/{url.host}/{url.key}"
    lines = ["r", "", expiry, blob, "", "", "", _AZURE_VERSION, "b", *[""] * 7]
    try:
        key = base64.b64decode(settings["account_key"])
    except ValueError:
        raise unusable_credentials(url) from None
    signature = base64.b64encode(hmac.digest(key, "\n".join(lines).encode(), "sha256"))
    return urlencode({"sp": "r", "se": expiry, "sv": _AZURE_VERSION, "sr": "b", "sig": signature})


def _token(url: Url, settings: Settings) -> str:
    sign_in = _sign_in_to_google if url.scheme == "gs" else _sign_in_to_azure
    try:
        with _signing_in:
            return sign_in(frozenset(settings.items()))()
    except _SignInUnreachableError:
        raise UnavailableUrlError(f"{url}: the server for signing in cannot be reached") from None
    except Exception:  # The libraries raise many kinds, whose words may quote a secret.
        raise unusable_credentials(url) from None


@functools.lru_cache(maxsize=4)
def _sign_in_to_google(chosen: frozenset[tuple[str, str]]) -> Callable[[], str]:
    from google.auth import compute_engine
    from google.auth.exceptions import TransportError
    from google.auth.transport.requests import Request
    from google.oauth2 import credentials, service_account

    settings, login = dict(chosen), compute_engine.Credentials()
    path = settings.get("service_account") or settings.get("application_credentials")
    if key := settings.get("service_account_key") or (path and Path(path).read_bytes()):
        fields = json.loads(key)
        if fields.get("type") == "authorized_user":
            login = credentials.Credentials.from_authorized_user_info(fields)
        else:
            login = service_account.Credentials.from_service_account_info(
                fields, scopes=[_GOOGLE_SCOPE]
            )

    def token() -> str:
        try:
            if not login.valid:
                login.refresh(Request())
        except TransportError:
            raise _SignInUnreachableError from None
        return str(login.token)

    return token


@functools.lru_cache(maxsize=4)
def _sign_in_to_azure(chosen: frozenset[tuple[str, str]]) -> Callable[[], str]:
    """Not `DefaultAzureCredential`, which asks the metadata address unbidden."""
    from azure import identity
    from azure.core.exceptions import ServiceRequestError

    settings = dict(chosen)
    login: Any
    if "federated_token_file" in settings:
        login = identity.WorkloadIdentityCredential()
    elif "client_secret" in settings:
        login = identity.EnvironmentCredential()
    elif "use_azure_cli" in settings:
        login = identity.AzureCliCredential()
    else:
        login = identity.ManagedIdentityCredential(client_id=settings.get("client_id"))
    renewed = identity.get_bearer_token_provider(login, _AZURE_SCOPE)

    def token() -> str:
        try:
            return renewed()
        except ServiceRequestError:
            raise _SignInUnreachableError from None

    return token
