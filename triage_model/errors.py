"""The errors that Filmstrip raises on purpose. Each message is one line that names the cause."""

from collections.abc import Iterator
from contextlib import contextmanager


class FilmstripError(Exception):
    """Base of every expected failure."""


class OptionError(FilmstripError, ValueError):
    """An option has a value that cannot work."""


class InputError(FilmstripError):
    """An input cannot be read, or is not what the job needs."""


class MissingInputError(InputError):
    """An input does not exist."""


class LimitError(InputError):
    """An input is past a stated limit."""


class OutputError(FilmstripError):
    """A result cannot be written."""


class SetupError(FilmstripError):
    """The installation or the machine lacks something that the job needs."""


class MissingExtraError(SetupError):
    """An optional dependency is not installed."""


class ServerError(FilmstripError):
    """A server cannot be reached, or failed."""


@contextmanager
def needs_extra(extra: str, purpose: str) -> Iterator[None]:
    """Turn a failed import of an optional dependency into the command that installs it."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise MissingExtraError(
            f"{purpose} needs {error.name}: run pip install '.[{extra}]' in the Filmstrip checkout"
        ) from error
