"""Stills look as a player shows the video."""

from fractions import Fraction

import av
import numpy as np
import pytest
from PIL import Image

import filmstrip
from tests import media


def still_of(video):
    [pick] = filmstrip.summarize(video, 1, frames_dir=video.parent, frame_format="png").frames
    return Image.open(pick.path)


@pytest.mark.parametrize("degrees", [0, 90, 180, -90])
@pytest.mark.parametrize("mirrored", [False, True])
def test_rotation_and_mirroring_are_applied_once(tmp_path, degrees, mirrored):
    video = media.write_video(
        tmp_path / "v.mp4",
        [media.scene()] * 2,
        configure=lambda s: s.set_display_rotation(degrees, hflip=mirrored),
    )
    expected = media.scene().rotate(degrees, expand=True)
    if mirrored:
        expected = expected.transpose(Image.Transpose.FLIP_LEFT_RIGHT)
    assert media.difference_levels(still_of(video), expected) < 9


def test_pixels_are_made_square(tmp_path):
    def widen(stream):
        stream.codec_context.sample_aspect_ratio = Fraction(4, 3)

    still = still_of(
        media.write_video(
            tmp_path / "v.mp4", [media.scene().resize((240, 180))] * 2, configure=widen
        )
    )
    assert still.size == (320, 180)
    assert media.difference_levels(still, media.scene()) < 10


def flat_video(path, yuv, size, tags):
    planes = np.empty((3, size[1], size[0]), np.uint8)
    planes[:] = np.rint(yuv).reshape(3, 1, 1)
    with av.open(str(path), "w") as container:
        stream = container.add_stream(
            "libx264", 30, {"qp": "0"}, width=size[0], height=size[1], pix_fmt="yuv444p"
        )
        frame = av.VideoFrame.from_ndarray(planes, "yuv444p")
        for name, value in tags.items():
            setattr(stream.codec_context, name, value)
            setattr(frame, name, value)
        container.mux([*stream.encode(frame), *stream.encode()])
    return path


@pytest.mark.parametrize(
    ("red_share", "blue_share", "size", "tags"),
    [
        (0.2126, 0.0722, (64, 64), {"colorspace": 1, "color_range": 1}),
        (0.2126, 0.0722, (64, 64), {"colorspace": 1, "color_range": 2}),
        (0.299, 0.114, (1280, 720), {"colorspace": 6, "color_range": 1}),
        (0.2126, 0.0722, (1280, 720), {}),
        (0.299, 0.114, (640, 480), {}),
    ],
)
def test_a_known_colour_comes_back(tmp_path, red_share, blue_share, size, tags):
    red, green, blue = colour = np.array([200, 60, 30])
    luma = red_share * red + blue_share * blue + (1 - red_share - blue_share) * green
    yuv = np.array([luma, (blue - luma) / (2 - 2 * blue_share), (red - luma) / (2 - 2 * red_share)])
    if tags.get("color_range") != 2:
        yuv = yuv * [219 / 255, 224 / 255, 224 / 255] + [16, 0, 0]
    still = still_of(flat_video(tmp_path / "v.mp4", yuv + np.array([0, 128, 128]), size, tags))
    assert np.abs(still.getpixel((20, 20)) - colour).max() <= 3


@pytest.mark.parametrize(("transfer", "white_signal"), [(16, 0.58), (18, 0.75)])
def test_hdr_reference_white_is_bright_and_neutral(tmp_path, transfer, white_signal):
    tags = {"colorspace": 9, "color_primaries": 9, "color_trc": transfer, "color_range": 1}
    video = flat_video(
        tmp_path / "v.mp4", np.array([16 + 219 * white_signal, 128, 128]), (64, 64), tags
    )
    assert still_of(video).getpixel((20, 20)) == pytest.approx((190, 190, 190), abs=6)


def test_interlaced_footage_shows_no_combing(tmp_path):
    woven = np.array(media.scene())
    woven[1::2] = np.roll(woven, 12, axis=1)[1::2]
    video = media.write_video(
        tmp_path / "v.mp4",
        [Image.fromarray(woven)] * 4,
        options={"x264-params": "tff=1", "crf": "10"},
    )

    def combing(picture):
        rows = np.asarray(picture, float)
        return media.difference_levels(rows[1:-1], (rows[:-2] + rows[2:]) / 2)

    assert combing(still_of(video)) < combing(media.scene()) < combing(woven) / 3
