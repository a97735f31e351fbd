"""Where frames lie in a file, so that a remote one can be fetched before it is decoded."""

import struct
from collections.abc import Iterator, Sequence

import numpy as np

from filmstrip.sources.source import Source
from filmstrip.video.container import OpenVideo
from filmstrip.video.frame_index import UNKNOWN_POSITION, FrameIndex

# How many places later than it is shown a frame may be stored.
_REORDERED_COUNT = 4
# For Matroska, which does not list the sizes of frames.
_KEYFRAME_BYTES_PER_PIXEL = 0.12
_HEAD_BYTES = 1 << 16
_SPARE_BYTES, _FRAGMENT_HEADER_BYTES = 1 << 12, 1 << 14
_MAX_FRAGMENT_TABLE_BYTES = 1 << 24


class ByteMap:
    """An estimate. Whatever it misses is fetched when it is read."""

    def __init__(self, video: OpenVideo, index: FrameIndex) -> None:
        starts, self._min_bytes = index.keyframes.byte_positions, 0
        if starts[0] == UNKNOWN_POSITION:  # Matroska gives the cluster that holds each keyframe.
            entries = video.stream.index_entries
            times, positions = np.array([(e.timestamp, e.pos) for e in entries], np.int64).T
            starts = positions[np.searchsorted(times, index.keyframes.pts, "right") - 1]
            codec = video.stream.codec_context
            self._min_bytes = int(_KEYFRAME_BYTES_PER_PIXEL * codec.width * codec.height)
        self._index, self._bounds = index, np.append(starts, video.size_bytes)
        self._firsts = np.append(index.group_starts, len(index.pts))
        self._bytes_before = np.append(0, np.cumsum(index.sizes_bytes))

    def span(self, wanted_pts: Sequence[int]) -> range:
        """What decoding these frames of one group of pictures reads."""
        index, before = self._index, self._bytes_before
        last = max(int(np.searchsorted(index.pts, wanted_pts[-1], "right")) - 1, 0)
        group = max(index.group_of(last), 0)
        (first, stop), (start, end) = (
            self._firsts[group : group + 2],
            self._bounds[group : group + 2],
        )
        size_bytes = before[first + 1] - before[first]
        if last > first:
            # Sound and other tracks lie evenly among the frames.
            share = (before[min(last + 1 + _REORDERED_COUNT, stop)] - before[first]) / max(
                before[stop] - before[first], 1
            )
            size_bytes = share * (end - start)
        size_bytes = max(size_bytes, min(self._min_bytes, end - start))
        return range(int(start), int(start + size_bytes) + _SPARE_BYTES)


def prefetch_fragment_headers(source: Source) -> None:
    """FFmpeg opens a fragmented MP4 by visiting every fragment in turn. Its last box lists them."""
    with source.open() as file:
        head = file.read(_HEAD_BYTES)
        if head[4:8] != b"ftyp" or b"mvex" not in head or b"sidx" in head:
            return
        file.seek(max(source.size_bytes - 12, 0))
        kind, size_bytes = (tail := file.read(12))[:4], int.from_bytes(tail[8:])
        if kind == b"mfro" and size_bytes <= min(source.size_bytes, _MAX_FRAGMENT_TABLE_BYTES):
            file.seek(source.size_bytes - size_bytes)
            starts = _fragment_starts(file.read(size_bytes))
            source.prefetch(range(start, start + _FRAGMENT_HEADER_BYTES) for start in starts)


def _fragment_starts(table: bytes) -> Iterator[int]:
    """From the first track's `tfra` in an `mfra` box."""
    if len(table) < 32 or table[12:16] != b"tfra":
        return
    version, widths, count = struct.unpack_from(">B7xII", table, 16)
    number_bytes = 8 if version else 4
    row_bytes = 2 * number_bytes + sum((widths >> shift & 3) + 1 for shift in (0, 2, 4))
    for row in range(32, len(table), row_bytes)[:count]:
        yield int.from_bytes(table[row + number_bytes : row + 2 * number_bytes])
