"""Every still equals a decode from the start, whatever a file says of its keyframes."""

import random
import struct
from contextlib import closing

import av
import numpy as np
import pytest
from PIL import Image, ImageChops

import filmstrip
from filmstrip.video import index_estimate
from filmstrip.video.footage import Footage
from tests import media

FRAME_COUNT = 100
X265 = "log-level=none:pools=none:frame-threads=1:scenecut=0:keyint={g}"
# The codec, its options for a keyframe every {g} frames, and containers other than MP4.
ENCODINGS = {
    "h264": ("libx264", {"g": "{g}"}, ["mkv", "ts", "flv"]),
    "h264 open": ("libx264", {"x264-params": "keyint={g}:open-gop=1:b-adapt=0"}, ["mkv", "ts"]),
    "h264 refresh": (
        "libx264",
        {"x264-params": "keyint={g}:intra-refresh=1:bframes=0"},
        ["mkv", "ts", "flv"],
    ),
    "hevc": ("libx265", {"x265-params": X265, "preset": "ultrafast"}, ["mkv", "ts"]),
    "hevc refresh": (
        "libx265",
        {"x265-params": X265 + ":intra-refresh=1:bframes=0", "preset": "ultrafast"},
        ["mkv"],
    ),
    "mpeg4": ("mpeg4", {"g": "{g}"}, ["avi", "mkv"]),
    "mpeg2": ("mpeg2video", {"g": "{g}", "bf": "2"}, ["ts", "mkv"]),
    "vp9": ("libvpx-vp9", {"g": "{g}", "deadline": "realtime", "cpu-used": "8"}, ["webm"]),
}


def write(path, encoding, interval):
    codec, options, _ = ENCODINGS[encoding]
    frames = (ImageChops.offset(media.scene(1, (160, 96)), n, 0) for n in range(FRAME_COUNT))
    options = {name: value.format(g=interval) for name, value in options.items()}
    return media.write_video(path, frames, rate=25, codec=codec, options=options)


def falsify_table(video, fault):
    data = bytearray(video.read_bytes())
    if (place := data.rfind(b"stss")) < 0:
        return
    if fault == "missing":
        data[place : place + 4] = b"free"
    else:
        # Leave the first entry true, and point every later one, or every other, at another frame.
        count = int.from_bytes(data[place + 8 : place + 12])
        for entry in range(1, count, 1 if fault == "all false" else 2):
            [number] = struct.unpack_from(">I", data, place + 12 + 4 * entry)
            struct.pack_into(">I", data, place + 12 + 4 * entry, number - 5)
    video.write_bytes(data)


def decode_from_the_start(video):
    with av.open(video) as container:
        return {frame.pts: frame for frame in container.decode(video=0)}


@pytest.mark.parametrize("table", ["other container", "true", "missing", "all false", "some false"])
@pytest.mark.parametrize("encoding", ENCODINGS)
def test_any_frame_equals_a_decode_from_the_start(tmp_path, monkeypatch, encoding, table):
    generator = random.Random(encoding + table)
    extension = generator.choice(ENCODINGS[encoding][2]) if table == "other container" else "mp4"
    video = write(tmp_path / f"v.{extension}", encoding, generator.choice([12, 16, 25]))
    expected = decode_from_the_start(video)
    if table not in ("true", "other container"):
        falsify_table(video, table)
    monkeypatch.setattr(index_estimate, "_ALWAYS_SCAN_BYTES", 0)
    for exact in (True, False):
        with closing(Footage(video, "v", lambda: None, exact=exact)) as footage:
            index = footage.index
            for number in [*generator.sample(range(FRAME_COUNT - 3), 10), *index.group_starts[:6]]:
                [decoded] = footage.frames([int(index.pts[number])], generator.choice([1, 2]))
                assert decoded.pts == index.pts[number] or not index.is_exact
                assert np.array_equal(
                    decoded.frame.to_ndarray(), expected[decoded.pts].to_ndarray()
                )
            assert not footage.damaged_times_s()


@pytest.mark.parametrize("encoding", ["mpeg4", "hevc", "h264"])
def test_a_missing_table_is_made_again(tmp_path, encoding):
    video = write(tmp_path / "v.mp4", encoding, 25)
    falsify_table(video, "missing")
    with closing(Footage(video, "v", lambda: None, exact=False)) as footage:
        assert footage.index.group_starts.tolist() == [0, 25, 50, 75]


@pytest.mark.parametrize(("encoding", "table"), [("mpeg4", "missing"), ("h264 refresh", None)])
def test_every_window_gets_its_true_frame(tmp_path, encoding, table):
    video = write(tmp_path / "v.mp4", encoding, 16)
    expected = list(decode_from_the_start(video).values())
    if table:
        falsify_table(video, table)
    summary = filmstrip.summarize(video, 20, effort="fast", frames_dir=tmp_path, frame_format="png")
    assert (len(summary.frames), summary.warnings) == (20, ())
    for pick in summary.frames:
        frame = expected[round(25 * pick.time_s)]
        assert media.difference_levels(Image.open(pick.path), frame.to_image()) < 3
