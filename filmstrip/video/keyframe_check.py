"""Tell true keyframes from those that a file only claims.

Decoding is right without this, since it confirms each start. But a plan made on a false table
would pay for going back many times over.
"""

from collections.abc import Callable

import av
import numpy as np
from av.video.frame import PictureType

from filmstrip.video.container import OpenVideo, VideoFacts
from filmstrip.video.frame_index import UNKNOWN_POSITION, FrameIndex
from filmstrip.video.index_scan import VideoPacket
from filmstrip.video.seeking import packets_from_keyframe

_MIN_KEYFRAME_SIZE_RATIO = 2


def stands_alone(frame: av.VideoFrame) -> bool:
    """Whether the decoder takes this for a keyframe, or is one of those that never say."""
    return frame.key_frame or frame.pict_type == PictureType.NONE


def has_false_keyframes(
    video: OpenVideo, facts: VideoFacts, index: FrameIndex, check_cancelled: Callable[[], None]
) -> bool:
    """If keyframes are hardly larger than other frames, this tries one and rewinds `video`."""
    starts, sizes_bytes = index.group_starts[1:], index.sizes_bytes
    knows_sizes = index.keyframes.byte_positions[-1] != UNKNOWN_POSITION
    if not (len(starts) and knows_sizes) or video.stream.codec_context.codec.intra_only:
        return False
    key_bytes = sizes_bytes.take(starts, mode="clip")
    if np.median(key_bytes) >= _MIN_KEYFRAME_SIZE_RATIO * np.median(sizes_bytes):
        return False
    # Among the smaller ones, but not the smallest, which may be a true one of a blank picture.
    group = 1 + int(key_bytes.argsort(kind="stable")[len(starts) // 4])
    packet = next(packets_from_keyframe(video, facts, index, group, check_cancelled), None)
    is_false = packet is not None and not is_true_keyframe(packet)
    video.rewind()
    return is_false


def is_true_keyframe(packet: VideoPacket) -> bool:
    assert packet.stream is not None, "it was read from one"
    codec = packet.stream.codec_context
    # FFmpeg marks H.264 packets by their contents, and counts the starts of intra refresh too.
    if codec.name == "h264" or not packet.is_keyframe:
        return packet.is_keyframe
    codec.skip_frame = "NONKEY"
    try:
        frames = [*codec.decode(packet), *codec.decode(None)]
    except av.FFmpegError:
        return False
    finally:
        codec.flush_buffers()
        codec.skip_frame = "DEFAULT"
    return any(stands_alone(frame) for frame in frames)
