"""Timelines in which one clip spans the source and carries a marker for each pick."""

import json
import re
from dataclasses import dataclass
from fractions import Fraction
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from filmstrip.options import ExportOptions
from filmstrip.results.summary import Summary
from filmstrip.timecode import Timecode, frame_count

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
    size_px: tuple[int, int]
    has_audio: bool
    source: Timecode
    record: Timecode
    frame_count: int
    markers: list[Marker]


def make_timeline(summary: Summary, options: ExportOptions) -> Timeline:
    video = summary.video
    source = record = video.timecode.at_rate(video.frame_rate)
    if options.timeline_start:
        record = Timecode(
            source.rate, source.is_drop_frame, source.frame_of(options.timeline_start)
        )
    markers = [
        Marker(
            frame_count(pick.time_s - video.origin_s, source.rate),
            f"Pick {number}",
            ", ".join((f"score {pick.score:.2f}", *pick.reasons)),
        )
        for number, pick in enumerate(summary.frames, 1)
    ]
    length = max(frame_count(video.end_s - video.origin_s, source.rate), markers[-1].frame + 1)
    name, uri = (_UNWRITABLE.sub("_", text) for text in (options.video_name, options.video_uri))
    return Timeline(name, uri, video.size_px, video.has_audio, source, record, length, markers)


def otio(timeline: Timeline) -> bytes:
    def node(schema: str, **fields: object) -> dict[str, object]:
        return {"OTIO_SCHEMA": schema, **fields}

    def time(frames: int) -> dict[str, object]:
        return node("RationalTime.1", rate=float(timeline.source.rate), value=float(frames))

    def span(first: int, count: int) -> dict[str, object]:
        start = time(timeline.source.start_frame + first)
        return node("TimeRange.1", start_time=start, duration=time(count))

    def item(schema: str, name: str, **fields: object) -> dict[str, object]:
        usual = dict[str, object](metadata={}, source_range=None, effects=[], markers=[])
        return node(schema, name=name, enabled=True, **usual | fields)

    # Marker.2, since today's editors cannot read the later kind.
    markers = [
        node(
            "Marker.2",
            metadata={},
            name=marker.name,
            color="GREEN",
            marked_range=span(marker.frame, 1),
            comment=marker.note,
        )
        for marker in timeline.markers
    ]
    whole = span(0, timeline.frame_count)
    media = node(
        "ExternalReference.1", metadata={}, name="", available_range=whole, target_url=timeline.uri
    )
    clip = item(
        "Clip.2",
        timeline.name,
        source_range=whole,
        markers=markers,
        media_references={"DEFAULT_MEDIA": media},
        active_media_reference_key="DEFAULT_MEDIA",
    )
    track = item("Track.1", "V1", kind="Video", children=[clip])
    document = node(
        "Timeline.1",
        metadata={},
        name=timeline.name,
        global_start_time=time(timeline.record.start_frame),
        tracks=item("Stack.1", "tracks", children=[track]),
    )
    return json.dumps(document, indent=4, ensure_ascii=False).encode()


def edl(timeline: Timeline, dialect: str) -> bytes:
    """Resolve takes markers as one-frame events, and Avid as comments under the clip's event."""

    def event(number: int, first: int, count: int) -> str:
        labels = (
            timecode.label(timecode.start_frame + frame)
            for timecode in (timeline.source, timeline.record)
            for frame in (first, first + count)
        )
        return f"{number:03}  AX       V     C        {' '.join(labels)}"

    counting = "DROP FRAME" if timeline.source.is_drop_frame else "NON-DROP FRAME"
    lines = [f"TITLE: {timeline.name}", f"FCM: {counting}", ""]
    if dialect == "resolve":
        for number, marker in enumerate(timeline.markers, 1):
            comment = f"{marker.note} |C:ResolveColorGreen |M:{marker.name} |D:1"
            lines += [event(number, marker.frame, 1), comment, ""]
    else:
        lines += [event(1, 0, timeline.frame_count), f"* FROM CLIP NAME: {timeline.name}"]
        for marker in timeline.markers:
            label = timeline.source.label(timeline.source.start_frame + marker.frame)
            lines.append(f"* LOC: {label} GREEN   {marker.name}: {marker.note}")
    return "".join(f"{line}\r\n" for line in lines).encode()


def fcpxml(timeline: Timeline) -> bytes:
    def seconds(count: int) -> str:
        frame_s: Fraction = 1 / timeline.source.rate
        return f"{count * frame_s.numerator}/{frame_s.denominator}s"

    name, (width_px, height_px) = timeline.name, timeline.size_px
    counting = "DF" if timeline.source.is_drop_frame else "NDF"
    start, record_start = (seconds(t.start_frame) for t in (timeline.source, timeline.record))
    duration = seconds(timeline.frame_count)
    root = Element("fcpxml", version="1.10")
    resources = SubElement(root, "resources")
    size = {"width": str(width_px), "height": str(height_px)}
    SubElement(resources, "format", size, id="r1", frameDuration=seconds(1))
    clip_facts = {"name": name, "start": start, "duration": duration, "format": "r1"}
    has_audio = str(int(timeline.has_audio))
    asset = SubElement(resources, "asset", clip_facts, id="r2", hasVideo="1", hasAudio=has_audio)
    SubElement(asset, "media-rep", kind="original-media", src=timeline.uri)
    event = SubElement(SubElement(root, "library"), "event", name="Filmstrip")
    sequence = SubElement(SubElement(event, "project", name=name), "sequence", format="r1")
    sequence.attrib |= {"duration": duration, "tcStart": record_start, "tcFormat": counting}
    clip = SubElement(SubElement(sequence, "spine"), "asset-clip", clip_facts, ref="r2")
    clip.attrib |= {"offset": record_start, "tcFormat": counting}
    for marker in timeline.markers:
        at = seconds(timeline.source.start_frame + marker.frame)
        SubElement(
            clip, "marker", start=at, duration=seconds(1), value=marker.name, note=marker.note
        )
    return _document(root)


def fcp7_xml(timeline: Timeline) -> bytes:
    """What Premiere imports. Its frames count from the start of the media."""
    labels_per_s, length = round(timeline.source.rate), timeline.frame_count
    rate = {"timebase": labels_per_s, "ntsc": str(timeline.source.rate != labels_per_s).upper()}
    width_px, height_px = timeline.size_px
    picture = {"samplecharacteristics": {"rate": rate, "width": width_px, "height": height_px}}

    def start_of(timecode: Timecode) -> dict[str, object]:
        return {
            "rate": rate,
            "string": timecode.label(timecode.start_frame),
            "frame": timecode.start_frame,
            "displayformat": "DF" if timecode.is_drop_frame else "NDF",
        }

    root = Element("xmeml", version="4")
    common = {"name": timeline.name, "duration": length, "rate": rate}
    sequence = _add(root, "sequence", common | {"timecode": start_of(timeline.record)})
    video = _add(SubElement(sequence, "media"), "video", {"format": picture})
    extent = {"enabled": "TRUE", "start": 0, "end": length, "in": 0, "out": length}
    clip = _add(SubElement(video, "track"), "clipitem", common | extent)
    media = {"video": picture, "audio": {}} if timeline.has_audio else {"video": picture}
    file = {"pathurl": timeline.uri, "timecode": start_of(timeline.source), "media": media}
    clip.set("id", "clipitem-1")
    _add(clip, "file", common | file).set("id", "file-1")
    for marker in timeline.markers:
        fields = {"name": marker.name, "comment": marker.note, "in": marker.frame, "out": -1}
        _add(clip, "marker", fields)
    return _document(root)


def _add(parent: Element, tag: str, content: object) -> Element:
    element = SubElement(parent, tag)
    if isinstance(content, dict):
        for child_tag, child_content in content.items():
            _add(element, child_tag, child_content)
    else:
        element.text = str(content)
    return element


def _document(root: Element) -> bytes:
    indent(root)
    prologue = f'<?xml version="1.0" encoding="UTF-8"?>\n<!DOCTYPE {root.tag}>\n'
    return f"{prologue}{tostring(root, 'unicode')}\n".encode()
