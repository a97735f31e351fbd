"""Read by mypy and never run. A needless ignore fails, so each marks a mistake that is caught."""

from typing import assert_type

import filmstrip


def calls(client: filmstrip.Client) -> None:
    assert_type(filmstrip.summarize("a.mp4", at_s=[1, 2.5], aspect="1:1"), filmstrip.Summary)
    filmstrip.sumarize("a.mp4")  # type: ignore[attr-defined]
    filmstrip.summarize("a.mp4", colums=3)  # type: ignore[call-arg]
    filmstrip.summarize("a.mp4", effort="most")  # type: ignore[arg-type]
    client.summarize("a.mp4", colums=3)  # type: ignore[call-arg]
    client.summarize("a.mp4", effort="most")  # type: ignore[arg-type]
    filmstrip.batch("in", "out", colums=3)  # type: ignore[call-arg]
    filmstrip.batch("in", "out", effort="most")  # type: ignore[arg-type]
