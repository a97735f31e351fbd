"""The rate of a QuickTime timecode track, which PyAV does not tell."""

import mmap
import re
import struct
from fractions import Fraction
from pathlib import Path

# A `tmcd` sample description: after the reference index and flags come timescale and frame length.
_DESCRIPTION = re.compile(rb"stsd\0{7}\x01.{4}tmcd\0{6}.{10}(.{8})", re.DOTALL)


def timecode_track_rate(path: Path) -> Fraction | None:
    """Cameras often label 50 or 60 frames a second with timecode at 25 or 30."""
    try:
        with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
            start = 0
            while True:
                size, kind, long_size = struct.unpack_from(">I4sQ", data, start)
                end = start + (long_size if size == 1 else size)
                if kind == b"moov" or end <= start:
                    found = _DESCRIPTION.search(data, start, end)
                    return Fraction(*struct.unpack(">II", found[1])) or None if found else None
                start = end
    except OSError, OverflowError, ZeroDivisionError, struct.error:
        return None
