"""Decode chosen frames of one group of pictures, and as few others as possible."""

import bisect
import contextlib
import itertools
import math
from collections.abc import Callable, Generator, Iterator, Sequence
from dataclasses import dataclass
from typing import Protocol, cast

import av
import numpy as np
from av.video.frame import PictureType

from filmstrip.options.limits import MAX_FRAME_PIXELS
from filmstrip.video.container import OpenVideo, VideoFacts
from filmstrip.video.frame_index import FrameIndex
from filmstrip.video.index_scan import VideoPacket
from filmstrip.video.keyframe_check import stands_alone
from filmstrip.video.seeking import packets_from_keyframe

# Other decoders either ignore the request to skip or skip frames that later ones need.
_CODECS_THAT_SKIP = {"h264", "hevc", "mpeg2video"}
# These may hold settings in their first packet alone, such as the x264 version whose faults the
# decoder must imitate.
_CODECS_TO_PRIME = {"h264", "hevc"}
# WebM keeps transparency beside each packet, where only libvpx looks for it.
_ALPHA_DECODERS = {"vp8": "libvpx", "vp9": "libvpx-vp9"}
# So long a stretch with no picture at all is damage, and no reason to go further back.
_MAX_BARREN_S = 60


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
    _codec: av.VideoCodecContext
    _is_primed: bool

    def __init__(
        self,
        video: OpenVideo,
        facts: VideoFacts,
        index: FrameIndex,
        thread_count: int,
        *,
        rough: bool = False,
    ) -> None:
        self._video, self._facts, self._index = video, facts, index
        self._thread_count, self._is_rough = thread_count, rough
        self._first_packet: VideoPacket | None = None
        self._configure()
        self.damaged_pts: set[int] = set()

    def close(self) -> None:
        self._video.close()

    def decode(
        self, wanted_pts: Sequence[int], check_cancelled: Callable[[], None]
    ) -> Generator[DecodedFrame]:
        index, slack = self._index, self._index.slack_ticks
        group = max(int(np.searchsorted(index.keyframes.pts, wanted_pts[0], "right")) - 1, 0)
        if group and self._first_packet is None and self._facts.codec in _CODECS_TO_PRIME:
            self._first_packet = next(self._packets(0, check_cancelled), None)
        packets = self._packets(group, check_cancelled)
        keyframe = next(packets, None)
        if keyframe is None:
            return
        first_pts = int(index.keyframes.pts[group])
        if not index.is_exact:
            estimated_pts, first_pts = first_pts, keyframe.pts or 0
            wanted_pts = sorted(
                {first_pts if p == estimated_pts else max(p, first_pts) for p in wanted_pts}
            )
        served = 0
        packets = itertools.chain([keyframe], packets)
        for decoded in self._whole_frames(packets, group, wanted_pts, check_cancelled):
            if decoded.pts >= max(wanted_pts[served] - slack, first_pts):
                served = bisect.bisect_right(wanted_pts, decoded.pts + slack)
                _crop(decoded.frame, self._facts.crop_px)
                yield decoded
                if served == len(wanted_pts):
                    return

    def _whole_frames(
        self,
        packets: Iterator[VideoPacket],
        group: int,
        wanted_pts: Sequence[int],
        check_cancelled: Callable[[], None],
    ) -> Iterator[DecodedFrame]:
        """Frames as a decode from the start gives them.

        What a file calls a keyframe may build on earlier frames. Unless the decoder confirms a
        start before the first frame wanted, decoding begins again twice as far back.
        """
        keyframes, start = self._index.keyframes, group
        due_pts = wanted_pts[0] + self._index.slack_ticks
        while True:
            # No picture builds on one from before a break in the timestamps.
            is_first = not start or keyframes.pts_offsets[start - 1] != keyframes.pts_offsets[start]
            whole_pts = -math.inf if is_first else math.inf
            failed_pts, is_damaged, is_barren = set[int](), False, True
            for pts, frame in self._frames(packets, start, wanted_pts):
                if frame is not None and pts < whole_pts:
                    whole_pts = min(whole_pts, self._whole_from(pts, frame, start, is_barren))
                    is_barren = is_damaged = False
                    if pts > keyframes.pts[start] + self._index.slack_ticks:
                        failed_pts.clear()  # The false start's doing.
                if whole_pts > due_pts and frame is not None and pts >= due_pts:
                    break
                if frame is None or frame.is_corrupt:
                    failed_pts.add(pts)
                    is_damaged = True
                elif frame.key_frame:
                    is_damaged = False
                if whole_pts <= due_pts:
                    self.damaged_pts.update(failed for failed in failed_pts if failed >= whole_pts)
                    failed_pts.clear()
                    if frame is not None:
                        yield DecodedFrame(pts, frame, is_damaged)
            if whole_pts <= due_pts:
                return
            stretch_s = int(due_pts - keyframes.pts[start]) * self._facts.time_base_s
            if is_barren and stretch_s > _MAX_BARREN_S:
                self.damaged_pts.add(wanted_pts[0])
                return
            goal = max(start - max(group - start, 1), 0)
            while start > goal and keyframes.pts_offsets[start - 1] == keyframes.pts_offsets[start]:
                start -= 1
            rest = self._packets(start, check_cancelled)
            # Taking the first now settles which codec is in use.
            packets = itertools.chain(list(itertools.islice(rest, 1)), rest)

    def _whole_from(self, pts: int, frame: av.VideoFrame, start: int, is_first: bool) -> float:
        """From when on the pictures are right, as far as this one tells."""
        if stands_alone(frame):
            return pts
        starts_pts = self._index.keyframes.pts[start : start + 2].tolist()
        is_refreshed = self._facts.codec == "h264" and is_first and frame.pict_type != PictureType.I
        if is_refreshed and len(starts_pts) == 2:
            # With intra refresh, the decoder shows nothing until a sweep has crossed the picture.
            # That first sweep can be spoiled by missing references, and the next is not.
            return int(starts_pts[1] + pts - starts_pts[0])
        return math.inf

    def _frames(
        self, packets: Iterator[VideoPacket], group: int, wanted_pts: Sequence[int]
    ) -> Iterator[tuple[int, av.VideoFrame | None]]:
        """Each with its time. None stands for a packet that failed."""
        index, codec, slack = self._index, self._codec, self._index.slack_ticks
        if self._first_packet is not None and not self._is_primed:
            codec.skip_frame, self._is_primed = "ALL", True
            with contextlib.suppress(av.FFmpegError):
                codec.decode(self._first_packet)
        codec.flush_buffers()
        offset = int(index.keyframes.pts_offsets[group])
        counts_packets = index.is_counted and codec.codec.intra_only
        counts_frames = index.is_counted and not counts_packets
        may_skip = self._facts.codec in _CODECS_THAT_SKIP and not index.is_counted
        counted_pts = map(int, index.pts)
        unsent, pts = set(wanted_pts), wanted_pts[0]

        def send(packet: VideoPacket | None) -> Iterator[tuple[int, av.VideoFrame | None]]:
            try:
                frames = codec.decode(packet)
            except av.FFmpegError:
                yield pts, None
                return
            for frame in frames:
                own_pts = None if frame.pts is None else frame.pts + offset
                frame_pts = next(counted_pts, None) if counts_frames else own_pts
                if frame_pts is not None:
                    yield frame_pts, frame

        for packet in packets:
            if counts_packets:
                packet.pts = packet.dts = next(counted_pts, None)
            pts = pts if packet.pts is None else packet.pts + offset
            low, high = (
                bisect.bisect_left(wanted_pts, pts - slack),
                bisect.bisect_right(wanted_pts, pts + slack),
            )
            if may_skip:
                codec.skip_frame = "DEFAULT" if high > low or packet.pts is None else "NONREF"
            if high > low or not counts_packets:
                yield from send(packet)
            unsent.difference_update(wanted_pts[low:high])
            is_past = packet.dts is not None and packet.dts + offset > wanted_pts[-1] + slack
            if (is_past or not unsent) and not counts_frames:
                break
        # Draining hands over the frames that the codec holds back, without decoding any more.
        yield from send(None)

    def _packets(self, group: int, check_cancelled: Callable[[], None]) -> Iterator[VideoPacket]:
        video = self._video
        for packet in packets_from_keyframe(
            video, self._facts, self._index, group, check_cancelled
        ):
            if video.stream is not self._stream:  # Seeking has opened the file again.
                self._configure()
            yield packet

    def _configure(self) -> None:
        self._stream, self._is_primed = self._video.stream, False
        self._codec = self._stream.codec_context
        tags = {key.lower(): value for key, value in self._stream.metadata.items()}
        if tags.get("alpha_mode") == "1" and (name := _ALPHA_DECODERS.get(self._facts.codec)):
            self._codec = codec = cast(av.VideoCodecContext, av.CodecContext.create(name, "r"))
            codec.color_primaries, codec.color_trc, codec.colorspace = self._facts.colour_codes
        self._codec.thread_count = self._thread_count
        self._codec.thread_type = "AUTO"
        self._codec.options = {"max_pixels": str(MAX_FRAME_PIXELS)}
        if self._is_rough and self._facts.codec == "h264":  # Others gain nothing by it.
            self._codec.options["skip_loop_filter"] = "all"


def _crop(frame: av.VideoFrame, crop_px: tuple[int, ...]) -> None:
    if crop_px and sum(crop_px[:2]) < frame.height and sum(crop_px[2:]) < frame.width:
        frame.crop_top, frame.crop_bottom, frame.crop_left, frame.crop_right = crop_px
        frame.apply_cropping(unaligned=True)
