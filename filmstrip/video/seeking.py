"""Get to a keyframe's packet, in containers whose seeks land late or not at all."""

from collections.abc import Callable, Iterator

import av

from filmstrip.video.container import OpenVideo, VideoFacts
from filmstrip.video.frame_index import FrameIndex
from filmstrip.video.index_scan import VideoPacket, has_timestamp_breaks, read_packets

_BACK_OFFS_S = (0, 1, 4, 16, 64)


def packets_from_keyframe(
    video: OpenVideo,
    facts: VideoFacts,
    index: FrameIndex,
    group: int,
    check_cancelled: Callable[[], None],
) -> Iterator[VideoPacket]:
    """To the end of the file. Getting the first may rewind `video`, which renews its stream."""
    keyframes = index.keyframes
    file_pts = int(keyframes.pts[group] - keyframes.pts_offsets[group])
    position = int(keyframes.byte_positions[group])
    by_position = not index.is_exact and position >= 0
    for is_from_start in _seek_ever_earlier(video, facts, index, file_pts, position):
        packets = read_packets(video)
        for packet in packets:
            check_cancelled()
            if by_position:
                distance = (packet.pos or 0) - position
            else:
                distance = -1 if packet.pts is None else packet.pts - file_pts
            # The container's tables may list a packet that proves to be no keyframe.
            is_listed = packet.is_keyframe or group == 0 or not index.is_exact
            if index.is_counted or (distance == 0 and is_listed):
                yield packet
                for later in packets:
                    check_cancelled()
                    yield later
                return
            if distance > 0 and packet.is_keyframe and not is_from_start:
                break


def _seek_ever_earlier(
    video: OpenVideo, facts: VideoFacts, index: FrameIndex, file_pts: int, position: int
) -> Iterator[bool]:
    """Each step lands earlier, and the last, marked True, at the start."""
    try:
        if index.is_counted:
            pass
        elif has_timestamp_breaks(video) and position >= 0:
            video.container.seek(position, unsupported_byte_offset=True)
            yield False
        else:
            for back_off_s in _BACK_OFFS_S:
                target_pts = file_pts - int(back_off_s / facts.time_base_s)
                video.container.seek(target_pts, stream=video.stream)
                yield False
    except av.FFmpegError:
        pass
    video.rewind()
    yield True
