"""What every timeline format says, in frames of a rate that editors take."""

import re
from dataclasses import dataclass, replace

from filmstrip.options import ExportOptions
from filmstrip.results.summary import Summary, VideoInfo
from filmstrip.results.timecode import Timecode, frame_count, standard_frame, standard_rate

# Line breaks end a field in an EDL, and XML cannot hold control characters or lone surrogates.
_UNWRITABLE = re.compile("[\0-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff\ufffe\uffff]")


@dataclass(frozen=True)
class Marker:
    frame: int
    """From the clip's start."""
    name: str
    note: str


@dataclass(frozen=True)
class Timeline:
    name: str
    uri: str
    video: VideoInfo
    source: Timecode
    record: Timecode
    is_moved: bool
    """The user chose where `record` starts."""
    frame_count: int
    markers: list[Marker]


def make_timeline(summary: Summary, options: ExportOptions) -> Timeline:
    video = summary.video
    source = video.timecode.at_rate(standard_rate(video.frame_rate))
    markers = [
        Marker(
            standard_frame(pick.time_s - video.origin_s, video.frame_rate),
            f"Pick {number}",
            ", ".join((f"score {pick.score:.2f}", *pick.reasons)),
        )
        for number, pick in enumerate(summary.frames, 1)
    ]
    length = max(frame_count(video.end_s - video.origin_s, source.rate), markers[-1].frame + 1)
    if start := options.timeline_start:
        record = source.moved_to(start)
    else:
        passes_midnight = source.start_frame + length >= source.frames_per_day
        record = replace(source, start_frame=0) if passes_midnight else source
    name, uri = (_UNWRITABLE.sub("_", text) for text in (options.video_name, options.video_uri))
    return Timeline(name, uri, video, source, record, bool(start), length, markers)
