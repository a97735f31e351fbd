"""Other projects' awkward files, checked against the `ffmpeg` program."""

import io
import shutil
import subprocess

import pytest
from PIL import Image

import filmstrip
from tests import media

pytestmark = pytest.mark.skipif(not shutil.which("ffmpeg"), reason="needs the ffmpeg program")

TONE_MAP = (
    "zscale=t=linear:npl=100,format=gbrpf32le,zscale=p=bt709,tonemap=hable:desat=0,"
    "zscale=t=bt709:m=bt709:r=tv,format=yuv444p"
)


def ffmpeg_frame(video, time_s):
    filters = ["-vf", TONE_MAP] if video.name.startswith("hdr") else []
    # As an output option -ss decodes from the start, so it cannot be misled by a seek.
    command = [
        "ffmpeg",
        "-v",
        "quiet",
        "-i",
        video,
        "-ss",
        f"{max(time_s - 1e-4, 0):.6f}",
        "-map",
        "0:v:0",
        *filters,
    ]
    return Image.open(
        io.BytesIO(
            subprocess.check_output(
                [*command, "-frames:v", "1", "-c:v", "bmp", "-f", "image2pipe", "-"]
            )
        )
    )


def test_each_gives_a_right_strip_or_the_right_refusal(shared_data, tmp_path, subtests):
    for video in sorted((shared_data / "video-formats").iterdir()):
        if video.suffix == ".tsv":
            continue
        with subtests.test(video.name):
            if "audio_only" in video.name:
                with pytest.raises(filmstrip.InputError, match="no video stream"):
                    filmstrip.summarize(video)
                continue
            end_s = 2 if "4k" in video.name else None
            summary = filmstrip.summarize(video, 3, effort="fast", end_s=end_s, frames_dir=tmp_path)
            assert len({pick.time_s for pick in summary.frames}) == 3
            for pick in summary.frames[::2]:
                still, shown = (
                    Image.open(pick.path),
                    ffmpeg_frame(video, pick.time_s).convert("RGB"),
                )
                tolerance = 12 if video.name.startswith(("hdr", "interlaced")) else 4
                assert (
                    media.difference_levels(still.resize((96, 96)), shown.resize((96, 96)))
                    < tolerance
                )


def test_old_x264_footage_decodes_whole_from_any_keyframe(shared_data, tmp_path):
    video = shared_data / "footage" / "handheld_cockatoo.mp4"
    summary = filmstrip.summarize(video, 1, start_s=4, end_s=4.2, frames_dir=tmp_path)
    [pick] = summary.frames
    shown = ffmpeg_frame(video, pick.time_s).convert("RGB")
    assert (media.difference_levels(Image.open(pick.path), shown) < 6, summary.warnings) == (
        True,
        (),
    )
