"""Estimate a frame index from the container's tables, reading few packets."""

import itertools
import operator

import av
import numpy as np

from filmstrip.options.limits import MAX_VIDEO_FRAMES
from filmstrip.video.container import OpenVideo, VideoFacts
from filmstrip.video.frame_index import UNKNOWN_POSITION, FrameIndex, Keyframes
from filmstrip.video.index_scan import (
    check_frame_count,
    is_cut_off,
    nominal_frame_ticks,
    read_packets,
)

_ALWAYS_SCAN_BYTES = 8_000_000


def estimate_index(video: OpenVideo, facts: VideoFacts) -> FrameIndex | None:
    """An index from the container's own tables, if the file is large and they are complete."""
    family = video.container.format.name.split(",")[0]
    estimate = {"mov": _from_sample_table, "matroska": _from_cues}.get(family)
    if estimate is None or video.size_bytes <= _ALWAYS_SCAN_BYTES:
        return None
    index = estimate(video, facts)
    if index is None:
        video.rewind()
    return index


def _from_sample_table(video: OpenVideo, facts: VideoFacts) -> FrameIndex | None:
    """MP4 and QuickTime list every frame, by decoding time."""
    stream = video.stream
    check_frame_count(len(stream.index_entries), video)
    first = next(read_packets(video), None)
    if first is None or first.pts is None or first.dts is None or len(stream.index_entries) < 2:
        return None
    rows = map(operator.attrgetter("timestamp", "size", "pos", "flags"), stream.index_entries)
    cells = np.fromiter(itertools.chain.from_iterable(rows), np.int64)
    dts, sizes, positions, flags = cells.reshape(-1, 4).T
    is_key, is_hidden = flags & 1 != 0, flags & 2 != 0
    pts = dts + (first.pts - dts[0])
    shown = np.flatnonzero(~is_hidden)
    is_complete = (
        len(dts) >= stream.frames > 0 or is_hidden.any() or _reaches_end(video, int(positions[-1]))
    )
    if (
        not (is_complete and is_key[0] and len(shown) > 1)
        or (positions + sizes).max() > video.size_bytes
        or (np.diff(dts) <= 0).any()
        # Several edits hide frames midway, and only a scan tells exactly which.
        or shown[-1] - shown[0] > len(shown) + 16
    ):
        return None
    shown = shown[pts[shown] >= (stream.start_time or 0)]
    keys = np.flatnonzero(is_key)
    return FrameIndex(
        pts=pts[shown],
        sizes_bytes=sizes[shown],
        end_pts=int(pts[shown[-1]] + np.median(np.diff(dts))),
        keyframes=Keyframes(pts[keys], positions[keys], np.zeros_like(keys)),
        slack_ticks=max(nominal_frame_ticks(facts) // 2 - 1, 1),
    )


def _from_cues(video: OpenVideo, facts: VideoFacts) -> FrameIndex | None:
    """Matroska lists only keyframes. Frames between them are taken to come at the nominal rate."""
    try:
        # The first seek loads the cues, and this one lands in the last group of pictures.
        video.container.seek(video.container.duration or 0)
    except av.FFmpegError:
        return None
    cues = [(e.timestamp, e.pos) for e in video.stream.index_entries if e.is_keyframe]
    tail = [packet.pts for packet in read_packets(video) if packet.pts is not None]
    if len(cues) < 3 or not tail or not video.container.duration:
        return None
    key_pts, positions = np.array(cues, np.int64).T
    frame_ticks = float(1 / (facts.frame_rate * facts.time_base_s))
    end_pts = round(max(tail) + frame_ticks)
    bounds = np.append(key_pts, end_pts)
    if (np.diff(bounds) <= 0).any() or is_cut_off(video, facts, end_pts):
        return None
    counts = np.maximum(np.rint(np.diff(bounds) / frame_ticks), 1).astype(np.int64)
    if counts.sum() > MAX_VIDEO_FRAMES:
        return None
    starts = np.append(0, np.cumsum(counts))
    pts = np.rint(np.interp(np.arange(starts[-1]), starts, bounds)).astype(np.int64)
    # Cues point at clusters, which keyframes may share, so sizes are spread over the frames.
    frame_bytes = np.diff(np.append(positions, video.size_bytes)) // counts
    return FrameIndex(
        pts=pts,
        sizes_bytes=np.repeat(frame_bytes, counts),
        end_pts=end_pts,
        keyframes=Keyframes(
            key_pts, np.full_like(key_pts, UNKNOWN_POSITION), np.zeros_like(key_pts)
        ),
        slack_ticks=max(nominal_frame_ticks(facts) // 2 - 1, 1),
    )


def _reaches_end(video: OpenVideo, position: int) -> bool:
    return bool(position > 0.98 * video.size_bytes)
