"""Each provider's usual settings, from the environment and from its own tools' files."""

import configparser
import os
from pathlib import Path

from triage_model.errors import OptionError

MACHINE_IDENTITY_VARIABLE = "FILMSTRIP_MACHINE_IDENTITY"

# Each entry lists variables that together let obstore sign in.
_WAYS_IN = {
    "s3": (
        "AWS_ACCESS_KEY_ID AWS_SECRET_ACCESS_KEY",
        "AWS_WEB_IDENTITY_TOKEN_FILE AWS_ROLE_ARN",
        "AWS_CONTAINER_CREDENTIALS_RELATIVE_URI",
        "AWS_CONTAINER_CREDENTIALS_FULL_URI AWS_CONTAINER_AUTHORIZATION_TOKEN_FILE",
    ),
    "gs": (
        "GOOGLE_APPLICATION_CREDENTIALS",
        "GOOGLE_SERVICE_ACCOUNT",
        "GOOGLE_SERVICE_ACCOUNT_PATH",
        "GOOGLE_SERVICE_ACCOUNT_KEY",
        "GOOGLE_BEARER_TOKEN",
    ),
    "az": (
        "AZURE_STORAGE_ACCOUNT_KEY",
        "AZURE_STORAGE_ACCESS_KEY",
        "AZURE_STORAGE_SAS_KEY",
        "AZURE_STORAGE_SAS_TOKEN",
        "AZURE_STORAGE_TOKEN",
        "AZURE_CLIENT_ID AZURE_TENANT_ID AZURE_CLIENT_SECRET",
        "AZURE_CLIENT_ID AZURE_TENANT_ID AZURE_FEDERATED_TOKEN_FILE",
    ),
}
_CREDENTIAL_KEYS = {"access_key_id", "application_credentials", "account_key", "sas_key"}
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


def store_settings(scheme: str) -> dict[str, str]:
    """What obstore does not find by itself.

    With no credentials it would ask the cloud's metadata address for the machine's own. That needs
    the user's consent, and otherwise requests go unsigned, which suits a public bucket.
    """
    has_variables = any(all(map(os.environ.get, way.split())) for way in _WAYS_IN[scheme])
    found = {"s3": _aws, "gs": _google, "az": _azure}[scheme](has_variables)
    settings = {key: value for key, value in found.items() if value}
    may_sign = (
        has_variables
        or not _CREDENTIAL_KEYS.isdisjoint(settings)
        or _is_on(MACHINE_IDENTITY_VARIABLE)
        or (scheme == "az" and _is_on("AZURE_USE_AZURE_CLI"))
    )
    if not may_sign or (scheme == "s3" and _is_on("AWS_SKIP_SIGNATURE")):
        settings["skip_signature"] = "true"
    return settings


def _aws(has_variables: bool) -> dict[str, str | None]:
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
    endpoint = _first("AWS_ENDPOINT_URL_S3", "AWS_ENDPOINT_URL", "AWS_ENDPOINT")
    return {
        "region": _first("AWS_REGION", "AWS_DEFAULT_REGION") or profile.get("region"),
        "endpoint": endpoint or profile.get("endpoint_url"),
        **({} if has_variables else {key: profile.get(k) for k, key in _AWS_FILE_KEYS.items()}),
    }


def _google(has_variables: bool) -> dict[str, str | None]:
    home = os.environ.get("APPDATA") or os.path.expanduser("~/.config")  # noqa: PTH111 (never raises)
    folder = Path(os.environ.get("CLOUDSDK_CONFIG") or Path(home, "gcloud"))
    login = folder / "application_default_credentials.json"
    return {
        "application_credentials": str(login) if not has_variables and login.is_file() else None,
        "base_url": _first("GOOGLE_BASE_URL"),
    }


def _azure(_: bool) -> dict[str, str | None]:
    connection = os.environ.get("AZURE_STORAGE_CONNECTION_STRING", "")
    fields = dict(part.partition("=")[::2] for part in connection.split(";"))
    return {
        "account_name": _first("AZURE_STORAGE_ACCOUNT_NAME", "AZURE_STORAGE_ACCOUNT"),
        "account_key": _first("AZURE_STORAGE_KEY"),
        "endpoint": _first("AZURE_STORAGE_ENDPOINT", "AZURE_ENDPOINT"),
    } | {key: fields[name] for name, key in _AZURE_CONNECTION_KEYS.items() if name in fields}


def _first(*variables: str) -> str | None:
    return next(filter(None, map(os.environ.get, variables)), None)


def _is_on(variable: str) -> bool:
    return os.environ.get(variable, "").lower() in ("1", "true", "yes")
