"""A pick's time is its own, and its still is that very frame, in every kind of file."""

import itertools
from fractions import Fraction

import av
import pytest
from PIL import Image

import filmstrip
from filmstrip.video import index_estimate
from tests import media

KINDS = {
    "b-frames.mp4": {"options": {"g": "25"}},
    "one-keyframe.mp4": {"options": {"g": "1000"}},
    "open-gop.mp4": {"options": {"x264-params": "keyint=20:open-gop=1:b-adapt=0"}},
    "intra-refresh.mp4": {"options": {"x264-params": "keyint=20:intra-refresh=1:bframes=0"}},
    "fragmented.mp4": {
        "options": {"g": "25", "bf": "0"},
        "muxer": {"movflags": "frag_keyframe+empty_moov"},
    },
    "hevc.mov": {
        "codec": "libx265",
        "options": {"x265-params": "keyint=20:log-level=none", "preset": "ultrafast"},
    },
    "h264.mkv": {"options": {"g": "25"}},
    "vp9.webm": {
        "codec": "libvpx-vp9",
        "options": {"g": "25", "deadline": "realtime", "cpu-used": "8"},
    },
    "h264.ts": {"options": {"g": "25"}},
    "h264.flv": {"options": {"g": "25"}},
    "h264.avi": {"options": {"g": "25"}},
    "bare.h264": {"options": {"g": "25"}},
    "mpeg2.mpg": {"codec": "mpeg2video", "options": {"g": "12", "bf": "2"}},
    "mpeg4.avi": {"codec": "mpeg4", "options": {"g": "12", "bf": "2"}},
    "mjpeg.mov": {"codec": "mjpeg", "pixel_format": "yuvj420p"},
}


@pytest.fixture(params=["scanned", "estimated"])
def any_index(request, monkeypatch):
    """Run a test both as a small file is read and as a large one is."""
    if request.param == "estimated":
        monkeypatch.setattr(index_estimate, "_ALWAYS_SCAN_BYTES", 0)


def summarize_with_numbers(video, n, **options):
    summary = filmstrip.summarize(video, n, frames_dir=video.parent / "stills", **options)
    for pick in summary.frames:
        assert pick.window_start_s <= pick.time_s < pick.window_end_s
    return summary, [media.read_number(Image.open(pick.path)) for pick in summary.frames]


@pytest.mark.parametrize("name", KINDS)
def test_the_still_is_the_frame_at_the_reported_time(tmp_path, name, any_index):
    video = media.write_video(tmp_path / name, media.numbered_frames(125), rate=25, **KINDS[name])
    summary, numbers = summarize_with_numbers(video, 7, effort="fast")
    assert len(set(numbers)) == 7
    first_s = summary.frames[0].window_start_s
    assert first_s == pytest.approx(0, abs=0.041)
    assert [p.time_s - first_s for p in summary.frames] == pytest.approx(
        [n / 25 for n in numbers], abs=1e-9
    )
    assert summary.frames[-1].window_end_s - first_s == pytest.approx(5)
    assert not summary.warnings


def test_times_are_not_rounded(tmp_path):
    rate = Fraction(30000, 1001)
    summary, numbers = summarize_with_numbers(
        media.write_video(tmp_path / "v.mp4", media.numbered_frames(40), rate=rate), 4
    )
    assert [pick.time_s for pick in summary.frames] == [float(n / rate) for n in numbers]


@pytest.mark.parametrize("name", ["v.mp4", "v.mkv"])
def test_a_gap_in_a_variable_rate_still_gives_n_distinct_frames(tmp_path, name, any_index):
    times_s = [n * 0.04 for n in range(100)] + [30 + n * 0.04 for n in range(100)]
    video = media.write_video(
        tmp_path / name, media.numbered_frames(200), times_s=times_s, rate=25, options={"g": "30"}
    )
    summary, numbers = summarize_with_numbers(video, 6)
    assert len(set(numbers)) == 6
    assert [pick.time_s for pick in summary.frames] == pytest.approx([times_s[n] for n in numbers])
    assert all(a.window_end_s == b.window_start_s for a, b in itertools.pairwise(summary.frames))


def test_times_count_from_the_containers_start(tmp_path):
    video = media.write_video(
        tmp_path / "v.ts",
        media.numbered_frames(50),
        rate=25,
        times_s=[600 + n / 25 for n in range(50)],
    )
    summary, numbers = summarize_with_numbers(video, 3)
    assert [pick.time_s for pick in summary.frames] == pytest.approx([n / 25 for n in numbers])


def test_frames_that_an_edit_list_hides_are_never_picked(tmp_path, any_index):
    source = media.write_video(
        tmp_path / "whole.mp4", media.numbered_frames(120), options={"g": "60"}
    )
    with av.open(source) as whole, av.open(tmp_path / "trimmed.mp4", "w") as trimmed:
        stream = trimmed.add_stream_from_template(whole.streams.video[0])
        for packet in whole.demux():
            if packet.size:
                shift = int(1 / packet.time_base)
                packet.pts, packet.dts, packet.stream = (
                    packet.pts - shift,
                    packet.dts - shift,
                    stream,
                )
                trimmed.mux(packet)
    summary, numbers = summarize_with_numbers(tmp_path / "trimmed.mp4", 3)
    assert [pick.time_s for pick in summary.frames] == pytest.approx(
        [(n - 30) / 30 for n in numbers]
    )
    assert (summary.frames[0].window_start_s, summary.frames[-1].window_end_s) == (0, 3)


def test_joined_broadcasts_run_on_and_keep_their_own_sizes(tmp_path):
    first = media.write_video(tmp_path / "a.ts", media.numbered_frames(60))
    second = media.write_video(tmp_path / "b.ts", media.numbered_frames(60, (240, 180), first=60))
    (tmp_path / "v.ts").write_bytes(first.read_bytes() + second.read_bytes())
    summary, numbers = summarize_with_numbers(tmp_path / "v.ts", 4, output=tmp_path / "strip.jpg")
    assert [pick.time_s for pick in summary.frames] == pytest.approx([n / 30 for n in numbers])
    assert [Image.open(pick.path).width for pick in summary.frames] == [320, 320, 240, 240]


def test_fewer_frames_than_asked_for_gives_each_once_and_says_so(tmp_path):
    summary, numbers = summarize_with_numbers(
        media.write_video(tmp_path / "v.mp4", media.numbered_frames(3)), 5
    )
    assert numbers == [0, 1, 2]
    assert "only 3" in summary.warnings[0]


def test_every_frame_of_one_long_group_can_be_picked(tmp_path):
    video = media.write_video(tmp_path / "v.mp4", media.numbered_frames(70), options={"g": "1000"})
    assert summarize_with_numbers(video, 70)[1] == list(range(70))


def test_start_and_end_bound_the_windows(tmp_path):
    video = media.write_video(tmp_path / "v.mp4", media.numbered_frames(60))
    summary, numbers = summarize_with_numbers(video, 6, start_s=1.1, end_s=1.3)
    assert numbers == [33, 34, 35, 36, 37, 38]
    assert (summary.frames[0].window_start_s, summary.frames[-1].window_end_s) == (1.1, 1.3)


@pytest.mark.parametrize(("name", "muxer"), [("v.mp4", {"movflags": "faststart"}), ("v.mkv", None)])
def test_a_cut_off_file_gives_picks_from_what_is_left_and_says_so(tmp_path, name, muxer, any_index):
    video = media.write_video(
        tmp_path / name, media.numbered_frames(300), options={"g": "20"}, muxer=muxer
    )
    video.write_bytes(video.read_bytes()[: video.stat().st_size // 2])
    summary, numbers = summarize_with_numbers(video, 4, effort="fast")
    assert [pick.time_s for pick in summary.frames] == pytest.approx(
        [n / 30 for n in numbers], abs=0.001
    )
    assert len(numbers) == 4
    assert "cut off" in summary.warnings[0]
