"""Open a video file, and nothing but that file."""

import contextlib
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path
from typing import Any

import av
from av.container import InputContainer
from av.stream import Discard, Disposition
from av.video.stream import VideoStream

from filmstrip.files import check_readable
from filmstrip.limits import MAX_FRAME_PIXELS
from filmstrip.timecode import Timecode
from filmstrip.video.timecode_track import timecode_track_rate
from triage_model.errors import InputError, LimitError

# The file is handed over already open and no protocol is allowed, so a playlist, a concat script
# or a reference inside a container has no way to reach another file or a URL.
_OPEN_OPTIONS = {"protocol_whitelist": "none", "max_pixels": str(MAX_FRAME_PIXELS)}
_READ_BUFFER_BYTES = 1 << 16
_PLAYLIST_SIGNATURES = (b"#EXTM3U", b"ffconcat", b"<MPD", b"v=0")
_TEXT_FORMATS = {"tty", "bin", "xbin", "adf", "idf"}
_CAMERA_RAW_NAMES = {
    ".braw": "Blackmagic RAW",
    ".r3d": "REDCODE RAW",
    ".crm": "Canon Cinema RAW Light",
    ".ari": "ARRIRAW",
    ".nev": "Nikon N-RAW",
    "prores_raw": "ProRes RAW",
}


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
    has_audio: bool

    def time_s(self, pts: int) -> Fraction:
        return pts * self.time_base_s - self.origin_s


class OpenVideo:
    """A demuxer on the file's footage stream. Each thread needs its own."""

    def __init__(self, path: Path, label: str, *, skips_probe: bool = False) -> None:
        """`label` stands for the file in messages. See `may_skip_probe`."""
        self._options = _OPEN_OPTIONS | ({"skip_frame": "all"} if skips_probe else {})
        check_readable(path, label)
        _refuse_camera_raw(path.suffix.lower(), label)
        self.path, self.label, self.size_bytes = path, label, path.stat().st_size
        self._open()

    def rewind(self) -> None:
        """Go back to the start by opening the file again, which works where seeking does not."""
        self.close()
        self._open()

    def _open(self) -> None:
        self._file = self.path.open("rb", buffering=0)
        try:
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
        is_mp4 = self.container.format.name.startswith("mov")
        return is_mp4 and self.stream.codec_context.name == "h264"

    def facts(self) -> VideoFacts:
        stream, codec = self.stream, self.stream.codec_context
        time_base_s = _fraction(stream.time_base) or Fraction(1, 90_000)
        frame_rate = (
            _fraction(stream.guessed_rate) or _fraction(stream.average_rate) or Fraction(25)
        )
        tags = [
            stream.metadata,
            self.container.metadata,
            *(s.metadata for s in self.container.streams),
        ]
        label = next((v for tag in tags for k, v in tag.items() if k.lower() == "timecode"), None)
        has_track = label and self.container.format.name.startswith("mov")
        track_rate = timecode_track_rate(self.path) if has_track else None
        if track_rate and round(track_rate) == round(frame_rate):
            track_rate = None  # 2997/100, say, where the video has 30000/1001.
        return VideoFacts(
            width_px=codec.width,
            height_px=codec.height,
            codec=codec.codec.canonical_name,
            reorders_frames=codec.has_b_frames,
            time_base_s=time_base_s,
            origin_s=self._origin_s(),
            frame_rate=frame_rate,
            pixel_aspect=_fraction(stream.sample_aspect_ratio) or Fraction(1),
            timecode=Timecode.starting_at(label, track_rate or frame_rate),
            has_audio=bool(self.container.streams.audio),
        )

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
                self._file, "r", options=self._options, buffer_size=_READ_BUFFER_BYTES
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
        """The longest moving picture: never cover art or a thumbnail track."""
        format_name = self.container.format.name
        if format_name in _TEXT_FORMATS:
            raise InputError(f"{self.label}: is text, not a video")
        if format_name == "image2" or format_name.endswith("_pipe"):
            raise InputError(
                f"{self.label}: is a photo, not a video; `filmstrip rank` takes photos"
            )
        stills = Disposition.attached_pic | Disposition.timed_thumbnails
        streams = [s for s in self.container.streams.video if not s.disposition & stills]
        if not streams:
            raise InputError(f"{self.label}: has no video stream")
        stream = max(streams, key=_footage_rank)
        if stream.codec_context is None:
            raise InputError(f"{self.label}: its video is in a codec that FFmpeg cannot decode")
        _refuse_camera_raw(stream.codec_context.name, self.label)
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
            self.path.open("rb") as file,
            av.open(file, "r", options=options) as container,
        ):
            codec = container.streams[stream.index].codec_context
            if isinstance(codec, av.VideoCodecContext):
                return codec.width, codec.height
        return 0, 0


def _footage_rank(stream: VideoStream) -> tuple[bool, bool, bool, int]:
    decodable = stream.codec_context is not None
    is_default = bool(stream.disposition & Disposition.default)
    return (
        decodable,
        stream.frames != 1,
        is_default,
        stream.codec_context.width * stream.codec_context.height if decodable else 0,
    )


def _refuse_camera_raw(extension_or_codec: str, label: str) -> None:
    if name := _CAMERA_RAW_NAMES.get(extension_or_codec):
        raise InputError(f"{label}: is {name}, which needs its maker's software; export it first")


def _fraction(rational: Any) -> Fraction:
    """PyAV has a rational type of its own. Unknown values become 0."""
    return Fraction(rational.numerator, rational.denominator) if rational else Fraction(0)
