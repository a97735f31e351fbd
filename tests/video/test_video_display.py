"""Stills look as a player shows the video."""

import struct
from fractions import Fraction

import av
import numpy as np
import pillow_heif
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


@pytest.mark.parametrize("transfer", [16, 18])
def test_a_rising_hdr_ramp_has_no_stripes(tmp_path, transfer):
    planes = np.full((16, 876, 3), 512, np.uint16)
    planes[..., 0] = np.arange(64, 940)
    frame = av.VideoFrame.from_ndarray(planes << 6, "yuv444p16le")
    video = media.write_video(
        tmp_path / "v.mkv",
        [frame.reformat(format="yuv444p10le")],
        options={"qp": "0", "color_trc": str(transfer), "color_primaries": "9", "colorspace": "9"},
        pixel_format="yuv444p10le",
    )
    row = np.asarray(still_of(video), int)[8]
    assert (np.diff(row, axis=0) >= 0).all()
    assert np.diff(row, axis=0).max() <= 2


def limited(luma, first, second):
    return np.array([16 + 219 * luma, 128 + 224 * first, 128 + 224 * second])


def by_matrix(colour, red_share, blue_share):
    red, green, blue = np.divide(colour, 255)
    luma = red_share * red + blue_share * blue + (1 - red_share - blue_share) * green
    return limited(luma, (blue - luma) / (2 - 2 * blue_share), (red - luma) / (2 - 2 * red_share))


# sRGB (200, 40, 40) in each. In BT.2020 that is (164, 69, 48), of constant luminance 0.4.
@pytest.mark.parametrize(
    ("yuv", "primaries", "matrix"),
    [
        (by_matrix((164, 69, 48), 0.2627, 0.0593), 9, 9),
        (by_matrix((184, 56, 49), 0.2126, 0.0722), 12, 1),
        (limited(0.4, (48 / 255 - 0.4) / 1.9404, (164 / 255 - 0.4) / 0.9936), 9, 10),
        (limited(80 / 255, -40 / 255, 80 / 255), 1, 8),
        (by_matrix((200, 40, 40), 0.299, 0.114), 1, 3),
    ],
)
def test_wide_gamuts_and_rare_matrices_are_converted(tmp_path, yuv, primaries, matrix):
    tags = {"color_primaries": primaries, "colorspace": matrix, "color_trc": 1, "color_range": 1}
    still = still_of(flat_video(tmp_path / "v.mp4", yuv, (64, 64), tags))
    assert still.getpixel((20, 20)) == pytest.approx((200, 40, 40), abs=5)


@pytest.mark.parametrize("shots", [False, True])
@pytest.mark.parametrize(("matrix", "name"), [(11, "2085"), (14, "ICtCp")])
def test_other_matrices_are_refused_by_name(tmp_path, matrix, name, shots):
    video = flat_video(tmp_path / "v.mp4", np.full(3, 128), (64, 64), {"colorspace": matrix})
    with pytest.raises(filmstrip.InputError, match=name):
        filmstrip.summarize(video, shots=shots)


def with_box(video, box):
    """Add a box to the description of an MP4's video, whose header comes last."""
    data = bytearray(video.read_bytes())
    place = data.rindex(b"moov")
    for parent in (b"moov", b"trak", b"mdia", b"minf", b"stbl", b"stsd", b"avc1"):
        place = data.index(parent, place)
        size = int.from_bytes(data[place - 4 : place])
        data[place - 4 : place] = (size + 4 + len(box)).to_bytes(4)
    data[place - 4 + size : place - 4 + size] = (4 + len(box)).to_bytes(4) + box
    video.write_bytes(data)
    return video


@pytest.mark.parametrize("extension", ["mp4", "mov", "mkv"])
def test_what_the_container_crops_is_not_shown(tmp_path, extension):
    padded = Image.new("RGB", (360, 200), "magenta")
    padded.paste(media.scene(), (30, 4))
    aperture = b"clap" + struct.pack(">8i", 320, 1, 180, 1, 10, 1, -6, 1)
    video = with_box(media.write_video(tmp_path / "v.mp4", [padded] * 9), aperture)
    still = still_of(media.with_sound(video, tmp_path / f"copy.{extension}"))
    assert still.size == media.SIZE
    assert media.difference_levels(still, media.scene()) < 6


def test_dolby_vision_is_refused_only_without_a_base_layer(tmp_path):
    def dolby(profile, compatibility):
        record = struct.pack(">BBHB19x", 1, 0, profile << 9 | 0b1101, compatibility << 4)
        video = media.write_video(tmp_path / "v.mp4", [media.scene()] * 2)
        return with_box(video, b"dvcC" + record)

    assert still_of(dolby(9, 2)).size == media.SIZE
    with pytest.raises(filmstrip.InputError, match="Dolby Vision profile 5"):
        still_of(dolby(5, 0))


@pytest.mark.parametrize(
    ("name", "codec", "pixel_format"),
    [
        ("v.mov", "prores_ks", "yuva444p10le"),
        ("v.mov", "qtrle", "argb"),
        ("v.webm", "libvpx-vp9", "yuva420p"),
        ("v.webm", "libvpx", "yuva420p"),
    ],
)
def test_transparency_is_laid_over_black(tmp_path, name, codec, pixel_format):
    pixels = np.full((64, 96, 4), 200, np.uint8)
    pixels[..., 3] = np.repeat([0, 128, 255], 32)
    frames = [av.VideoFrame.from_ndarray(pixels, "rgba") for _ in range(6)]
    options = {"g": "2", "auto-alt-ref": "0"} if "vpx" in codec else {}
    video = media.write_video(
        tmp_path / name, frames, codec=codec, pixel_format=pixel_format, options=options
    )
    summary = filmstrip.summarize(video, 6, frames_dir=tmp_path, frame_format="png")
    for pick in summary.frames:
        assert np.asarray(Image.open(pick.path), int)[32, 16::32, 1] == pytest.approx(
            [0, 100, 200], abs=4
        )
    assert len(summary.frames) == 6


@pytest.mark.parametrize("name", ["v.mp4", "v.mkv"])
def test_a_larger_track_of_stills_is_not_the_footage(tmp_path, name):
    with av.open(tmp_path / name, "w") as container:
        tracks = [(1, 2, (640, 360)), (30, 45, media.SIZE)]
        streams = [
            container.add_stream("libx264", rate, {"preset": "ultrafast"}, width=w, height=h)
            for rate, _, (w, h) in tracks
        ]
        for stream, (_, count, size) in zip(streams, tracks, strict=True):
            for picture in media.numbered_frames(count, size):
                container.mux(stream.encode(av.VideoFrame.from_image(picture)))
            container.mux(stream.encode())
    assert still_of(tmp_path / name).size == media.SIZE


@pytest.mark.parametrize("name", ["camera.mjpeg", "capture"])
def test_bare_motion_jpeg_is_video(tmp_path, name):
    with (tmp_path / name).open("wb") as file:
        for picture in media.numbered_frames(50):
            picture.save(file, "JPEG")
    summary = filmstrip.summarize(tmp_path / name, 4, frames_dir=tmp_path)
    numbers = [media.read_number(Image.open(pick.path)) for pick in summary.frames]
    assert numbers == [round(25 * pick.time_s) for pick in summary.frames]
    assert (len(numbers), summary.frames[-1].window_end_s) == (4, 2)


@pytest.mark.parametrize("kind", ["HEIF", "AVIF", "JPEG", "MPO"])
def test_a_photo_is_named_as_one(tmp_path, kind):
    pillow_heif.register_heif_opener()
    second_view = {"save_all": True, "append_images": [media.scene(1)]} if kind == "MPO" else {}
    media.scene().save(tmp_path / "picture", kind, **second_view)
    with pytest.raises(filmstrip.InputError, match="is a photo"):
        filmstrip.summarize(tmp_path / "picture")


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
