"""Windows by length and by shot, the poster, and colour tables."""

import itertools
import json
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import numpy as np
import pytest
from PIL import Image, ImageChops, ImageDraw

import filmstrip
from filmstrip.video import shortlist, skim
from filmstrip.video.cuts import find_cuts
from filmstrip.video.footage import Footage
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


@pytest.mark.parametrize("trusts_sizes", [True, False])
def test_a_cut_among_skipped_frames_is_placed_exactly(tmp_path, monkeypatch, trusts_sizes):
    if not trusts_sizes:
        monkeypatch.setattr(skim, "_JUMP_RATIO", 10**6)
    frames = [*panning(1, 42), *panning(2, 45), *panning(3, 33)]
    frames[65] = frames[65].point(lambda level: level + 120)
    video = media.write_video(tmp_path / "v.mp4", frames, options={"x264-params": "b-adapt=0"})
    with (
        closing(Footage(video, "v", lambda: None, exact=True)) as footage,
        ThreadPoolExecutor() as pool,
    ):
        assert skim.Skim(footage, range(120), pool).is_seen.mean() < 0.85
        shots = find_cuts(footage, range(120), pool, lambda _: None)
    assert [shot.first for shot in shots] == [0, 42, 87]


def test_a_keyframe_that_ends_the_drift_of_rough_decoding_is_no_cut(tmp_path, monkeypatch):
    decode = skim.Skim._decode

    def drifting(self, rows, thread_count, *, rough=True):
        for row, tiny in decode(self, rows, thread_count, rough=rough):
            yield row, tuple((one * (1 - rough * (row % 20) / 60)).astype(np.uint8) for one in tiny)

    monkeypatch.setattr(skim.Skim, "_decode", drifting)
    video = media.write_video(tmp_path / "v.mp4", [media.scene(1)] * 40, options={"g": "20"})
    assert len(filmstrip.summarize(video, shots=True, effort="fast").frames) == 1


def test_a_shot_that_is_sharp_only_late_is_picked_there(tmp_path, monkeypatch):
    monkeypatch.setattr(shortlist, "_SPARE_WORK", 0)  # As in a long video.
    sharp = media.scene(1)
    soft = media.blurred(sharp, 3)
    frames = [soft] * 30 + dissolve([soft] * 20, [sharp] * 20) + [sharp] * 10
    [pick] = filmstrip.summarize(media.write_video(tmp_path / "v.mp4", frames), shots=True).frames
    assert round(30 * pick.time_s) >= 47


def test_black_is_no_shot_of_its_own(tmp_path):
    black = [Image.new("RGB", media.SIZE)] * 15
    frames = [*black, *panning(1, 15), *black, *panning(2, 15), *black]
    summary = filmstrip.summarize(media.write_video(tmp_path / "v.mp4", frames), shots=True)
    assert edges_s(summary) == [(0, 1.5), (1.5, 2.5)]


def dissolve(old, new):
    return [Image.blend(a, b, (n + 1) / 21) for n, (a, b) in enumerate(zip(old, new, strict=True))]


def dip(colour):
    def through(old, new):
        blank = Image.new("RGB", media.SIZE, colour)
        return [
            Image.blend(blank, p, abs(n - 9.5) / 10.5) for n, p in enumerate(old[:10] + new[10:])
        ]

    return through


@pytest.mark.parametrize("join", [dissolve, dip("black"), dip("white")])
def test_a_gradual_transition_ends_a_shot_and_is_never_picked(tmp_path, join):
    old, new = (
        [ImageChops.offset(media.scene(seed), n // 2, 0) for n in range(50)] for seed in (1, 2)
    )
    video = media.write_video(tmp_path / "v.mp4", [*old[:30], *join(old[30:], new[:20]), *new[20:]])
    with (
        closing(Footage(video, "v", lambda: None, exact=True)) as footage,
        ThreadPoolExecutor() as pool,
    ):
        first, second = find_cuts(footage, range(80), pool, lambda _: None)
    assert 20 <= first.clear.stop <= 30 <= second.first <= 50 <= second.clear.start <= 60
    picks = filmstrip.summarize(video, shots=True, effort="fast").frames
    assert round(30 * picks[0].time_s) in first.clear
    assert round(30 * picks[1].time_s) in second.clear
    assert picks[0].window_end_s == picks[1].window_start_s == second.first / 30


def test_a_change_of_focus_or_exposure_is_no_new_shot(tmp_path):
    sharp = media.scene(1)
    soft, dim = media.blurred(sharp, 6), sharp.point(lambda level: level // 2)
    frames = [sharp] * 15
    for goal in (soft, sharp, dim):
        frames += [*dissolve([frames[-1]] * 20, [goal] * 20), *[goal] * 15]
    video = media.write_video(tmp_path / "v.mp4", frames)
    assert edges_s(filmstrip.summarize(video, shots=True, effort="fast")) == [(0, 4)]


def test_each_slide_is_a_shot_and_a_line_added_to_one_is_not(tmp_path):
    frames = []
    for lines in (["Plan"], ["Costs"], ["Costs", "rent"], ["Risks"]):
        slide = Image.new("RGB", media.SIZE, "white")
        ImageDraw.Draw(slide).text((40, 30), "\n".join(lines), "black", font_size=30)
        frames += [slide] * 150
    video = media.write_video(tmp_path / "v.mp4", frames, rate=15, options={"preset": "ultrafast"})
    summary = filmstrip.summarize(video, shots=True, effort="fast")
    assert edges_s(summary) == [(0, 10), (10, 30), (30, 40)]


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
