"""CMX 3600 edit decision lists, which are ASCII and hold at most 999 events."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import replace

from filmstrip.export.timeline.model import Timeline
from filmstrip.results.timecode import Timecode
from triage_model.errors import OptionError

_MAX_EVENTS = 999
_MAX_TITLE_LENGTH = 70


def edl_files(timeline: Timeline, dialect: str, name: str) -> Iterator[tuple[str, bytes]]:
    """Markers that are events, and too many for one list, go on in `NAME-part2.edl` and so on."""
    step = _MAX_EVENTS if dialect == "resolve" else len(timeline.markers)
    for number, first in enumerate(range(0, len(timeline.markers), step), 1):
        part = replace(timeline, markers=timeline.markers[first : first + step])
        yield f"{name.rpartition('.')[0]}-part{number}.edl" if first else name, edl(part, dialect)


def edl(timeline: Timeline, dialect: str) -> bytes:
    """Resolve takes markers as one-frame events, and Avid as comments under the clip's event."""
    source, record = timeline.source, timeline.record
    if record.start_frame + timeline.frame_count >= record.frames_per_day:
        raise OptionError(
            f"an EDL that starts at {record.label(record.start_frame)} would run past 24 hours; "
            "start the timeline earlier, or write .otio, .fcpxml or .xml"
        )

    def event(number: int, first: int, count: int) -> str:
        labels = (
            timecode.label(timecode.start_frame + frame)
            for timecode in (source, record)
            for frame in (first, first + count)
        )
        return f"{number:03}  AX       V     C        {' '.join(labels)}"

    name = _ascii(timeline.name)
    lines = [f"TITLE: {name[:_MAX_TITLE_LENGTH]}", _counting(record), ""]
    if source.is_drop_frame != record.is_drop_frame:
        lines.append(_counting(source))
    if dialect == "resolve":
        for number, marker in enumerate(timeline.markers, 1):
            comment = f"{marker.note} |C:ResolveColorGreen |M:{marker.name} |D:1"
            lines += [event(number, marker.frame, 1), comment, ""]
    else:
        lines += [event(1, 0, timeline.frame_count), f"* FROM CLIP NAME: {name}"]
        for marker in timeline.markers:
            label = record.label(record.start_frame + marker.frame)
            lines.append(f"* LOC: {label} GREEN   {marker.name}: {marker.note}")
    return "".join(f"{_ascii(line)}\r\n" for line in lines).encode()


def _counting(timecode: Timecode) -> str:
    return "FCM: DROP FRAME" if timecode.is_drop_frame else "FCM: NON-DROP FRAME"


def _ascii(text: str) -> str:
    """Letters lose their accents, and other scripts become underscores."""
    letters = (c for c in unicodedata.normalize("NFKD", text) if not unicodedata.combining(c))
    return re.sub("[^ -~]", "_", "".join(letters))
