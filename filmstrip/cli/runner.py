"""Where a command's job runs: here, or on a server."""

import argparse
import functools
from collections.abc import Callable
from pathlib import Path
from typing import Any

import filmstrip
from filmstrip.cli.common import add_model_options
from filmstrip.service.token import TOKEN_VARIABLE, find_token
from triage_model.errors import OptionError

_LOCAL_OPTIONS = ("model", "device", "scorer", "bank")
_SERVER_OPTIONS = ("on_server", "token_file", "tls_ca", "no_tls")


def add_runner_options(parser: argparse.ArgumentParser) -> None:
    add_model_options(parser)
    add = parser.add_argument_group("running on a server").add_argument
    add("--server", metavar="HOST:PORT", help="send the job to this server")
    add(
        "--on-server",
        action="store_true",
        help="the input is in the server's media root; upload nothing",
    )
    add(
        "--token-file",
        metavar="FILE",
        type=Path,
        help=f"holds the server's token (or set {TOKEN_VARIABLE})",
    )
    add("--tls-ca", metavar="FILE", help="certificates to trust in place of the public authorities")
    add("--no-tls", action="store_true", help="reach another machine without encryption")


def choose_job(name: str, arguments: argparse.Namespace) -> Callable[..., Any]:
    """The function or the client's method of this name, with the options of its place filled in."""
    for option in _LOCAL_OPTIONS if arguments.server else _SERVER_OPTIONS:
        if getattr(arguments, option, None) not in (None, False, "auto"):
            problem = "is the server's to choose" if arguments.server else "needs --server"
            raise OptionError(f"--{option.replace('_', '-')} {problem}")
    if not arguments.server:
        local = {
            option: getattr(arguments, option) for option in _LOCAL_OPTIONS if option in arguments
        }
        return functools.partial(getattr(filmstrip, name), **local)
    client = filmstrip.Client(
        arguments.server,
        token=find_token(arguments.token_file),
        tls=False if arguments.no_tls else None,
        tls_ca=arguments.tls_ca,
    )
    return functools.partial(getattr(client, name), on_server=arguments.on_server)
