"""What the commands share."""

import argparse
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any, BinaryIO, NoReturn

from triage_model.errors import OptionError


class Parser(argparse.ArgumentParser):
    """Reports a bad option in one line."""

    def __init__(self, **options: Any) -> None:
        super().__init__(
            allow_abbrev=False, formatter_class=argparse.RawDescriptionHelpFormatter, **options
        )

    def error(self, message: str) -> NoReturn:
        raise OptionError(f"{message} (see {self.prog} --help)")


def add_model_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--model", metavar="DIR", help="a model folder to use in place of the shipped model"
    )
    parser.add_argument(
        "--device",
        choices=("auto", "cpu", "cuda"),
        default="auto",
        help="where the model runs (default: auto)",
    )


def add_json_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print the result as one JSON object")


def add_photos_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "photos",
        metavar="PHOTO",
        nargs="+",
        type=input_named,
        help="JPEG, HEIC, AVIF, WebP, PNG, TIFF or RAW: a file, a URL, or - for standard input",
    )


def add_force_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--force", action="store_true", help="replace files that are not Filmstrip's own, or edited"
    )


def input_named(argument: str) -> str | BinaryIO:
    """For `type=`: `-` is standard input."""
    return sys.stdin.buffer if argument == "-" else argument


def printable(text: object) -> str:
    """File names can hold line breaks and terminal escapes. Those are shown, not obeyed."""
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in str(text))


def say(message: str) -> None:
    with suppress(OSError):  # There is nowhere left to report that.
        print(f"filmstrip: {printable(message)}", file=sys.stderr)


@contextmanager
def progress_bar(title: str) -> Iterator[Callable[[float], None] | None]:
    """On a terminal, gives a function that shows the share done."""
    if not sys.stderr.isatty():
        yield None
        return
    from tqdm import tqdm

    layout = "{desc} {percentage:3.0f}%|{bar}| {elapsed}"
    with tqdm(desc=printable(title), total=1, bar_format=layout, leave=False) as bar:
        lock = threading.Lock()

        def show(share: float) -> None:
            with lock:
                bar.update(max(share - bar.n, 0))

        yield show
