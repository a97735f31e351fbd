"""A chapter for each window."""

import itertools
import math

from filmstrip.export.trickplay import cue_times, edges_ms
from filmstrip.results.summary import Summary


def chapters(summary: Summary, extension: str, noun: str) -> bytes:
    """`extension` is `txt`, `vtt` or `ffmetadata`."""
    spans_ms = itertools.pairwise(edges_ms(summary))
    titled = [(f"{noun} {number}", *span) for number, span in enumerate(spans_ms, 1)]
    match extension:
        case "vtt":
            cues = (f"{cue_times(start, end)}\n{title}\n" for title, start, end in titled)
            return "\n".join(["WEBVTT\n", *cues]).encode()
        case "ffmetadata":
            sections = (
                f"[CHAPTER]\nTIMEBASE=1/1000\nSTART={start}\nEND={end}\ntitle={title}\n"
                for title, start, end in titled
            )
            return "".join([";FFMETADATA1\n", *sections]).encode()
    return _description(titled).encode()


def _description(titled: list[tuple[str, int, int]]) -> str:
    """As video sites read it: from 0:00, in whole seconds that each lie inside their chapter."""
    titles = {0: titled[0][0]}
    for title, start_ms, end_ms in titled[1:]:
        if 1000 * (second := math.ceil(start_ms / 1000)) < end_ms:
            titles[second] = title
    return "".join(f"{clock(second)} {title}\n" for second, title in titles.items())


def clock(seconds: int) -> str:
    minutes = f"{seconds // 3600}:{seconds // 60 % 60:02}" if seconds >= 3600 else seconds // 60
    return f"{minutes}:{seconds % 60:02}"
