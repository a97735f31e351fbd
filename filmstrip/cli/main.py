"""Choose the command, and turn errors into one line and an exit code."""

import contextlib
import importlib
import os
import signal
import sys
from collections.abc import Sequence
from typing import NoReturn

from filmstrip.cli.common import Parser, say
from filmstrip.cli.streams import guard_streams
from triage_model.errors import FilmstripError, OptionError

_COMMANDS = ("rank", "cull", "enhance", "batch", "score", "serve", "model")
_EXIT_FAILED = 1
_EXIT_BAD_OPTION = 2


def main(arguments: Sequence[str]) -> int:
    """Run one command and return its exit code."""
    is_named = bool(arguments) and arguments[0] in _COMMANDS
    command = importlib.import_module(f"filmstrip.cli.{arguments[0] if is_named else 'video'}")
    parser = Parser(prog=f"filmstrip {arguments[0]}" if is_named else "filmstrip")
    command.describe(parser)
    try:
        try:
            command.run(parser.parse_args(arguments[is_named:]))
        except SystemExit as leaving:  # After --help, whose text may yet fail to be written.
            if leaving.code:
                raise
        sys.stdout.flush()
    except FilmstripError as error:
        say(f"error: {error}")
        return _EXIT_BAD_OPTION if isinstance(error, OptionError) else _EXIT_FAILED
    except KeyboardInterrupt:
        say("interrupted")
        return 128 + signal.SIGINT
    except BrokenPipeError:
        return _EXIT_FAILED
    return 0


def run(arguments: Sequence[str] | None = None) -> NoReturn:
    """The `filmstrip` program."""
    # Our matrices are small: a pool of BLAS threads would only cost start-up time.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Errors are reported once, in our own words.
    os.environ.setdefault("GRPC_VERBOSITY", "NONE")
    # Unwinds as Ctrl-C does, so that no unfinished file is left behind.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    guard_streams()
    code = main(sys.argv[1:] if arguments is None else arguments)
    for stream in (sys.stdout, sys.stderr):
        with contextlib.suppress(OSError, FilmstripError):
            stream.flush()
    # Every file is closed by now, and tearing the libraries down would add a tenth to a short job.
    os._exit(code)
