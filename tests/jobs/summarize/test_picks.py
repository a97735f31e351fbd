"""The right frames win."""

import os

import pytest
from PIL import Image, ImageDraw, ImageFont

import filmstrip
from filmstrip.jobs.summarize import scout, search
from filmstrip.video import planner
from tests import media


def spoiled_video(path, fault, clean_frames, count, **options):
    sharp = media.scene(1)
    spoiled = media.FAULTS[fault](sharp)
    return media.write_video(
        path, (sharp if n in clean_frames else spoiled for n in range(count)), options=options
    )


def frame_numbers(summary):
    return [round(pick.time_s * 30) for pick in summary.frames]


@pytest.mark.parametrize("fault", media.FAULTS)
def test_the_clean_moment_wins(tmp_path, fault):
    clean = {*range(5, 11), *range(108, 114)}
    summary = filmstrip.summarize(spoiled_video(tmp_path / "v.mp4", fault, clean, 120), 2)
    assert set(frame_numbers(summary)) <= clean


@pytest.mark.parametrize(
    ("fault", "reason"),
    [("defocus", "sharper"), ("dark", "better exposed"), ("black", "not blank")],
)
def test_a_pick_says_why(tmp_path, fault, reason):
    [pick] = filmstrip.summarize(spoiled_video(tmp_path / "v.mp4", fault, range(9), 60), 1).frames
    assert reason in pick.reasons


@pytest.fixture
def dear_decoding(monkeypatch):
    """Make small videos as dear, against the budget, as 1080p is."""
    monkeypatch.setitem(planner._BUDGETS, "balanced", planner._Budget(0, 1, 0, 8000))


def test_a_poor_window_gets_a_harder_look_and_a_good_one_does_not(tmp_path, dear_decoding):
    clean = {*range(300), *range(470, 520)}
    summary = filmstrip.summarize(
        spoiled_video(tmp_path / "v.mp4", "defocus", clean, 600, g="300"), 2
    )
    assert set(frame_numbers(summary)) <= clean
    assert summary.frames[0].candidate_count == 1
    assert summary.frames[1].candidate_count > 5


@pytest.mark.parametrize("effort", ["thorough", "balanced"])
def test_thirty_candidates_a_window_where_that_is_cheap(clip, effort):
    assert [p.candidate_count for p in filmstrip.summarize(clip, 2, effort=effort).frames] == [
        30,
        30,
    ]


def test_blank_footage_fills_every_window_from_its_middle(tmp_path):
    video = media.write_video(tmp_path / "v.mp4", [Image.new("RGB", media.SIZE)] * 90)
    summary = filmstrip.summarize(video, 3)
    assert frame_numbers(summary) == [15, 45, 75]
    assert {pick.reasons for pick in summary.frames} == {("blank",)}


def test_a_fade_in_is_picked_at_its_bright_end(tmp_path):
    fade = (media.scene(2).point(lambda level, n=n: level * n // 59) for n in range(60))
    assert (
        frame_numbers(filmstrip.summarize(media.write_video(tmp_path / "v.mp4", fade), 1))[0] > 42
    )


def test_neighbours_avoid_a_repeat_when_an_equal_frame_exists(tmp_path):
    still = media.scene(4)
    mirrored = still.transpose(Image.Transpose.FLIP_LEFT_RIGHT)
    for first, second in ((still, mirrored), (mirrored, still)):
        video = media.write_video(
            tmp_path / "v.mp4", [first] * 45 + [second] * 15, options={"qp": "0"}
        )
        assert frame_numbers(filmstrip.summarize(video, 2))[1] >= 45


@pytest.mark.skipif(not hasattr(os, "sched_setaffinity"), reason="needs control of CPU affinity")
def test_picks_do_not_depend_on_the_number_of_cores(run, tmp_path):
    pictures = (media.blurred(media.scene(n // 7), 0.3 + n * 37 % 11 / 4) for n in range(200))
    video = media.write_video(tmp_path / "v.mp4", pictures, options={"g": "45"})
    one_core = run(video, "--json", under=("taskset", "-c", str(min(os.sched_getaffinity(0)))))
    assert one_core.returncode == 0
    assert one_core.stdout == run(video, "--json").stdout


def test_a_banner_on_every_frame_is_no_reason_to_look_harder(tmp_path, monkeypatch, dear_decoding):
    picture = media.scene(1, (640, 360))
    font = ImageFont.load_default(30)
    ImageDraw.Draw(picture).text((60, 300), "Storms reach the northern coast", "white", font)
    video = media.write_video(tmp_path / "v.mp4", [picture] * 360, options={"g": "5"})

    def candidate_count():
        return sum(pick.candidate_count for pick in filmstrip.summarize(video, 6).frames)

    assert candidate_count() == 18
    monkeypatch.setattr(search, "_BANNER_SHARE", 2)
    assert candidate_count() > 40


def test_large_keyframes_are_let_go_and_the_winner_is_decoded_again(tmp_path, monkeypatch):
    """As if the frames were 4K, whose size the small copy for faces does not have."""
    sharp = media.scene(1, (1600, 900))
    frames = (media.numbered(sharp if n == 5 else media.blurred(sharp), n) for n in range(8))
    video = media.write_video(tmp_path / "v.mp4", frames, options={"g": "1"})
    monkeypatch.setattr(scout, "_LARGE_AREA", 0)
    [pick] = filmstrip.summarize(video, 1, frames_dir=tmp_path).frames
    with Image.open(pick.path) as still:
        assert (still.size, media.read_number(still)) == (sharp.size, 5)


def test_a_sharp_frame_with_a_corner_logo_beats_a_softer_one_without(tmp_path):
    marked, soft = media.scene(1, (640, 360)), media.blurred(media.scene(1, (640, 360)), 0.9)
    style = {"font": ImageFont.load_default(18), "stroke_width": 1, "stroke_fill": "black"}
    ImageDraw.Draw(marked).multiline_text((6, 310), "NEWS 24\n12:05 LIVE", "white", **style)
    video = media.write_video(tmp_path / "v.mp4", [marked] * 12 + [soft] * 48)
    assert frame_numbers(filmstrip.summarize(video, 1))[0] < 12
