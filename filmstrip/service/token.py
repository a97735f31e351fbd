"""The shared secret that a server can demand."""

import os
import re
from pathlib import Path

from filmstrip.disk.files import read_bytes
from triage_model.errors import OptionError

TOKEN_VARIABLE = "FILMSTRIP_TOKEN"


def find_token(token_file: Path | None) -> str | None:
    """From a file or the environment. On the command line, other users could read it."""
    token = (
        read_bytes(token_file).decode("utf-8-sig", "replace")
        if token_file
        else os.environ.get(TOKEN_VARIABLE)
    )
    # An empty variable is more likely a secret that failed to load than a wish for no token.
    return None if token is None else check_token(token.strip())


def check_token(token: str) -> str:
    if not re.fullmatch(r"[!-~]+", token):
        raise OptionError("the token must be one word of printable ASCII, and not empty")
    return token
