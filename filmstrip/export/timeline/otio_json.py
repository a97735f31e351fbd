"""OpenTimelineIO's own format."""

import json

from filmstrip.export.timeline.model import Timeline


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

    def track(name: str, kind: str, markers: list[dict[str, object]]) -> dict[str, object]:
        clip = item(
            "Clip.2",
            timeline.name,
            source_range=whole,
            markers=markers,
            media_references={"DEFAULT_MEDIA": media},
            active_media_reference_key="DEFAULT_MEDIA",
        )
        return item("Track.1", name, kind=kind, children=[clip])

    tracks = [track("V1", "Video", markers)]
    if timeline.video.has_audio:
        tracks.append(track("A1", "Audio", []))
    document = node(
        "Timeline.1",
        metadata={},
        name=timeline.name,
        global_start_time=time(timeline.record.start_frame),
        tracks=item("Stack.1", "tracks", children=tracks),
    )
    return json.dumps(document, indent=4, ensure_ascii=False).encode()
