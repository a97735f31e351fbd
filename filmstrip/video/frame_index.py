"""When each frame is shown, how large it is, and where decoding can start. Nothing is decoded."""

import itertools
import operator
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property

import av
import numpy as np
from av.format import Flags
from av.video.stream import VideoStream
from numpy.typing import NDArray

from filmstrip.limits import MAX_VIDEO_FRAMES
from filmstrip.video.container import OpenVideo, VideoFacts
from triage_model.errors import InputError, LimitError

Integers = NDArray[np.int64]


_ALWAYS_SCAN_BYTES = 8_000_000
_MAX_GAP_S = 10
_UNKNOWN = -1


@dataclass(frozen=True)
class Keyframes:
    """The places where decoding can start, in order."""

    pts: Integers
    byte_positions: Integers
    """At or shortly before the packet; -1 where unknown."""
    pts_offsets: Integers
    """What to add to the file's own timestamps from here on, after a break in them."""


@dataclass(frozen=True)
class FrameIndex:
    """The frames that a player shows, in order. A frame's number is its row."""

    pts: Integers
    sizes_bytes: Integers
    end_pts: int
    keyframes: Keyframes
    slack_ticks: int = 0
    """For times estimated from the container's tables, how near a frame must be to match."""
    is_counted: bool = False
    """The file gives no usable times, so frames are counted from the start as they are decoded."""
    is_cut_off: bool = False
    is_leaf: NDArray[np.bool_] | None = None
    """If known, the frames that nothing builds on. They are coarser, and can be skipped."""

    @property
    def is_exact(self) -> bool:
        return self.slack_ticks == 0

    @cached_property
    def group_starts(self) -> Integers:
        """The first frame of each group of pictures: the frames that one keyframe leads to."""
        return np.searchsorted(self.pts, self.keyframes.pts)

    def group_of(self, frame_number: int) -> int:
        return int(np.searchsorted(self.keyframes.pts, self.pts[frame_number], "right")) - 1


def read_packets(video: OpenVideo) -> Iterator["av.Packet[VideoStream]"]:
    """The footage's packets from the current position, up to the end or to unreadable data."""
    try:
        yield from (packet for packet in video.container.demux(video.stream) if packet.size)
    except (av.FFmpegError, OSError, IndexError):
        # IndexError: PyAV stumbles at the end of a transport stream that gained a stream.
        return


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


def scan_index(
    video: OpenVideo, facts: VideoFacts, check_cancelled: Callable[[], None]
) -> FrameIndex:
    """An exact index, from reading every packet of a file that stands at its start."""
    table = np.fromiter(_packet_rows(video, facts, check_cancelled), np.dtype((np.int64, 7)))
    if not len(table):
        raise InputError(f"{video.label}: its video stream holds no frames")
    pts, offsets, positions, sizes, durations, is_key, is_hidden = table.T
    # AVI and bare streams keep frames in decoding order, and say nothing of the order of display.
    in_decoding_order = facts.reorders_frames and video.container.format.name == "avi"
    is_counted = in_decoding_order or _has_flag(video, Flags.no_timestamps)
    if is_counted:
        pts = np.sort(pts) if in_decoding_order else np.arange(len(pts)) * _frame_ticks(facts)
        pts += (video.stream.start_time or 0) - pts[0]
    keys = np.flatnonzero(is_key)
    if is_counted or not len(keys):
        keys = np.array([0])
    keys = keys[np.unique(pts[keys], return_index=True)[1]]
    shown = np.flatnonzero((is_hidden == 0) & (pts >= pts[keys[0]]))
    shown = shown[np.unique(pts[shown], return_index=True)[1]]
    if not len(shown):
        raise InputError(f"{video.label}: its video stream shows no frames")
    end_pts = int(pts[shown[-1]] + (durations[shown[-1]] or _frame_ticks(facts)))
    return FrameIndex(
        pts=pts[shown],
        sizes_bytes=sizes[shown],
        end_pts=end_pts,
        keyframes=Keyframes(pts[keys], positions[keys], offsets[keys]),
        is_counted=is_counted,
        is_cut_off=_is_cut_off(video, facts, end_pts),
        is_leaf=_leaves(pts)[shown],
    )


def has_timestamp_breaks(video: OpenVideo) -> bool:
    """Whether the format lets timestamps restart, as they do where broadcasts are joined."""
    return _has_flag(video, Flags.ts_discont)


def _leaves(pts: Integers) -> NDArray[np.bool_]:
    """From times in decoding order: a frame that follows a later one and precedes none earlier."""
    latest_before, earliest_after = np.maximum.accumulate(pts), np.minimum.accumulate(pts[::-1])
    return np.asarray((pts < latest_before) & (pts == earliest_after[::-1]))


def _has_flag(video: OpenVideo, flag: Flags) -> bool:
    return bool(video.container.format.flags & flag.value)


def _packet_rows(
    video: OpenVideo, facts: VideoFacts, check_cancelled: Callable[[], None]
) -> Iterator[tuple[int, ...]]:
    may_break, frame_ticks = has_timestamp_breaks(video), _frame_ticks(facts)
    max_gap_ticks = int(_MAX_GAP_S / facts.time_base_s)
    offset, position, last_dts, latest_pts = 0, _UNKNOWN, None, -frame_ticks
    for count, packet in enumerate(read_packets(video)):
        check_cancelled()
        _check_frame_count(count + 1, video)
        pts, dts = packet.pts, packet.dts
        if may_break and pts is not None and dts is not None:
            if last_dts is not None and not -frame_ticks <= dts - last_dts <= max_gap_ticks:
                offset = latest_pts + frame_ticks - pts
            last_dts = dts
        pts = latest_pts + frame_ticks if pts is None else pts + offset
        latest_pts = max(latest_pts, pts) if count else pts
        position = position if packet.pos is None else packet.pos
        yield (
            pts,
            offset,
            position,
            packet.size,
            packet.duration or 0,
            packet.is_keyframe,
            packet.is_discard,
        )


def _from_sample_table(video: OpenVideo, facts: VideoFacts) -> FrameIndex | None:
    """MP4 and QuickTime list every frame, by decoding time."""
    stream = video.stream
    _check_frame_count(len(stream.index_entries), video)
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
        len(dts) >= stream.frames > 0 or is_hidden.any() or _reaches_end(video, positions[-1])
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
        slack_ticks=max(_frame_ticks(facts) // 2 - 1, 1),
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
    if (np.diff(bounds) <= 0).any() or _is_cut_off(video, facts, end_pts):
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
        keyframes=Keyframes(key_pts, np.full_like(key_pts, _UNKNOWN), np.zeros_like(key_pts)),
        slack_ticks=max(_frame_ticks(facts) // 2 - 1, 1),
    )


def _reaches_end(video: OpenVideo, position: int) -> bool:
    return bool(position > 0.98 * video.size_bytes)


def _is_cut_off(video: OpenVideo, facts: VideoFacts, end_pts: int) -> bool:
    """Whether the header promises frames that the file does not hold."""
    entries, format_name = video.stream.index_entries, video.container.format.name
    if format_name.startswith("mov"):
        return len(entries) > 0 and entries[-1].pos + entries[-1].size > video.size_bytes
    if format_name == "avi":
        return end_pts + 1 / facts.time_base_s < video.stream.frames
    hours, _, rest = video.stream.metadata.get("DURATION", "").partition(":")
    minutes, _, seconds = rest.partition(":")
    try:
        promised_s = 3600 * int(hours) + 60 * int(minutes) + float(seconds)
    except ValueError:
        return False
    return end_pts * facts.time_base_s + 1 < promised_s


def _check_frame_count(count: int, video: OpenVideo) -> None:
    if count > MAX_VIDEO_FRAMES:
        raise LimitError(f"{video.label}: has over {MAX_VIDEO_FRAMES:,} frames, which is the limit")


def _frame_ticks(facts: VideoFacts) -> int:
    return max(round(1 / (facts.frame_rate * facts.time_base_s)), 1)
