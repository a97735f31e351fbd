"""Decoding by decord, for the plain files on which it gives the right frames."""

from collections.abc import Callable, Generator, Sequence

import av  # Before decord, whose own FFmpeg would otherwise stand in for PyAV's.
import numpy as np
from PIL import Image

from filmstrip.colour import is_hdr
from filmstrip.video.container import OpenVideo, VideoFacts
from filmstrip.video.decoder import DecodedFrame, PyAvDecoder
from filmstrip.video.display import read_turn
from filmstrip.video.frame_index import FrameIndex
from filmstrip.video.index_scan import read_packets
from filmstrip.video.rgb import is_plain, is_untagged_hd
from triage_model.errors import InputError, needs_extra

_CODECS = {"h264", "hevc", "vp8", "vp9", "prores", "mjpeg"}
_MAX_KEYFRAMES_CHECKED = 24
# Corrects RGB that was made by the BT.601 matrix from BT.709 footage.
_BT601_TO_BT709 = (
    1.0864,
    -0.0723,
    -0.0141,
    0,
    0.0965,
    0.8451,
    0.0584,
    0,
    -0.0141,
    -0.0277,
    1.0418,
    0,
)


class DecordDecoder:
    """Times still come from PyAV's index. decord is asked for frames by number."""

    def __init__(self, video: OpenVideo, index: FrameIndex, thread_count: int) -> None:
        with needs_extra("decord", "--decoder decord"):
            import decord

        decord.logging.set_level(decord.logging.QUIET)
        self._video, self._index = video, index
        self._has_wrong_matrix = is_untagged_hd(video.stream.codec_context)
        self._errors = (decord.DECORDError, RuntimeError)
        self.damaged_pts: set[int] = set()
        if video.source.path is None:
            raise _refusal(video, "anything but a file on this machine")
        try:
            self._reader = decord.VideoReader(
                str(video.source.path.absolute()), num_threads=thread_count
            )
        except (*self._errors, UnicodeError) as error:
            raise _refusal(video, "this file, which it cannot open") from error
        if len(self._reader) != len(index.pts):
            raise _refusal(video, "files with hidden frames, such as trimmed MP4")

    def close(self) -> None:
        del self._reader
        self._video.close()

    def decode(
        self, wanted_pts: Sequence[int], check_cancelled: Callable[[], None]
    ) -> Generator[DecodedFrame]:
        for number in np.searchsorted(self._index.pts, wanted_pts).tolist():
            check_cancelled()
            try:
                pixels = self._reader[number].asnumpy()
            except self._errors as error:
                raise _refusal(self._video, "damaged files") from error
            if self._has_wrong_matrix:
                pixels = np.asarray(Image.fromarray(pixels).convert("RGB", _BT601_TO_BT709))
            yield DecodedFrame(int(self._index.pts[number]), av.VideoFrame.from_ndarray(pixels))


def check_suits_decord(video: OpenVideo, facts: VideoFacts, index: FrameIndex) -> None:
    """Refuse the kinds of file on which decord gives wrong frames and no error."""
    container_name = video.container.format.long_name
    has_edits = index.keyframes.pts[0] < index.pts[0] or video.stream.frames > len(index.pts)
    for is_unfit, kind in (
        (
            not video.container.format.name.startswith(("mov", "matroska")),
            f"{container_name} files",
        ),
        (facts.codec not in _CODECS, f"{facts.codec} video"),
        (facts.crop_px, "video that its container crops"),
        (index.is_cut_off, "files that are cut off"),
        (has_edits, "files with hidden frames, such as trimmed MP4"),
        (not video.container.duration, "files with no duration, such as browser recordings"),
    ):
        if is_unfit:
            raise _refusal(video, kind)
    if _has_open_groups(video):
        raise _refusal(video, "open groups of pictures")
    decoder, keyframe_pts = PyAvDecoder(video, facts, index, 1), index.keyframes.pts
    for row in np.unique(np.linspace(0, len(keyframe_pts) - 1, _MAX_KEYFRAMES_CHECKED).astype(int)):
        for decoded in list(decoder.decode([int(keyframe_pts[row])], lambda: None)):
            frame = decoded.frame
            for is_unfit, kind in (
                ((frame.width, frame.height) != (facts.width_px, facts.height_px), "size changes"),
                (is_hdr(frame.color_trc), "HDR video"),
                (not is_plain(frame), "wide gamuts, rare matrices and transparency"),
                (facts.codec == "h264" and "444" in frame.format.name, "4:4:4 H.264"),
                (frame.interlaced_frame, "interlaced video"),
                (read_turn(frame) is not None, "rotated or mirrored video"),
            ):
                if is_unfit:
                    raise _refusal(video, kind)


def _has_open_groups(video: OpenVideo) -> bool:
    """Whether any frame is stored after a keyframe and shown before it."""
    video.rewind()
    keyframe_pts = None
    for packet in read_packets(video):
        if packet.is_keyframe:
            keyframe_pts = packet.pts
        elif keyframe_pts is not None and packet.pts is not None and packet.pts < keyframe_pts:
            return True
    return False


def _refusal(video: OpenVideo, kind: str) -> InputError:
    return InputError(f"{video.label}: decord is not reliable on {kind}; use --decoder pyav")
