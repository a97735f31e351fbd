"""One contract for both decoders. decord refuses what it would get wrong."""

import importlib.util

import numpy as np
import pytest
from PIL import Image

import filmstrip
from tests import media

needs_decord = pytest.mark.skipif(
    not importlib.util.find_spec("decord"), reason="needs the decord extra"
)
each_decoder = pytest.mark.parametrize(
    "decoder", ["pyav", pytest.param("decord", marks=needs_decord)]
)


@each_decoder
@pytest.mark.parametrize(
    ("name", "encoding"),
    [
        ("v.mp4", {"options": {"g": "25"}}),
        ("v.mkv", {"options": {"g": "25", "bf": "0"}}),
        ("v.webm", {"codec": "libvpx-vp9", "options": {"g": "25", "cpu-used": "8"}}),
        ("v.mov", {"codec": "prores", "pixel_format": "yuv422p10le"}),
    ],
)
def test_each_still_is_the_frame_at_its_time(tmp_path, decoder, name, encoding):
    video = media.write_video(tmp_path / name, media.numbered_frames(60), **encoding)
    summary = filmstrip.summarize(video, 6, frames_dir=tmp_path, decoder=decoder)
    numbers = [media.read_number(Image.open(pick.path)) for pick in summary.frames]
    assert numbers == [round(30 * pick.time_s) for pick in summary.frames]
    assert all(10 * window <= number <= 10 * window + 10 for window, number in enumerate(numbers))


@each_decoder
@pytest.mark.parametrize(
    ("size", "matrix", "tag"),
    [((320, 180), "ITU601", 2), ((320, 180), "ITU709", 1), ((1280, 720), "ITU709", 2)],
)
def test_a_known_colour_comes_back(tmp_path, decoder, size, matrix, tag):
    picture = media.as_frame(Image.new("RGB", size, (200, 60, 40)), matrix)
    video = media.write_video(
        tmp_path / "v.mp4",
        [picture],
        configure=lambda s: setattr(s.codec_context, "colorspace", tag),
    )
    [pick] = filmstrip.summarize(video, 1, frames_dir=tmp_path, decoder=decoder).frames
    assert np.mean(Image.open(pick.path), (0, 1)) == pytest.approx((200, 60, 40), abs=3)


@needs_decord
@pytest.mark.parametrize(
    ("name", "kind"),
    [
        ("editlist_trimmed_slide.mov", "hidden frames"),
        ("ts_start1s_h264.ts", "MPEG-TS"),
        ("avi_mpeg4_bframes.avi", "AVI"),
        ("open_gop_hevc.mp4", "open groups"),
        ("hdr_pq_hevc10.mp4", "HDR"),
        ("rot90_mirrored.mp4", "mirrored"),
        ("av1.mkv", "av1"),
        ("../footage/handheld_cockatoo.mp4", "4:4:4"),
    ],
)
def test_decord_refuses_by_name(shared_data, name, kind):
    with pytest.raises(filmstrip.InputError, match=f"decord is not reliable on .*{kind}"):
        filmstrip.summarize(shared_data / "video-formats" / name, decoder="decord")
