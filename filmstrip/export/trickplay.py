"""Seek-bar previews for players: sprite sheets with WebVTT, and Roku's BIF."""

import io
import itertools
import math
import struct
from collections.abc import Iterator
from pathlib import Path

from PIL import Image, ImageOps

from filmstrip.export.picture import encode_preview
from filmstrip.export.web_page import quote_path
from filmstrip.results.summary import Pick, Summary

_MAX_SHEET_TILES = 10
# Phones and televisions refuse larger textures.
_MAX_SHEET_SIDE_PX = 4096
_BIF_SIGNATURE = b"\x89BIF\r\n\x1a\n"
_BIF_HEADER_BYTES = 64


def sprite_files(summary: Summary, name: str) -> Iterator[tuple[str, bytes]]:
    """Each sheet, and then the WebVTT file `name`, whose cues span the windows."""
    picks, times_ms = summary.frames, edges_ms(summary)
    width, height = _preview(picks[0]).size
    columns, rows = (
        min(max(_MAX_SHEET_SIDE_PX // n, 1), _MAX_SHEET_TILES) for n in (width, height)
    )
    cues = ["WEBVTT\n"]
    for number, first in enumerate(range(0, len(picks), columns * rows)):
        members = range(first, min(first + columns * rows, len(picks)))
        size = (min(len(members), columns) * width, math.ceil(len(members) / columns) * height)
        sheet, sheet_name = Image.new("RGB", size), f"{Path(name).stem}-sheet{number}.jpg"
        for row in members:
            down, across = divmod(row - first, columns)
            left, top = across * width, down * height
            sheet.paste(ImageOps.pad(_preview(picks[row]), (width, height)), (left, top))
            times = cue_times(*times_ms[row : row + 2])
            cues.append(
                f"{times}\n{quote_path(Path(sheet_name))}#xywh={left},{top},{width},{height}\n"
            )
        yield sheet_name, encode_preview(sheet)
    yield name, "\n".join(cues).encode()


def bif(summary: Summary) -> bytes:
    """Equal windows from 0 are numbered 0, 1, 2, which is all that some players understand."""
    *starts_ms, end_ms = edges_ms(summary)
    unit_ms = round(starts_ms[-1] / (len(starts_ms) - 1)) if len(starts_ms) > 1 else end_ms
    stamps = list(range(len(starts_ms)))
    if any(abs(start - n * unit_ms) > unit_ms / 4 for n, start in enumerate(starts_ms)):
        unit_ms, stamps = 1, starts_ms
    images = [pick.preview or b"" for pick in summary.frames]
    offsets = itertools.accumulate(
        map(len, images), initial=_BIF_HEADER_BYTES + 8 * len(images) + 8
    )
    header = _BIF_SIGNATURE + struct.pack("<III", 0, len(images), unit_ms)
    index = (struct.pack("<II", *pair) for pair in zip([*stamps, 0xFFFFFFFF], offsets, strict=True))
    return b"".join([header.ljust(_BIF_HEADER_BYTES, b"\0"), *index, *images])


def edges_ms(summary: Summary) -> list[int]:
    """Each cue runs up to the next, so that there is no gap even where a window gave no frame."""
    times_s = [pick.window_start_s for pick in summary.frames] + [summary.frames[-1].window_end_s]
    times_ms = (max(round(1000 * time_s), 0) for time_s in times_s)
    return list(itertools.accumulate(times_ms, lambda before, edge: max(edge, before + 1)))


def cue_times(start_ms: int, end_ms: int) -> str:
    return f"{_clock(start_ms)} --> {_clock(end_ms)}"


def _preview(pick: Pick) -> Image.Image:
    return Image.open(io.BytesIO(pick.preview or b""), formats=["JPEG"])


def _clock(time_ms: int) -> str:
    seconds, milliseconds = divmod(time_ms, 1000)
    return f"{seconds // 3600:02}:{seconds // 60 % 60:02}:{seconds % 60:02}.{milliseconds:03}"
