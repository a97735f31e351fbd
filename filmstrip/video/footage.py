"""A video file that many threads can take frames from."""

import contextlib
import ctypes
import sys
import threading
from collections import defaultdict
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from fractions import Fraction
from pathlib import Path

from PIL import ImageFilter

from filmstrip.options import DecoderName
from filmstrip.sources.given import as_source
from filmstrip.sources.source import Source
from filmstrip.video.byte_map import ByteMap, prefetch_fragment_headers
from filmstrip.video.container import OpenVideo
from filmstrip.video.decoder import DecodedFrame, Decoder, PyAvDecoder
from filmstrip.video.decord_decoder import DecordDecoder, check_suits_decord
from filmstrip.video.display import Display
from filmstrip.video.frame_index import FrameIndex
from filmstrip.video.index_estimate import estimate_index
from filmstrip.video.index_scan import VideoPacket, scan_index
from filmstrip.video.keyframe_check import has_false_keyframes, is_true_keyframe
from filmstrip.video.seeking import packets_from_keyframe
from filmstrip.video.work import FULL_HD_PIXELS
from triage_model.errors import InputError
from triage_model.runtime.devices import core_count

# Each decoding thread holds several frames, so large frames get fewer threads.
_MAX_FULL_HD_THREADS = 6


class Footage:
    """The facts and the frame index of a file, and a pool of decoders on it."""

    def __init__(
        self,
        path: Path | Source,
        label: str,
        check_cancelled: Callable[[], None],
        *,
        exact: bool,
        decoder_name: DecoderName = "pyav",
        lut: ImageFilter.Color3DLUT | None = None,
    ) -> None:
        """Unless `exact`, a large file's index is estimated from the container's tables."""
        self.label, self._source, self._check_job = label, as_source(path, label), check_cancelled
        self._uses_decord, self._lut = decoder_name == "decord", lut
        with self._checked(), contextlib.ExitStack() as on_failure:
            if self._source.is_remote:
                prefetch_fragment_headers(self._source)
            video = OpenVideo(self._source)
            on_failure.callback(video.close)
            self.size_bytes = video.size_bytes
            self.facts = video.facts()
            # A probe that decodes nothing reads on for 5 MB, which only a disk gives for free.
            self._skips_probe = video.may_skip_probe and not self._source.is_remote
            self.index = self._read_index(video, exact=exact or self._uses_decord)
            if self._uses_decord:
                check_suits_decord(video, self.facts, self.index)
            # An exact index has read, and so fetched, every byte.
            is_unfetched = self._source.is_remote and not self.index.is_exact
            self._byte_map = ByteMap(video, self.index) if is_unfetched else None
            self._source.check()
            on_failure.pop_all()
        self.area = max(self.facts.width_px * self.facts.height_px, 1) / FULL_HD_PIXELS
        """Of a frame, where 1080p is 1."""
        self.thread_count = min(core_count(), max(int(_MAX_FULL_HD_THREADS / self.area), 2))
        self._lock = threading.Lock()
        self._unused_videos = [video]
        self._decoders: list[Decoder] = []
        self._idle: dict[tuple[int, bool], list[Decoder]] = defaultdict(list)
        """By their count of threads, and whether they are rough."""
        self._damaged_pts: set[int] = set()
        self._display: Display | None = None

    def close(self) -> None:
        for video in self._unused_videos:
            video.close()
        for decoder in self._decoders:
            decoder.close()
        # Their frame buffers would otherwise wait for the garbage collector.
        self._decoders.clear()
        self._idle.clear()

    def close_spare_decoders(self) -> None:
        """Each keeps as many frame buffers as it ever needed."""
        with self._lock:
            for kind, idle in self._idle.items():
                while len(idle) > (self.thread_count if kind == (1, False) else 0):
                    self._decoders.remove(decoder := idle.pop())
                    self._damaged_pts |= decoder.damaged_pts
                    decoder.close()
                    _return_freed_memory()

    @property
    def display(self) -> Display:
        """Known once a frame has been decoded."""
        assert self._display is not None
        return self._display

    def damaged_times_s(self) -> list[Fraction]:
        damaged_pts = self._damaged_pts.union(*(d.damaged_pts for d in self._decoders))
        return sorted(map(self.facts.time_s, damaged_pts))

    def prefetch(self, runs: Iterable[Sequence[int]]) -> None:
        """Each of these will soon be given to `frames`."""
        if self._byte_map:
            self._source.prefetch(map(self._byte_map.span, runs))

    def frames(
        self, wanted_pts: Sequence[int], thread_count: int = 1, *, rough: bool = False
    ) -> Generator[DecodedFrame]:
        """Decode the frames at these times, which are in order and in one group of pictures.

        `rough` frames come sooner, but are fit only to be shrunk and measured.
        """
        self.prefetch([wanted_pts])
        decoder = self._take_decoder(thread_count, rough)
        try:
            for decoded in decoder.decode(wanted_pts, self._check_cancelled):
                with self._lock:
                    self._display = self._display or Display(
                        self.facts.pixel_aspect, decoded.frame, self._lut, self.label
                    )
                yield decoded
            self._source.check()
        finally:
            self._idle[thread_count, rough].append(decoder)

    def packets(self, group: int) -> Generator[VideoPacket]:
        """From this group's keyframe on, with nothing decoded."""
        video = self._take_video()
        try:
            yield from packets_from_keyframe(
                video, self.facts, self.index, group, self._check_cancelled
            )
            self._source.check()
        finally:
            self._unused_videos.append(video)

    def _read_index(self, video: OpenVideo, *, exact: bool) -> FrameIndex:
        index = None if exact else estimate_index(video, self.facts)
        index = index or scan_index(video, self.facts, self._check_cancelled)
        if not has_false_keyframes(video, self.facts, index, self._check_cancelled):
            return index
        index = scan_index(video, self.facts, self._check_cancelled, is_true_keyframe)
        video.rewind()  # For a codec that has not been opened yet.
        return index

    def _check_cancelled(self) -> None:
        self._check_job()
        self._source.check()

    @contextlib.contextmanager
    def _checked(self) -> Iterator[None]:
        """A failed transfer looks like a damaged file, so its own error comes first."""
        try:
            yield
        except InputError:
            self._source.check()
            raise

    def _take_video(self) -> OpenVideo:
        with self._lock:
            video = self._unused_videos.pop() if self._unused_videos else None
        with self._checked():
            return video or OpenVideo(self._source, skips_probe=self._skips_probe)

    def _take_decoder(self, thread_count: int, rough: bool) -> Decoder:
        with self._lock:
            if idle := self._idle[thread_count, rough]:
                return idle.pop()
        video = self._take_video()
        decoder: Decoder = (
            DecordDecoder(video, self.index, thread_count)
            if self._uses_decord
            else PyAvDecoder(video, self.facts, self.index, thread_count, rough=rough)
        )
        self._decoders.append(decoder)
        return decoder


def _return_freed_memory() -> None:
    """glibc keeps freed frames for the thread that made them, which adds up over a long job."""
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)
