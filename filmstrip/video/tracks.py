"""Choose a file's footage among its tracks, or say why it has none that can be shown."""

import itertools

from av.container import InputContainer
from av.stream import Disposition
from av.video.stream import VideoStream

from filmstrip.sources.source import Source
from triage_model.errors import InputError

_TEXT_FORMATS = {"tty", "bin", "xbin", "adf", "idf"}
_CAMERA_RAW_NAMES = {
    ".braw": "Blackmagic RAW",
    ".r3d": "REDCODE RAW",
    ".crm": "Canon Cinema RAW Light",
    ".ari": "ARRIRAW",
    ".nev": "Nikon N-RAW",
    "prores_raw": "ProRes RAW",
}
_IS_A_PHOTO = "is a photo, not a video; `filmstrip rank` takes photos"
_PHOTO_BRANDS = ("mif1", "heic", "heix", "avif", "crx ")
# A photo's file may also hold a preview, a second view, a depth map and a gain map.
_MAX_PICTURES_IN_A_PHOTO = 5
_MIN_MOVING_RATE = 4
_DOLBY_PROFILES_IN_OWN_COLOURS = (5, 10, 20)


def check_motion_jpeg(container: InputContainer, source: Source) -> None:
    """FFmpeg cannot tell a stream of JPEGs from a photo. This uses up some packets."""
    pictures = (packet for packet in container.demux() if packet.size)
    has_many = any(True for _ in itertools.islice(pictures, _MAX_PICTURES_IN_A_PHOTO, None))
    if not (has_many or source.suffix.lower() in (".mjpeg", ".mjpg")):
        raise InputError(f"{source.label}: {_IS_A_PHOTO}")


def footage_stream(container: InputContainer, label: str) -> VideoStream:
    """The moving picture: never cover art, thumbnails or a motion photo's stills."""
    if container.format.name in _TEXT_FORMATS:
        raise InputError(f"{label}: is text, not a video")
    if _is_photo(container):
        raise InputError(f"{label}: {_IS_A_PHOTO}")
    stills = Disposition.attached_pic | Disposition.timed_thumbnails
    streams = [s for s in container.streams.video if not s.disposition & stills]
    if not streams:
        raise InputError(f"{label}: has no video stream")
    stream = max(streams, key=_footage_rank)
    if stream.codec_context is None:
        raise InputError(f"{label}: its video is in a codec that FFmpeg cannot decode")
    refuse_camera_raw(stream.codec_context.name, label)
    if dolby := stream.codec_context.coded_side_data.get("dovi_conf"):
        profile, compatibility = dolby[2], dolby[7]
        if profile in _DOLBY_PROFILES_IN_OWN_COLOURS and not compatibility:
            raise InputError(
                f"{label}: is Dolby Vision profile {profile} with no HDR10, HLG or SDR base layer, "
                "and would come out green and purple; export it as one of those first"
            )
    return stream


def refuse_camera_raw(extension_or_codec: str, label: str) -> None:
    if name := _CAMERA_RAW_NAMES.get(extension_or_codec):
        raise InputError(f"{label}: is {name}, which needs its maker's software; export it first")


def _is_photo(container: InputContainer) -> bool:
    if container.format.name in ("image2", "jpeg_mpf") or container.format.name.endswith("_pipe"):
        return True
    # HEIC, AVIF and CR3 are built like MP4, with a track for each tile. Animated ones are video.
    brands = "".join(container.metadata.get(k, "") for k in ("major_brand", "compatible_brands"))
    return any(brand in brands for brand in _PHOTO_BRANDS) and all(
        stream.frames <= 1 for stream in container.streams.video
    )


def _footage_rank(stream: VideoStream) -> tuple[bool, bool, bool, bool, int]:
    codec = stream.codec_context
    is_slow = stream.average_rate and float(stream.average_rate) < _MIN_MOVING_RATE
    return (
        codec is not None,
        stream.frames != 1,
        not (is_slow or 0 < stream.frames <= _MAX_PICTURES_IN_A_PHOTO),
        bool(stream.disposition & Disposition.default),
        0 if codec is None else codec.width * codec.height,
    )
