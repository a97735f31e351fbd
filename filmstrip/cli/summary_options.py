"""The options that `filmstrip VIDEO` and `filmstrip batch` share."""

import argparse
import functools
from typing import Any

from filmstrip.cli.common import add_force_option
from filmstrip.options import SUMMARY_OPTIONS, SummaryOptions, kinds


def add_summary_options(parser: argparse.ArgumentParser) -> None:
    """Each option's destination is its keyword in `filmstrip.summarize`."""
    group_called = functools.cache(parser.add_argument_group)
    for name, option in SUMMARY_OPTIONS.items():
        default = getattr(SummaryOptions, name)
        explanation = option.help + (f" (default: {default})" if isinstance(default, str) else "")
        group_called(option.group).add_argument(
            option.flag, dest=option.keyword, help=explanation, **_details(option.kind, default)
        )
    add_force_option(parser)
    parser.add_argument("--bank", metavar="FILE", help="for --enhance, a bank of your own")


def summary_settings(arguments: argparse.Namespace) -> dict[str, Any]:
    """The keywords that were given."""
    keywords = ["force", *(option.keyword for option in SUMMARY_OPTIONS.values())]
    return {key: value for key in keywords if (value := getattr(arguments, key)) is not None}


def _details(kind: kinds.Kind, default: object) -> dict[str, Any]:
    def parse(text: str) -> object:
        try:
            return kind.parse(text)
        except ValueError as error:
            raise argparse.ArgumentTypeError(error) from None

    match kind:
        case kinds.Switch():
            action = argparse.BooleanOptionalAction if default else "store_true"
            return {"action": action, "default": None}
        case kinds.Choice():
            return {"choices": kind.choices}
        case kinds.Several():
            return _details(kind.each, None) | {"action": "extend", "nargs": "+"}
    return {"type": parse, "metavar": kind.placeholder}
