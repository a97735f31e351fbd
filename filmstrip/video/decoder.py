"""Decode chosen frames of one group of pictures, and as few others as possible."""

import bisect
import contextlib
import itertools
from collections.abc import Callable, Generator, Iterator, Sequence
from dataclasses import dataclass
from typing import Protocol

import av
import numpy as np

from filmstrip.limits import MAX_FRAME_PIXELS
from filmstrip.video.container import OpenVideo, VideoFacts
from filmstrip.video.frame_index import FrameIndex
from filmstrip.video.index_scan import has_timestamp_breaks, read_packets

# Other decoders either ignore the request to skip or skip frames that later ones need.
_CODECS_THAT_SKIP = {"h264", "hevc", "mpeg2video"}
# These may hold settings in their first packet alone, such as the x264 version whose faults the
# decoder must imitate.
_CODECS_TO_PRIME = {"h264", "hevc"}
_SEEK_BACK_OFFS_S = (0, 1, 4, 16, 64)


@dataclass(frozen=True)
class DecodedFrame:
    pts: int
    """The frame's own timestamp, whichever frame was asked for."""
    frame: av.VideoFrame
    is_damaged: bool = False
    """It, or a frame that it may build on, failed to decode whole."""


class Decoder(Protocol):
    """One open file and its codec. One thread at a time may use it."""

    damaged_pts: set[int]
    """Where packets failed to decode."""

    def decode(
        self, wanted_pts: Sequence[int], check_cancelled: Callable[[], None]
    ) -> Generator[DecodedFrame]:
        """Yield the first frame at or after each time. The times are in order, and in one group."""

    def close(self) -> None: ...


class PyAvDecoder:
    def __init__(
        self, video: OpenVideo, facts: VideoFacts, index: FrameIndex, thread_count: int
    ) -> None:
        self._video, self._facts, self._index = video, facts, index
        self._thread_count = thread_count
        self._first_packet: av.Packet[av.VideoStream] | None = None
        self._is_primed = False
        self._configure()
        self.damaged_pts: set[int] = set()

    def close(self) -> None:
        self._video.close()

    def decode(
        self, wanted_pts: Sequence[int], check_cancelled: Callable[[], None]
    ) -> Generator[DecodedFrame]:
        index = self._index
        group = max(int(np.searchsorted(index.keyframes.pts, wanted_pts[0], "right")) - 1, 0)
        if group and self._first_packet is None and self._facts.codec in _CODECS_TO_PRIME:
            self._first_packet = next(self._packets_from_keyframe(0, check_cancelled), None)
        packets = self._packets_from_keyframe(group, check_cancelled)
        keyframe = next(packets, None)
        if keyframe is None:
            return
        first_pts = int(index.keyframes.pts[group])
        slack = index.slack_ticks
        if not index.is_exact:
            estimated_pts, first_pts = first_pts, keyframe.pts or 0
            wanted_pts = sorted(
                {first_pts if p == estimated_pts else max(p, first_pts) for p in wanted_pts}
            )
        served = 0
        for decoded in self._frames(itertools.chain([keyframe], packets), group, wanted_pts, slack):
            if decoded.pts >= max(wanted_pts[served] - slack, first_pts):
                served = bisect.bisect_right(wanted_pts, decoded.pts + slack)
                yield decoded
                if served == len(wanted_pts):
                    return

    def _frames(
        self,
        packets: Iterator[av.Packet[av.VideoStream]],
        group: int,
        wanted_pts: Sequence[int],
        slack: int,
    ) -> Iterator[DecodedFrame]:
        index, codec = self._index, self._video.stream.codec_context
        if self._first_packet is not None and not self._is_primed:
            codec.skip_frame, self._is_primed = "ALL", True
            with contextlib.suppress(av.FFmpegError):
                codec.decode(self._first_packet)
        codec.flush_buffers()
        is_damaged = False
        offset = int(index.keyframes.pts_offsets[group])
        may_skip = self._facts.codec in _CODECS_THAT_SKIP and not index.is_counted
        counted_pts = iter(index.pts)
        unsent = set(wanted_pts)

        def send(packet: av.Packet[av.VideoStream] | None, pts: int) -> Iterator[DecodedFrame]:
            nonlocal is_damaged
            try:
                frames = codec.decode(packet)
            except av.FFmpegError:
                self.damaged_pts.add(pts)
                is_damaged = True
                return
            for frame in frames:
                own_pts = None if frame.pts is None else frame.pts + offset
                frame_pts = next(counted_pts, None) if index.is_counted else own_pts
                if frame_pts is not None:
                    if frame.is_corrupt:
                        self.damaged_pts.add(int(frame_pts))
                    is_damaged = frame.is_corrupt or (is_damaged and not frame.key_frame)
                    yield DecodedFrame(int(frame_pts), frame, is_damaged)

        pts = wanted_pts[0]
        for packet in packets:
            pts = pts if packet.pts is None else packet.pts + offset
            low, high = (
                bisect.bisect_left(wanted_pts, pts - slack),
                bisect.bisect_right(wanted_pts, pts + slack),
            )
            if may_skip:
                codec.skip_frame = "DEFAULT" if high > low or packet.pts is None else "NONREF"
            yield from send(packet, pts)
            unsent.difference_update(wanted_pts[low:high])
            is_past = packet.dts is not None and packet.dts + offset > wanted_pts[-1] + slack
            if (is_past or not unsent) and not index.is_counted:
                break
        # Draining hands over the frames that the codec holds back, without decoding any more.
        yield from send(None, pts)

    def _packets_from_keyframe(
        self, group: int, check_cancelled: Callable[[], None]
    ) -> Iterator[av.Packet[av.VideoStream]]:
        keyframes = self._index.keyframes
        file_pts = int(keyframes.pts[group] - keyframes.pts_offsets[group])
        position = int(keyframes.byte_positions[group])
        by_position = not self._index.is_exact and position >= 0
        for is_from_start in self._seek_ever_earlier(file_pts, position):
            packets = read_packets(self._video)
            for packet in packets:
                check_cancelled()
                if by_position:
                    distance = (packet.pos or 0) - position
                else:
                    distance = -1 if packet.pts is None else packet.pts - file_pts
                if (is_from_start and group == 0 and self._index.is_counted) or (
                    distance == 0 and (packet.is_keyframe or group == 0)
                ):
                    yield packet
                    for later in packets:
                        check_cancelled()
                        yield later
                    return
                if distance > 0 and packet.is_keyframe and not is_from_start:
                    break

    def _seek_ever_earlier(self, file_pts: int, position: int) -> Iterator[bool]:
        """Seeks can land late. Each step lands earlier, and the last, marked True, at the start."""
        container, stream = self._video.container, self._video.stream
        try:
            if self._index.is_counted:
                pass
            elif has_timestamp_breaks(self._video) and position >= 0:
                container.seek(position, unsupported_byte_offset=True)
                yield False
            else:
                for back_off_s in _SEEK_BACK_OFFS_S:
                    container.seek(
                        file_pts - int(back_off_s / self._facts.time_base_s), stream=stream
                    )
                    yield False
        except av.FFmpegError:
            pass
        self._video.rewind()
        self._configure()
        yield True

    def _configure(self) -> None:
        codec = self._video.stream.codec_context
        self._is_primed = False
        codec.thread_count = self._thread_count
        codec.thread_type = "AUTO"
        codec.options = {"max_pixels": str(MAX_FRAME_PIXELS)}
