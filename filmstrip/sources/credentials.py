"""Each provider's usual settings, from the environment and from its own tools' files."""

import configparser
import os
import re
from pathlib import Path

from triage_model.errors import OptionError

MACHINE_IDENTITY_VARIABLE = "FILMSTRIP_MACHINE_IDENTITY"

# Each entry lists variables that together let obstore sign in.
_AWS_WAYS_IN = (
    "AWS_ACCESS_KEY_ID AWS_SECRET_ACCESS_KEY",
    "AWS_WEB_IDENTITY_TOKEN_FILE AWS_ROLE_ARN",
    "AWS_CONTAINER_CREDENTIALS_RELATIVE_URI",
    "AWS_CONTAINER_CREDENTIALS_FULL_URI AWS_CONTAINER_AUTHORIZATION_TOKEN_FILE",
)
_GOOGLE_VARIABLES = {
    "bearer_token": "GOOGLE_BEARER_TOKEN",
    "service_account_key": "GOOGLE_SERVICE_ACCOUNT_KEY",
    "service_account": "GOOGLE_SERVICE_ACCOUNT GOOGLE_SERVICE_ACCOUNT_PATH",
    "application_credentials": "GOOGLE_APPLICATION_CREDENTIALS",
}
_AZURE_VARIABLES = {
    "account_name": "AZURE_STORAGE_ACCOUNT_NAME AZURE_STORAGE_ACCOUNT",
    "account_key": "AZURE_STORAGE_ACCOUNT_KEY AZURE_STORAGE_ACCESS_KEY AZURE_STORAGE_KEY",
    "sas_key": "AZURE_STORAGE_SAS_KEY AZURE_STORAGE_SAS_TOKEN",
    "token": "AZURE_STORAGE_TOKEN",
    "endpoint": "AZURE_STORAGE_ENDPOINT AZURE_ENDPOINT",
    "client_id": "AZURE_CLIENT_ID",
    "tenant_id": "AZURE_TENANT_ID",
    "client_secret": "AZURE_CLIENT_SECRET",
    "federated_token_file": "AZURE_FEDERATED_TOKEN_FILE",
}
_AWS_FILE_KEYS = {
    "aws_access_key_id": "access_key_id",
    "aws_secret_access_key": "secret_access_key",
    "aws_session_token": "session_token",
}
_AZURE_CONNECTION_KEYS = {
    "AccountName": "account_name",
    "AccountKey": "account_key",
    "SharedAccessSignature": "sas_key",
    "BlobEndpoint": "endpoint",
}


type Settings = dict[str, str]
"""By obstore's names. A value may be empty until `store_settings` returns it."""


def store_settings(scheme: str) -> Settings:
    """With `skip_signature` if requests go unsigned, which suits a public bucket.

    With no credentials, a library would ask the cloud's metadata address for the machine's own.
    That needs the user's consent.
    """
    found, has_credentials = {"s3": _aws, "gs": _google, "az": _azure}[scheme]()
    may_sign = has_credentials or _is_on(MACHINE_IDENTITY_VARIABLE)
    if not may_sign or (scheme == "s3" and _is_on("AWS_SKIP_SIGNATURE")):
        found["skip_signature"] = "true"
    return {key: value for key, value in found.items() if value}


def advice_when_denied(scheme: str) -> str:
    if "skip_signature" in store_settings(scheme):
        return f"no credentials were found; {MACHINE_IDENTITY_VARIABLE}=1 uses a cloud machine's"
    return "check the credentials"


def _aws() -> tuple[Settings, bool]:
    name, profile = os.environ.get("AWS_PROFILE") or "default", dict[str, str]()
    for variable, file_name, section in (
        ("AWS_CONFIG_FILE", "config", name if name == "default" else f"profile {name}"),
        ("AWS_SHARED_CREDENTIALS_FILE", "credentials", name),
    ):
        parser = configparser.RawConfigParser(strict=False)
        path = os.environ.get(variable) or os.path.expanduser(f"~/.aws/{file_name}")  # noqa: PTH111 (never raises)
        try:
            parser.read(path, "utf-8-sig")
        except configparser.Error, ValueError:
            # The parser's own message would quote a line, which may be a secret.
            raise OptionError(f"{path}: is not a file of AWS settings") from None
        profile |= parser[section] if parser.has_section(section) else {}
    endpoint = _first("AWS_ENDPOINT_URL_S3 AWS_ENDPOINT_URL AWS_ENDPOINT")
    found = {
        "region": _first("AWS_REGION AWS_DEFAULT_REGION") or profile.get("region", ""),
        "endpoint": endpoint or profile.get("endpoint_url", ""),
    }
    if any(all(map(os.environ.get, way.split())) for way in _AWS_WAYS_IN):
        return found, True
    found |= {key: profile.get(name, "") for name, key in _AWS_FILE_KEYS.items()}
    return found, bool(found["access_key_id"])


def _google() -> tuple[Settings, bool]:
    found = {key: _first(variables) for key, variables in _GOOGLE_VARIABLES.items()}
    home = os.environ.get("APPDATA") or os.path.expanduser("~/.config")  # noqa: PTH111 (never raises)
    folder = Path(os.environ.get("CLOUDSDK_CONFIG") or Path(home, "gcloud"))
    login = folder / "application_default_credentials.json"
    if not any(found.values()) and login.is_file():
        found["application_credentials"] = str(login)
    base_url = _first("GOOGLE_BASE_URL").rstrip("/") or "https://storage.googleapis.com"
    return found | {"base_url": base_url}, any(found.values())


def _azure() -> tuple[Settings, bool]:
    found = {key: _first(variables) for key, variables in _AZURE_VARIABLES.items()}
    connection = _first("AZURE_STORAGE_CONNECTION_STRING")
    fields = dict(part.partition("=")[::2] for part in connection.split(";"))
    found |= {key: fields[name] for name, key in _AZURE_CONNECTION_KEYS.items() if name in fields}
    if not found["account_name"]:
        # A connection string with a signature names only the endpoint.
        host = re.match(r"https?://(\w+)", found["endpoint"])
        if not host:
            raise OptionError(
                "az:// needs AZURE_STORAGE_ACCOUNT or AZURE_STORAGE_CONNECTION_STRING"
            )
        found["account_name"] = host[1]
    cloud = fields.get("EndpointSuffix", "core.windows.net")
    endpoint = found["endpoint"].rstrip("/") or f"https://{found['account_name']}.blob.{cloud}"
    found |= {"endpoint": endpoint, "sas_key": found["sas_key"].removeprefix("?")}
    if not (found["client_id"] and found["tenant_id"]):
        found["client_secret"] = found["federated_token_file"] = ""
    found["use_azure_cli"] = "true" if _is_on("AZURE_USE_AZURE_CLI") else ""
    ways_in = "account_key sas_key token client_secret federated_token_file use_azure_cli"
    return found, any(map(found.get, ways_in.split()))


def _first(variables: str) -> str:
    return next(filter(None, map(os.environ.get, variables.split())), "")


def _is_on(variable: str) -> bool:
    return os.environ.get(variable, "").lower() in ("1", "true", "yes")
