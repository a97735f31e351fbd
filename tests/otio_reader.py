# /// script
# requires-python = ">=3.11,<3.14"
# dependencies = [
#     "opentimelineio>=0.18.1",
#     "otio-cmx3600-adapter>=1",
#     "otio-fcp-adapter>=1",
# ]
# ///
"""The real OpenTimelineIO, which has no wheel for our Python. It answers lines of JSON."""

import json
import sys

import opentimelineio as otio


def read(path, rate):
    options = {"rate": rate} if path.endswith(".edl") else {}
    timeline = otio.adapters.read_from_file(path, **options)

    def frames(time):
        return round(time.value_rescaled_to(rate))

    return [
        {
            "name": clip.name,
            "kind": clip.parent().kind,
            "url": getattr(clip.media_reference, "target_url", None),
            "start_frame": frames(clip.source_range.start_time),
            "frame_count": frames(clip.source_range.duration),
            "marker_frames": [frames(marker.marked_range.start_time) for marker in clip.markers],
        }
        for clip in timeline.find_clips()
    ]


def label(frame, rate, is_drop_frame):
    return otio.opentime.to_timecode(otio.opentime.RationalTime(frame, rate), rate, is_drop_frame)


if __name__ == "__main__":
    for line in sys.stdin:
        name, *arguments = json.loads(line)
        try:
            answer = {"value": {"read": read, "label": label}[name](*arguments)}
        except Exception as error:
            answer = {"error": repr(error)}
        print(json.dumps(answer), flush=True)
