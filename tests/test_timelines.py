"""Each export for editors, read back by OpenTimelineIO or the standard library."""

import csv
import re
from fractions import Fraction
from xml.etree import ElementTree

import pytest

import filmstrip
from tests import media

NTSC = Fraction(30000, 1001)
NAME = "=A&B <take> 'é'.mov"
EXTENSIONS = (".otio", ".fcpxml", ".xml", ".edl", ".csv")


@pytest.fixture(scope="module", params=[(NTSC, "01:00:59;10"), (Fraction(25), "10:00:00:00")])
def exported(request, tmp_path_factory):
    """The folder of exports, the summary, and the rate."""
    (rate, start), folder = request.param, tmp_path_factory.mktemp("exports")
    video = media.write_video(
        folder / NAME,
        media.numbered_frames(60),
        rate=rate,
        configure=lambda stream: stream.metadata.update(timecode=start),
    )
    outputs = [folder / f"markers{extension}" for extension in EXTENSIONS]
    filmstrip.summarize(
        video,
        3,
        effort="fast",
        output=folder / "resolve.edl",
        edl_dialect="resolve",
        timeline_start="01:00:00:00",
    )
    return folder, filmstrip.summarize(video, 3, effort="fast", output=outputs), float(rate), start


@pytest.mark.parametrize("extension", [".otio", ".edl", ".xml"])
def test_one_clip_spans_the_source_with_a_marker_at_each_pick(otio, exported, extension):
    folder, summary, rate, start = exported
    [clip] = otio("read", folder / f"markers{extension}", rate)
    assert (clip["name"], clip["frame_count"]) == (NAME, 60)
    assert otio("label", clip["start_frame"], rate, ";" in start) == start
    # FCP7 XML counts a marker's frames from the start of the media.
    offset = clip["start_frame"] if extension == ".xml" else 0
    marked = [otio("label", offset + frame, rate, ";" in start) for frame in clip["marker_frames"]]
    if extension == ".edl" and ";" in start:
        # OTIO writes drop-frame locators like this too, but does not read them.
        marked = re.findall(r"\* LOC: (\S+) GREEN ", (folder / "markers.edl").read_text("utf-8"))
    assert marked == [pick.timecode for pick in summary.frames]


def test_otio_points_at_the_video_and_uses_the_marker_that_editors_read(otio, exported):
    folder, _, rate, _ = exported
    [clip] = otio("read", folder / "markers.otio", rate)
    assert clip["url"] == (folder / NAME).as_uri()
    assert (folder / "markers.otio").read_text("utf-8").count('"Marker.2"') == 3


def test_fcpxml_puts_markers_on_frames_in_source_time(otio, exported):
    folder, summary, rate, start = exported
    root = ElementTree.parse(folder / "markers.fcpxml").getroot()
    [clip] = root.findall("library/event/project/sequence/spine/asset-clip")
    frame_s = Fraction(root.find("resources/format").get("frameDuration")[:-1])
    frames = [Fraction(marker.get("start")[:-1]) / frame_s for marker in clip]
    assert [frame.denominator for frame in frames] == [1, 1, 1]
    labels = [otio("label", int(frame), rate, ";" in start) for frame in frames]
    assert labels == [pick.timecode for pick in summary.frames]
    assert root.find("resources/asset/media-rep").get("src") == (folder / NAME).as_uri()
    assert clip.get("name") == NAME


def test_resolve_gets_a_one_frame_event_for_each_pick(otio, exported):
    folder, summary, rate, start = exported
    events = [
        (otio("label", clip["start_frame"], rate, ";" in start), clip["frame_count"])
        for clip in otio("read", folder / "resolve.edl", rate)
    ]
    assert events == [(pick.timecode, 1) for pick in summary.frames]
    text = (folder / "resolve.edl").read_text("utf-8")
    assert (
        len(re.findall(r" 01:00:0\d.\d\d\n.* \|C:ResolveColorGreen \|M:Pick \d \|D:1", text)) == 3
    )


def test_the_csv_has_exact_times_and_no_formula(exported):
    folder, summary, *_ = exported
    with (folder / "markers.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    assert [(r["timecode"], float(r["time_s"]), r["source"]) for r in rows] == [
        (pick.timecode, pick.time_s, f"'{NAME}") for pick in summary.frames
    ]


def test_a_line_break_in_a_name_adds_no_event(otio, tmp_path):
    name = "a\n002  AX V C 00:00:00:00 00:00:01:00 00:00:00:00 00:00:01:00\x01.mp4"
    video = media.write_video(tmp_path / name, media.numbered_frames(3))
    filmstrip.summarize(video, 1, output=[tmp_path / "m.edl", tmp_path / "m.xml"])
    assert len(otio("read", tmp_path / "m.edl", 30)) == 1
    assert ElementTree.parse(tmp_path / "m.xml").findtext("sequence/name").endswith("_.mp4")
