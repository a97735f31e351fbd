"""`filmstrip serve`."""

import argparse
import dataclasses
import os
from pathlib import Path

from filmstrip.cli.common import add_model_options
from filmstrip.service.address import DEFAULT_ADDRESS, Address
from filmstrip.service.settings import Limits, Settings
from filmstrip.service.token import TOKEN_VARIABLE, find_token
from triage_model.errors import OptionError

_LOG_FORMATS = ("text", "json")
_SWITCH_VALUES = {"1": True, "true": True, "yes": True, "0": False, "false": False, "no": False}


def describe(parser: argparse.ArgumentParser) -> None:
    parser.description = "Run the gRPC service."
    parser.epilog = (
        "Every option can also come from the environment: --media-root as FILMSTRIP_MEDIA_ROOT."
    )
    add = parser.add_argument
    add("--listen", metavar="HOST:PORT", default=DEFAULT_ADDRESS, help="(default: %(default)s)")
    add("--media-root", metavar="DIR", type=Path, help="let calls name files inside DIR")
    add(
        "--allow-url",
        metavar="PREFIX",
        action="append",
        help="let calls name URLs under PREFIX, such as s3://BUCKET/videos; may be repeated",
    )
    add("--metrics", metavar="HOST:PORT", help="serve Prometheus metrics there")
    add("--log-format", choices=_LOG_FORMATS, default="text", help="(default: %(default)s)")
    add(
        "--workers",
        metavar="COUNT",
        type=int,
        help="calls that run at once (default: half the cores, at least 2)",
    )
    add(
        "--drain-seconds",
        metavar="N",
        type=float,
        default=Settings.drain_seconds,
        help="how long calls may go on after SIGTERM (default: %(default)s)",
    )
    add("--scorer", metavar="FILE", type=Path, help="an attractiveness scorer for ScorePhotos")
    add("--bank", metavar="FILE", type=Path, help="an analogy bank in place of the shipped one")
    add_model_options(parser)
    add = parser.add_argument_group("serving other machines").add_argument
    add("--tls-cert", metavar="FILE", type=Path, help="a PEM certificate chain")
    add("--tls-key", metavar="FILE", type=Path, help="its private key")
    add(
        "--token-file",
        metavar="FILE",
        type=Path,
        help=f"holds the token that calls must bear (or set {TOKEN_VARIABLE})",
    )
    add(
        "--open-to-anyone",
        action="store_true",
        help="serve whoever can reach the address, without TLS or a token",
    )
    add = parser.add_argument_group("limits").add_argument
    for limit in dataclasses.fields(Limits):
        explanation = f"{limit.metadata['help']} (default: {limit.default:,})"
        add(
            f"--max-{limit.name.replace('_', '-')}",
            metavar="N",
            type=limit.type,
            default=limit.default,
            help=explanation,
        )
    _take_defaults_from_environment(parser)


def _take_defaults_from_environment(parser: argparse.ArgumentParser) -> None:
    for option, default in vars(parser.parse_args([])).items():
        # The parser would add to a list's default, where an argument should replace it.
        if option != "allow_url" and (text := os.environ.get(f"FILMSTRIP_{option.upper()}")):
            # The parser converts a default that is text as it does an argument.
            value = _SWITCH_VALUES.get(text.lower(), text) if default is False else text
            parser.set_defaults(**{option: value})


def run(arguments: argparse.Namespace) -> None:
    if not isinstance(arguments.open_to_anyone, bool):
        raise OptionError(
            f"FILMSTRIP_OPEN_TO_ANYONE is {arguments.open_to_anyone!r}; write true or false"
        )
    if arguments.log_format not in _LOG_FORMATS:
        raise OptionError(f"FILMSTRIP_LOG_FORMAT is {arguments.log_format!r}; write text or json")
    settings = Settings(
        listen=Address.parse(arguments.listen),
        metrics=Address.parse(arguments.metrics) if arguments.metrics else None,
        media_root=arguments.media_root,
        allowed_urls=tuple(
            arguments.allow_url or os.environ.get("FILMSTRIP_ALLOW_URL", "").split()
        ),
        tls_cert=arguments.tls_cert,
        tls_key=arguments.tls_key,
        token=find_token(arguments.token_file),
        open_to_anyone=arguments.open_to_anyone,
        worker_count=arguments.workers,
        drain_seconds=arguments.drain_seconds,
        model=arguments.model,
        scorer=arguments.scorer,
        bank=arguments.bank,
        limits=Limits(
            **{f.name: getattr(arguments, f"max_{f.name}") for f in dataclasses.fields(Limits)}
        ),
    )
    from filmstrip.jobs.score import load_scorer
    from filmstrip.service.call_log import start_logging
    from filmstrip.service.server import serve
    from triage_model.enhance.bank import read_bank
    from triage_model.runtime.judge import load_judge

    start_logging(arguments.log_format)
    load_scorer(settings.scorer, settings.model)
    read_bank(settings.bank)
    serve(settings, load_judge(settings.model, arguments.device, long_running=True))
