"""Each export for editors, read back by OpenTimelineIO or the standard library."""

import csv
import re
from dataclasses import replace
from fractions import Fraction
from types import SimpleNamespace
from xml.etree import ElementTree

import pytest

import filmstrip
from filmstrip.export import timeline
from filmstrip.export.timeline.model import Marker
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
    assert (clip["name"], clip["frame_count"]) == (
        NAME.replace("é", "e") if extension == ".edl" else NAME,
        60,
    )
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


def laid_out(summary, start=None, uri="file:///v.mov", **facts):
    options = SimpleNamespace(video_name="v.mov", video_uri=uri, timeline_start=start)
    return timeline.make_timeline(replace(summary, video=replace(summary.video, **facts)), options)


@pytest.mark.parametrize(
    ("rate", "standard"),
    [(Fraction(675000, 22517), NTSC), (Fraction(25, 2), 25), (120, 60), (4 * NTSC, 2 * NTSC)],
)
def test_odd_rates_are_snapped_and_markers_do_not_drift(otio, tmp_path, rate, standard):
    video = media.write_video(tmp_path / "v.mp4", media.numbered_frames(120, (96, 54)), rate=rate)
    outputs = [tmp_path / f"m{extension}" for extension in EXTENSIONS]
    picks = filmstrip.summarize(video, 9, effort="fast", output=outputs).frames
    for extension in (".otio", ".xml", ".edl"):
        [clip] = otio("read", tmp_path / f"m{extension}", float(standard))
        frames = clip["marker_frames"]
        assert frames == pytest.approx([pick.time_s * standard for pick in picks], abs=0.51)
        labels = [otio("label", frame, float(standard), False) for frame in frames]
        assert labels == [pick.timecode for pick in picks]
    picture = ElementTree.parse(tmp_path / "m.fcpxml").find("resources/format")
    assert 1 / Fraction(picture.get("frameDuration")[:-1]) == standard


@pytest.mark.parametrize(("layout", "channel_count"), [("mono", 1), ("stereo", 2)])
def test_sound_has_its_tracks(otio, clip, tmp_path, layout, channel_count):
    video = media.with_sound(clip, tmp_path / "v.mp4", layout=layout)
    filmstrip.summarize(video, 1, effort="fast", output=[tmp_path / f"m{e}" for e in EXTENSIONS])
    for extension in (".otio", ".xml"):
        picture, *sound = otio("read", tmp_path / f"m{extension}", 30)
        assert sound == [picture | {"kind": "Audio", "marker_frames": []}]
    tracks = ElementTree.parse(tmp_path / "m.xml").findall("sequence/media/audio/track")
    assert len(tracks) == channel_count
    asset = ElementTree.parse(tmp_path / "m.fcpxml").find("resources/asset")
    assert (asset.get("audioChannels"), asset.get("audioRate")) == (str(channel_count), "48000")


def test_avid_locators_are_in_record_time(exported):
    moved = laid_out(exported[1], "05:00:00:00")
    labels = re.findall(r"LOC: 05:00:(\d\d).(\d\d) ", timeline.edl(moved, "avid").decode())
    frames = [round(exported[2]) * int(seconds) + int(frames) for seconds, frames in labels]
    assert frames == [round(pick.time_s * exported[2]) for pick in exported[1].frames]


@pytest.mark.parametrize(
    ("start", "rate", "cause"),
    [
        ("01:00:00:99", 25, "write it as"),
        ("24:00:00:00", 25, "write it as"),
        ("01:00:00:000", 25, "write it as"),
        ("01:00:00:25", 25, "from 00 to 24"),
        ("01:00:00;00", 25, "no drop-frame"),
        ("01:01:00;01", NTSC, "skips that label"),
        ("23:59:59:24", 25, "past 24 hours"),
    ],
)
def test_an_impossible_start_is_refused(tmp_path, start, rate, cause):
    video = media.write_video(tmp_path / "v.mp4", media.numbered_frames(2), rate=rate)
    with pytest.raises(filmstrip.OptionError, match=cause):
        filmstrip.summarize(video, 1, output=tmp_path / "m.edl", timeline_start=start)
    assert not (tmp_path / "m.edl").exists()


def test_final_cut_is_not_given_timecode_that_it_cannot_read(tmp_path):
    # As in Sony's files, there is a start timecode and no `tmcd` track.
    video = media.write_video(
        tmp_path / "v.mp4",
        media.numbered_frames(2),
        configure=lambda stream: stream.container.metadata.update(timecode="07:00:00:00"),
        muxer={"write_tmcd": "0", "movflags": "use_metadata_tags"},
    )
    filmstrip.summarize(video, 1, output=[tmp_path / "m.fcpxml", tmp_path / "m.xml"])
    root = ElementTree.parse(tmp_path / "m.fcpxml")
    assert root.find(".//asset").get("start") == root.find(".//sequence").get("tcStart") == "0/30s"
    assert ElementTree.parse(tmp_path / "m.xml").findtext(".//file//string") == "07:00:00:00"


def test_final_cut_is_told_the_format_by_name(exported):
    hdr = laid_out(exported[1], size_px=(1920, 1080), frame_rate=NTSC, colour_codes=(9, 18, 9))
    picture = ElementTree.fromstring(timeline.fcpxml(hdr)).find("resources/format")
    assert picture.get("name") == "FFVideoFormat1080p2997"
    assert picture.get("colorSpace") == "9-18-9 (Rec. 2020 HLG)"


def test_premiere_gets_windows_paths_in_its_own_spelling(exported):
    document = timeline.fcp7_xml(laid_out(exported[1], uri="file:///C:/My%20clips/v.mov"))
    address = ElementTree.fromstring(document).findtext(".//pathurl")
    assert address == "file://localhost/C%3a/My%20clips/v.mov"


def test_events_past_999_go_on_in_another_list(exported):
    markers = [Marker(frame, f"Pick {frame + 1}", "") for frame in range(1001)]
    long = replace(laid_out(exported[1]), name="日本é" * 40, markers=markers, frame_count=1001)
    files = dict(timeline.edl_files(long, "resolve", "m.edl"))
    counts = {name: len(re.findall(rb"\n\d{3}  AX", data)) for name, data in files.items()}
    assert counts == {"m.edl": 999, "m-part2.edl": 2}
    assert files["m.edl"].decode("ascii").splitlines()[0] == f"TITLE: {'__e' * 23}_"


def test_a_line_break_in_a_name_adds_no_event(otio, tmp_path):
    name = "a\n002  AX V C 00:00:00:00 00:00:01:00 00:00:00:00 00:00:01:00\x01.mp4"
    video = media.write_video(tmp_path / name, media.numbered_frames(3))
    filmstrip.summarize(video, 1, output=[tmp_path / "m.edl", tmp_path / "m.xml"])
    assert len(otio("read", tmp_path / "m.edl", 30)) == 1
    assert ElementTree.parse(tmp_path / "m.xml").findtext("sequence/name").endswith("_.mp4")
