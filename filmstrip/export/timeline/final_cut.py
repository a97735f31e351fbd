"""Final Cut Pro's two kinds of XML. Premiere Pro imports the older."""

import re
from dataclasses import replace
from fractions import Fraction
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from filmstrip.colour.cicp import BT2020_PRIMARIES, HLG_TRANSFER, PQ_TRANSFER, is_hdr
from filmstrip.export.timeline.model import Timeline
from filmstrip.results.timecode import Timecode

_SIZE_NAMES = {
    (1280, 720): "720",
    (1920, 1080): "1080",
    (3840, 2160): "3840x2160",
    (4096, 2160): "4096x2160",
}
_HDR_COLOUR_SPACES = {HLG_TRANSFER: "9-18-9 (Rec. 2020 HLG)", PQ_TRANSFER: "9-16-9 (Rec. 2020 PQ)"}
_BT2020_COLOUR_SPACE, _BT709_COLOUR_SPACE = "9-1-9 (Rec. 2020)", "1-1-1 (Rec. 709)"


def fcpxml(timeline: Timeline) -> bytes:
    def seconds(count: int) -> str:
        frame_s: Fraction = 1 / timeline.source.rate
        return f"{count * frame_s.numerator}/{frame_s.denominator}s"

    name, video, source, record = timeline.name, timeline.video, timeline.source, timeline.record
    if video.has_private_timecode:
        # Final Cut cannot read it, so there the clip starts at 0, and any other start is rejected.
        source = replace(source, start_frame=0)
        record = record if timeline.is_moved else source
    duration, record_start = seconds(timeline.frame_count), seconds(record.start_frame)
    root = Element("fcpxml", version="1.10")
    resources = SubElement(root, "resources")
    picture = _format(timeline)
    SubElement(resources, "format", picture, id="r1", frameDuration=seconds(1))
    start = seconds(source.start_frame)
    clip_facts = {"name": name, "start": start, "duration": duration, "format": "r1"}
    has_audio = str(int(video.has_audio))
    asset = SubElement(resources, "asset", clip_facts, id="r2", hasVideo="1", hasAudio=has_audio)
    if video.audio_channel_count:
        channels, rate_hz = str(video.audio_channel_count), str(video.audio_rate_hz)
        asset.attrib |= {"audioSources": "1", "audioChannels": channels, "audioRate": rate_hz}
    SubElement(asset, "media-rep", kind="original-media", src=timeline.uri)
    library = SubElement(root, "library")
    if picture["colorSpace"] != _BT709_COLOUR_SPACE:
        library.set("colorProcessing", "wide-hdr" if is_hdr(video.colour_codes[1]) else "wide")
    event = SubElement(library, "event", name="Filmstrip")
    sequence = SubElement(SubElement(event, "project", name=name), "sequence", format="r1")
    sequence.attrib |= {"duration": duration, "tcStart": record_start, "tcFormat": _mode(record)}
    clip = SubElement(SubElement(sequence, "spine"), "asset-clip", clip_facts, ref="r2")
    clip.attrib |= {"offset": record_start, "tcFormat": _mode(source)}
    for marker in timeline.markers:
        at = seconds(source.start_frame + marker.frame)
        SubElement(
            clip, "marker", start=at, duration=seconds(1), value=marker.name, note=marker.note
        )
    return _document(root)


def fcp7_xml(timeline: Timeline) -> bytes:
    """Its frames count from the start of the media."""
    video, length = timeline.video, timeline.frame_count
    is_ntsc = timeline.source.rate.denominator == 1001
    rate = {"timebase": round(timeline.source.rate), "ntsc": str(is_ntsc).upper()}
    width_px, height_px = video.size_px
    picture = {"samplecharacteristics": {"rate": rate, "width": width_px, "height": height_px}}
    sound = {"samplecharacteristics": {"depth": 16, "samplerate": video.audio_rate_hz or 48_000}}
    channel_count = video.audio_channel_count or 2 * video.has_audio

    def start_of(timecode: Timecode) -> dict[str, object]:
        return {
            "rate": rate,
            "string": timecode.label(timecode.start_frame),
            "frame": timecode.start_frame,
            "displayformat": _mode(timecode),
        }

    root = Element("xmeml", version="4")
    common = {"name": timeline.name, "duration": length, "rate": rate}
    sequence = _add(root, "sequence", common | {"timecode": start_of(timeline.record)})
    media = SubElement(sequence, "media")
    extent = {"enabled": "TRUE", "start": 0, "end": length, "in": 0, "out": length}
    track = SubElement(_add(media, "video", {"format": picture}), "track")
    clips = [_add(track, "clipitem", common | extent)]
    contents: dict[str, object] = {"video": picture}
    if channel_count:
        contents["audio"] = sound | {"channelcount": channel_count}
        audio = _add(media, "audio", {"format": sound})
        clips += (_channel(audio, common | extent, n, channel_count) for n in range(channel_count))
    address = _premiere_address(timeline.uri)
    file = {"pathurl": address, "timecode": start_of(timeline.source), "media": contents}
    _add(clips[0], "file", common | file).set("id", "file-1")
    for marker in timeline.markers:
        fields = {"name": marker.name, "comment": marker.note, "in": marker.frame, "out": -1}
        _add(clips[0], "marker", fields)
    _link(clips)
    return _document(root)


def _format(timeline: Timeline) -> dict[str, str]:
    (width_px, height_px), rate = timeline.video.size_px, timeline.source.rate
    primaries, transfer, _ = timeline.video.colour_codes
    size_name = _SIZE_NAMES.get((width_px, height_px)) if round(rate) != 48 else None
    rate_name = rate if rate.denominator == 1 else round(100 * rate)
    sdr_space = _BT2020_COLOUR_SPACE if primaries == BT2020_PRIMARIES else _BT709_COLOUR_SPACE
    return {
        "name": f"FFVideoFormat{size_name}p{rate_name}"
        if size_name
        else "FFVideoFormatRateUndefined",
        "width": str(width_px),
        "height": str(height_px),
        "colorSpace": _HDR_COLOUR_SPACES.get(transfer, sdr_space),
    }


def _channel(audio: Element, fields: dict[str, object], number: int, count: int) -> Element:
    """Each channel has a track. Premiere joins two that are marked as halves of a stereo one."""
    track = SubElement(audio, "track")
    clip = _add(track, "clipitem", fields)
    SubElement(clip, "file", id="file-1")
    _add(clip, "sourcetrack", {"mediatype": "audio", "trackindex": number + 1})
    if count == 2:
        clip.set("premiereChannelType", "stereo")
        track.attrib |= {
            "premiereTrackType": "Stereo",
            "currentExplodedTrackIndex": str(number),
            "totalExplodedTrackCount": "2",
        }
        _add(track, "outputchannelindex", number + 1)
    return clip


def _link(clips: list[Element]) -> None:
    """So that the picture, which comes first, and its channels move as one."""
    for number, linked in enumerate(clips):
        linked.set("id", name := f"clipitem-{number + 1}")
        place = {"mediatype": "audio" if number else "video", "trackindex": max(number, 1)}
        for clip in clips if len(clips) > 1 else ():
            _add(clip, "link", {"linkclipref": name, **place, "clipindex": 1})


def _premiere_address(uri: str) -> str:
    """On Windows it finds a drive only in this spelling."""
    return re.sub("^file:///([A-Za-z]):", r"file://localhost/\1%3a", uri)


def _mode(timecode: Timecode) -> str:
    return "DF" if timecode.is_drop_frame else "NDF"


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
