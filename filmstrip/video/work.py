"""What decoding will cost, predicted from the index alone.

A unit of work is about a millisecond of one server core. It is never measured while running, so
a plan is the same on every machine and under any load.
"""

from collections.abc import Iterable

import numpy as np

from filmstrip.video.container import VideoFacts
from filmstrip.video.frame_index import FrameIndex

FULL_HD_PIXELS = 1920 * 1080

# H.264, per frame.
_WORK_PER_FULL_HD_FRAME = 2.0
_WORK_PER_KILOBYTE = 0.085
_WORK_PER_FULL_HD_RESCALE = 2.5
_WORK_PER_ASSESSMENT = 4.5
# About a third of the frames in reordered footage are referred to by no other, and are skipped.
_REORDERED_SHARE = 0.7
_CODEC_FACTORS = {
    "hevc": 1.6,
    "av1": 1.3,
    "vp9": 1.2,
    "mpeg1video": 0.5,
    "mpeg2video": 0.5,
    "mpeg4": 0.6,
}
# These spend their bytes on simple codes, not on arithmetic coding.
_INTRA_CODECS = {"prores", "dnxhd", "mjpeg", "rawvideo", "dvvideo", "cfhd", "v210"}


class WorkModel:
    def __init__(self, index: FrameIndex, facts: VideoFacts) -> None:
        self._index = index
        area = facts.width_px * facts.height_px / FULL_HD_PIXELS
        codec_factor = _CODEC_FACTORS.get(facts.codec, 1)
        per_frame = (
            area * _WORK_PER_FULL_HD_FRAME * (_REORDERED_SHARE if facts.reorders_frames else 1)
        )
        per_byte = _WORK_PER_KILOBYTE / 1000 * (0.2 if facts.codec in _INTRA_CODECS else 1)
        self._work_before = np.append(
            0, np.cumsum(codec_factor * (per_frame + per_byte * index.sizes_bytes))
        )
        self.per_candidate = _WORK_PER_ASSESSMENT + area * _WORK_PER_FULL_HD_RESCALE
        self.heaviness = max(area * codec_factor, 1)
        """How many times dearer than 1080p H.264 this footage is, and at least 1."""

    def to_reach(self, frame: int, reached: dict[int, int]) -> float:
        """The further work to decode `frame`, given the last frame reached in each group."""
        group = self._index.group_of(frame)
        first = reached.get(group, int(self._index.group_starts[group]) - 1) + 1
        return float(self._work_before[frame + 1] - self._work_before[min(first, frame + 1)])

    def spend(self, frames: Iterable[int], reached: dict[int, int]) -> float:
        """The work to decode and assess `frames`. Notes them in `reached`."""
        work = 0.0
        for frame in frames:
            work += self.to_reach(frame, reached) + self.per_candidate
            group = self._index.group_of(frame)
            reached[group] = max(frame, reached.get(group, frame))
        return work
