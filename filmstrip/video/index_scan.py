"""Make an exact frame index by reading every packet. Nothing is decoded."""

from collections.abc import Callable, Iterator

import av
import numpy as np
from av.format import Flags
from av.video.stream import VideoStream
from numpy.typing import NDArray

from filmstrip.options.limits import MAX_VIDEO_FRAMES
from filmstrip.video.container import OpenVideo, VideoFacts
from filmstrip.video.frame_index import UNKNOWN_POSITION, FrameIndex, Integers, Keyframes
from triage_model.errors import InputError, LimitError

type VideoPacket = av.Packet[VideoStream]

_MAX_GAP_S = 10


def read_packets(video: OpenVideo) -> Iterator[VideoPacket]:
    """The footage's packets from the current position, up to the end or to unreadable data."""
    try:
        yield from (packet for packet in video.container.demux(video.stream) if packet.size)
    except av.FFmpegError, OSError, IndexError:
        # IndexError: PyAV stumbles at the end of a transport stream that gained a stream.
        return


def scan_index(
    video: OpenVideo,
    facts: VideoFacts,
    check_cancelled: Callable[[], None],
    is_keyframe: Callable[[VideoPacket], bool] = lambda packet: packet.is_keyframe,
) -> FrameIndex:
    """An exact index, from reading every packet of a file that stands at its start."""
    rows = _packet_rows(video, facts, check_cancelled, is_keyframe)
    table = np.fromiter(rows, np.dtype((np.int64, 7)))
    if not len(table):
        raise InputError(f"{video.label}: its video stream holds no frames")
    pts, offsets, positions, sizes, durations, is_key, is_hidden = table.T
    # AVI and bare streams keep frames in decoding order, and say nothing of the order of display.
    in_decoding_order = facts.reorders_frames and video.container.format.name == "avi"
    is_counted = in_decoding_order or _has_flag(video, Flags.no_timestamps)
    if is_counted:
        pts = (
            np.sort(pts) if in_decoding_order else np.arange(len(pts)) * nominal_frame_ticks(facts)
        )
        pts += (video.stream.start_time or 0) - pts[0]
    keys = np.flatnonzero(is_key)
    if is_counted or not len(keys):
        keys = np.array([0])
    keys = keys[np.unique(pts[keys], return_index=True)[1]]
    shown = np.flatnonzero((is_hidden == 0) & (pts >= pts[keys[0]]))
    shown = shown[np.unique(pts[shown], return_index=True)[1]]
    if not len(shown):
        raise InputError(f"{video.label}: its video stream shows no frames")
    end_pts = int(pts[shown[-1]] + (durations[shown[-1]] or nominal_frame_ticks(facts)))
    return FrameIndex(
        pts=pts[shown],
        sizes_bytes=sizes[shown],
        end_pts=end_pts,
        keyframes=Keyframes(pts[keys], positions[keys], offsets[keys]),
        is_counted=is_counted,
        is_cut_off=is_cut_off(video, facts, end_pts),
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
    video: OpenVideo,
    facts: VideoFacts,
    check_cancelled: Callable[[], None],
    is_keyframe: Callable[[VideoPacket], bool],
) -> Iterator[tuple[int, ...]]:
    may_break, frame_ticks = has_timestamp_breaks(video), nominal_frame_ticks(facts)
    max_gap_ticks = int(_MAX_GAP_S / facts.time_base_s)
    offset, position, last_dts, latest_pts = 0, UNKNOWN_POSITION, None, -frame_ticks
    for count, packet in enumerate(read_packets(video)):
        check_cancelled()
        check_frame_count(count + 1, video)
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
            is_keyframe(packet),
            packet.is_discard,
        )


def is_cut_off(video: OpenVideo, facts: VideoFacts, end_pts: int) -> bool:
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


def check_frame_count(count: int, video: OpenVideo) -> None:
    if count > MAX_VIDEO_FRAMES:
        raise LimitError(f"{video.label}: has over {MAX_VIDEO_FRAMES:,} frames, which is the limit")


def nominal_frame_ticks(facts: VideoFacts) -> int:
    return max(round(1 / (facts.frame_rate * facts.time_base_s)), 1)
