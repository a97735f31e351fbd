"""Open a video file, and nothing but that file."""

import contextlib
import struct
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path
from typing import Any

import av
from av.container import InputContainer
from av.stream import Discard
from av.video.stream import VideoStream

from filmstrip.options.limits import MAX_FRAME_PIXELS
from filmstrip.results.timecode import Timecode, standard_rate
from filmstrip.sources.given import as_source
from filmstrip.sources.source import Source
from filmstrip.video.timecode_track import timecode_track_rate
from filmstrip.video.tracks import check_motion_jpeg, footage_stream, refuse_camera_raw
from triage_model.errors import InputError, LimitError

# The file is handed over already open and no protocol is allowed, so a playlist, a concat script
# or a reference inside a container has no way to reach another file or a URL.
_OPEN_OPTIONS = {"protocol_whitelist": "none", "max_pixels": str(MAX_FRAME_PIXELS)}
_READ_BUFFER_BYTES = 1 << 16
_PLAYLIST_SIGNATURES = (b"#EXTM3U", b"ffconcat", b"<MPD", b"v=0")


@dataclass(frozen=True)
class VideoFacts:
    """What the headers say about the footage."""

    width_px: int
    height_px: int
    codec: str
    reorders_frames: bool
    time_base_s: Fraction
    origin_s: Fraction
    """The container's start time, which players show as 0."""
    frame_rate: Fraction
    pixel_aspect: Fraction
    timecode: Timecode
    """At a rate that editors take."""
    has_audio: bool
    audio_channel_count: int = 0
    audio_rate_hz: int = 0
    colour_codes: tuple[int, int, int] = (2, 2, 2)
    """Primaries, transfer and matrix, as ITU-T H.273 numbers them."""
    has_private_timecode: bool = False
    """The start timecode is in a maker's own track, such as Sony's `rtmd`, and not in `tmcd`."""
    crop_px: tuple[int, ...] = ()
    """What the container cuts from the top, bottom, left and right, if anything."""

    def time_s(self, pts: int) -> Fraction:
        return pts * self.time_base_s - self.origin_s


class OpenVideo:
    """A demuxer on the file's footage stream. Each thread needs its own."""

    def __init__(
        self, given: Path | Source, label: str | None = None, *, skips_probe: bool = False
    ) -> None:
        """`label` stands for a path in messages. See `may_skip_probe`."""
        source = as_source(given, label)
        self._options = _OPEN_OPTIONS | ({"skip_frame": "all"} if skips_probe else {})
        self.source, self.label, self.size_bytes = source, source.label, source.size_bytes
        refuse_camera_raw(source.suffix.lower(), self.label)
        self._format_name: str | None = None
        self._open()

    def rewind(self) -> None:
        """Go back to the start by opening the file again, which works where seeking does not."""
        self.close()
        self._open()

    def _open(self) -> None:
        self._file = self.source.open_raw()
        try:
            self.container = self._open_container()
            if not self._format_name and self.container.format.name in ("jpeg_pipe", "mjpeg"):
                check_motion_jpeg(self.container, self.source)
                self.container.close()
                self._file.seek(0)
                self._format_name = "mjpeg"
                self.container = self._open_container()
            self.stream = self._footage_stream()
        except BaseException:
            self._file.close()
            raise
        for stream in self.container.streams:
            if stream.index != self.stream.index:
                stream.discard = Discard.all

    def close(self) -> None:
        self.container.close()
        self._file.close()

    @property
    def may_skip_probe(self) -> bool:
        """Opening H.264 decodes a frame to learn its facts. In MP4, decoding needs none."""
        return self._is_quicktime and self.stream.codec_context.name == "h264"

    def facts(self) -> VideoFacts:
        stream, codec = self.stream, self.stream.codec_context
        time_base_s = _fraction(stream.time_base) or Fraction(1, 90_000)
        frame_rate = (
            _fraction(stream.guessed_rate) or _fraction(stream.average_rate) or Fraction(25)
        )
        audio = next((s.codec_context for s in self.container.streams.audio), None)
        label, track_rate = self._start_timecode()
        has_private_timecode = bool(label) and self._is_quicktime and track_rate is None
        if track_rate is None or round(track_rate) == round(frame_rate):
            track_rate = frame_rate  # The track says 2997/100, say, for 30000/1001.
        return VideoFacts(
            width_px=codec.width,
            height_px=codec.height,
            codec=codec.codec.canonical_name,
            reorders_frames=codec.has_b_frames,
            time_base_s=time_base_s,
            origin_s=self._origin_s(),
            frame_rate=frame_rate,
            pixel_aspect=_fraction(stream.sample_aspect_ratio) or Fraction(1),
            timecode=Timecode.starting_at(label, track_rate).at_rate(standard_rate(track_rate)),
            has_audio=bool(self.container.streams.audio),
            audio_channel_count=audio.channels if audio else 0,
            audio_rate_hz=audio.sample_rate if audio else 0,
            colour_codes=(codec.color_primaries, codec.color_trc, codec.colorspace),
            has_private_timecode=has_private_timecode,
            crop_px=self._crop_px(),
        )

    @property
    def _is_quicktime(self) -> bool:
        return self.container.format.name.startswith("mov")

    def _start_timecode(self) -> tuple[str | None, Fraction | None]:
        """Its label, and the rate of the `tmcd` track if there is one."""
        others = (stream.metadata for stream in self.container.streams)
        holders = (self.stream.metadata, self.container.metadata, *others)
        tags = (tag for holder in holders for tag in holder.items())
        label = next((value for key, value in tags if key.lower() == "timecode"), None)
        return label, timecode_track_rate(self.source) if label and self._is_quicktime else None

    def _crop_px(self) -> tuple[int, ...]:
        edges = self.stream.codec_context.coded_side_data.get("frame_cropping")
        return struct.unpack("<4I", edges) if edges and any(edges) else ()

    def _origin_s(self) -> Fraction:
        origin_s = Fraction(self.container.start_time or 0, av.time_base)
        if self.stream.start_time is not None and self.stream.time_base:
            # The container rounds to microseconds, which could put the first frame before 0.
            first_s = self.stream.start_time * _fraction(self.stream.time_base)
            if abs(first_s - origin_s) <= Fraction(1, av.time_base):
                return first_s
        return origin_s

    def _open_container(self) -> InputContainer:
        try:
            container: InputContainer = av.open(
                self._file,
                "r",
                self._format_name,
                options=self._options,
                buffer_size=_READ_BUFFER_BYTES,
            )
        except (av.FFmpegError, OSError) as error:
            self._file.seek(0)
            head = self._file.read(256)
            if head[4:8] == b"ftyp":
                cause = "the file is cut off or damaged: its index of frames cannot be read"
            elif any(signature in head for signature in _PLAYLIST_SIGNATURES):
                cause = "is a playlist or script; Filmstrip opens only the file that it is given"
            else:
                cause = "is not a video, or is too damaged to open"
            raise InputError(f"{self.label}: {cause}") from error
        return container

    def _footage_stream(self) -> VideoStream:
        stream = footage_stream(self.container, self.label)
        codec = stream.codec_context
        width, height = (codec.width, codec.height) if codec.width else self._stated_size(stream)
        if width * height > MAX_FRAME_PIXELS:
            raise LimitError(
                f"{self.label}: frames of {width}x{height} are over the limit of "
                f"{MAX_FRAME_PIXELS:,} pixels"
            )
        return stream

    def _stated_size(self, stream: VideoStream) -> tuple[int, int]:
        """A decoder forgets a size that is over its limit, so read the header with none."""
        options = self._options | {"codec_whitelist": "none"}
        with (
            contextlib.suppress(av.FFmpegError, OSError, IndexError),
            self.source.open() as file,
            av.open(file, "r", options=options) as container,
        ):
            codec = container.streams[stream.index].codec_context
            if isinstance(codec, av.VideoCodecContext):
                return codec.width, codec.height
        return 0, 0


def _fraction(rational: Any) -> Fraction:
    """PyAV has a rational type of its own. Unknown values become 0."""
    return Fraction(rational.numerator, rational.denominator) if rational else Fraction(0)
