"""Sifting look-alike frames spares the model, and loses no better frame."""

import av
import pytest

import filmstrip
from filmstrip.video.container import OpenVideo
from filmstrip.video.glance import glance_at
from filmstrip.video.index_scan import scan_index
from tests import media
from triage_model.runtime.onnx_judge import OnnxJudge

SIZE = (640, 360)


def glance(picture, pixel_format="yuv420p"):
    return glance_at(av.VideoFrame.from_image(picture).reformat(format=pixel_format))


@pytest.mark.parametrize("fault", media.FAULTS)
def test_a_spoiled_frame_is_unlike_a_clean_one(fault):
    clean = media.scene(1, SIZE)
    assert not glance(media.FAULTS[fault](clean)).is_like(glance(clean))


def test_another_scene_is_unlike():
    assert not glance(media.scene(1, SIZE)).is_like(glance(media.scene(2, SIZE)))


@pytest.mark.parametrize("pixel_format", ["yuv422p10le", "yuv444p12le", "yuva420p", "yuv410p"])
def test_a_glance_does_not_depend_on_the_pixel_format(pixel_format):
    picture = media.scene(1, (637, 355))
    deep, plain = glance(picture, pixel_format), glance(picture)
    assert deep.textures == pytest.approx(plain.textures, rel=0.05)
    assert deep.patches == pytest.approx(plain.patches, abs=1)


@pytest.mark.parametrize("pixel_format", ["rgb24", "gbrp", "yuyv422", "gray16be", "grayf32le"])
def test_frames_without_plain_luma_get_no_glance(pixel_format):
    assert glance(media.scene(1), pixel_format) is None


@pytest.mark.parametrize("sharp_frame", [0, 9, 14, 29])
def test_one_slightly_sharper_frame_is_found(tmp_path, sharp_frame):
    soft, softer = (media.blurred(media.scene(1, SIZE), radius) for radius in (1.2, 1.6))
    assert glance(soft).is_like(glance(softer))
    pictures = [soft if number == sharp_frame else softer for number in range(30)]
    video = media.write_video(tmp_path / "v.mp4", pictures, options={"qp": "0"})
    assert round(30 * filmstrip.summarize(video, 1).frames[0].time_s) == sharp_frame


@pytest.mark.parametrize(
    ("effort", "rate", "judged_count"),
    [("balanced", 30, 8), ("balanced", 150, 4), ("thorough", 30, 30)],
)
def test_how_many_frames_of_a_still_picture_are_judged(
    tmp_path, monkeypatch, effort, rate, judged_count
):
    judged, assess = [], OnnxJudge.assess
    monkeypatch.setattr(OnnxJudge, "assess", lambda *a: judged.append(a) or assess(*a))
    video = media.write_video(tmp_path / "v.mp4", [media.scene(1)] * 120, rate=rate)
    [pick] = filmstrip.summarize(video, 1, effort=effort).frames
    assert (pick.candidate_count, len(judged)) == (30, judged_count)


def test_the_index_knows_which_frames_can_be_skipped(tmp_path):
    options = {"bf": "3", "b_strategy": "0"}
    path = media.write_video(tmp_path / "v.mp4", media.numbered_frames(61), options=options)
    video = OpenVideo(path, "v.mp4")
    index = scan_index(video, video.facts(), lambda: None)
    video.rewind()
    video.stream.codec_context.skip_frame = "NONREF"
    needed_pts = [frame.pts for frame in video.container.decode(video.stream)]
    video.close()
    assert len(needed_pts) < 40
    assert index.pts[~index.is_leaf].tolist() == needed_pts
