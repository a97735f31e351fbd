"""Standard streams that are closed or full."""

import io
import os
import sys
from collections.abc import Buffer

from triage_model.errors import OutputError


class _StandardOutput(io.BufferedWriter):
    def write(self, data: Buffer, /) -> int:
        try:
            return super().write(data)
        except OSError as error:
            raise _explained(error) from None

    def flush(self) -> None:
        try:
            super().flush()
        except OSError as error:
            raise _explained(error) from None


def _explained(error: OSError) -> Exception:
    """A reader that has had enough, such as `head`, needs no message."""
    if isinstance(error, BrokenPipeError):
        return error
    return OutputError(f"standard output: cannot be written: {error.strerror}")


def guard_streams() -> None:
    """What goes to a closed stream is dropped, and a failed write is an `OutputError`."""
    # In this order each takes its own number back, which a file of ours would otherwise get.
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:
            setattr(sys, name, os.fdopen(os.open(os.devnull, os.O_RDWR), mode, closefd=False))
    assert isinstance(sys.stdout, io.TextIOWrapper)
    encoding, is_prompt = sys.stdout.encoding, sys.stdout.line_buffering or sys.stdout.write_through
    raw = os.fdopen(sys.stdout.fileno(), "wb", buffering=0, closefd=False)
    # A name that the terminal cannot show must not cost the result.
    sys.stdout = io.TextIOWrapper(
        _StandardOutput(raw), encoding, "backslashreplace", line_buffering=is_prompt
    )
