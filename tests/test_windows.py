"""Windows by length and by shot, the poster, and colour tables."""

import itertools
import json

import numpy as np
import pytest
from PIL import Image, ImageChops

import filmstrip
from tests import media
from tests.albums import landscape


def edges_s(summary):
    return [(pick.window_start_s, pick.window_end_s) for pick in summary.frames]


def panning(seed, count):
    return [ImageChops.offset(landscape(seed, media.SIZE), 3 * n, 0) for n in range(count)]


def test_every_makes_windows_of_one_length_and_a_short_last_one(run, clip):
    frames = json.loads(run(clip, "--every", "2s", "--effort", "fast", "--json").stdout)["frames"]
    assert [(f["window_start_s"], f["window_end_s"]) for f in frames] == [(0, 2), (2, 4), (4, 5)]


def test_shots_end_at_cuts_and_not_at_motion_or_a_flash(tmp_path):
    frames = [*panning(1, 30), *panning(2, 45), *panning(3, 15)]
    frames[50] = frames[50].point(lambda level: level + 120)
    video = media.write_video(tmp_path / "v.mp4", frames, options={"g": "20"})
    summary = filmstrip.summarize(video, shots=True, effort="fast")
    assert edges_s(summary) == [(0, 1), (1, 2.5), (2.5, 3)]


def test_black_is_no_shot_of_its_own(tmp_path):
    black = [Image.new("RGB", media.SIZE)] * 15
    frames = [*black, *panning(1, 15), *black, *panning(2, 15), *black]
    summary = filmstrip.summarize(media.write_video(tmp_path / "v.mp4", frames), shots=True)
    assert edges_s(summary) == [(0, 1.5), (1.5, 2.5)]


def test_the_poster_is_the_best_frame_alone_at_full_size(tmp_path):
    sharp = media.scene(1)
    frames = [sharp if 40 <= n < 44 else media.blurred(sharp) for n in range(64)]
    video = media.write_video(tmp_path / "v.mp4", frames)
    summary = filmstrip.summarize(video, poster=True, output=tmp_path / "poster.png")
    assert 40 <= round(30 * summary.frames[0].time_s) < 44
    assert edges_s(summary) == [(0, pytest.approx(64 / 30))]
    poster = Image.open(tmp_path / "poster.png")
    assert media.difference_levels(poster, sharp) < media.difference_levels(poster, frames[0])


def test_only_one_way_to_choose_windows_is_taken(clip):
    with pytest.raises(filmstrip.OptionError, match="only one"):
        filmstrip.summarize(clip, 3, shots=True)


SWAP_RED_AND_BLUE = "LUT_3D_SIZE 2\n" + "".join(
    f"{blue} {green} {red}\n" for blue, green, red in itertools.product((0, 1), repeat=3)
)


@pytest.mark.parametrize(
    ("table", "colour"),
    [
        (SWAP_RED_AND_BLUE, (40, 100, 200)),
        ('\ufeffTITLE "é"\r\n# note\r\n' + SWAP_RED_AND_BLUE.replace("\n", "\r\n"), (40, 100, 200)),
        ("LUT_1D_SIZE 2\n0 0 0\n0.5 1 1\n", (100, 100, 40)),
        ("DOMAIN_MAX 2 2 2\n" + SWAP_RED_AND_BLUE, (20, 50, 100)),
    ],
)
def test_a_colour_table_is_applied(tmp_path, table, colour):
    (tmp_path / "look.cube").write_bytes(table.encode())
    video = media.write_video(tmp_path / "v.mp4", [Image.new("RGB", media.SIZE, (200, 100, 40))])
    [pick] = filmstrip.summarize(video, 1, lut=tmp_path / "look.cube", frames_dir=tmp_path).frames
    assert np.mean(Image.open(pick.path), (0, 1)) == pytest.approx(colour, abs=3)


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        ("hello", "no LUT_3D_SIZE"),
        ("LUT_3D_SIZE 2\n0 0 0\n", "has 1 rows"),
        ("LUT_3D_SIZE 2\n0 0\n", "line 2"),
        ("LUT_3D_SIZE 999\n", "the limit is 65"),
    ],
)
def test_a_bad_table_is_refused(clip, tmp_path, table, cause):
    (tmp_path / "look.cube").write_text(table)
    with pytest.raises(filmstrip.FilmstripError, match=cause):
        filmstrip.summarize(clip, lut=tmp_path / "look.cube")
