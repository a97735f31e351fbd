"""The rate of a QuickTime timecode track, which PyAV does not tell."""

import re
import struct
from fractions import Fraction

from filmstrip.sources.source import Source

# A `tmcd` sample description: after the reference index and flags come timescale and frame length.
_DESCRIPTION = re.compile(rb"stsd\0{7}\x01.{4}tmcd\0{6}.{10}(.{8})", re.DOTALL)
_MAX_HEADER_BYTES = 1 << 28


def timecode_track_rate(source: Source) -> Fraction | None:
    """Cameras often label 50 or 60 frames a second with timecode at 25 or 30."""
    try:
        with source.open() as file:
            start = 0
            while True:
                file.seek(start)
                size, kind, long_size = struct.unpack(">I4sQ", file.read(16))
                size = long_size if size == 1 else size
                if kind == b"moov" or not size:
                    found = _DESCRIPTION.search(file.read(min(size, _MAX_HEADER_BYTES)))
                    return Fraction(*struct.unpack(">II", found[1])) or None if found else None
                start += size
    except OSError, OverflowError, ValueError, ZeroDivisionError, struct.error:
        return None
