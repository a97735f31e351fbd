"""A strip, the best moments and a poster each tell the whole video."""

import bisect

import pytest
from PIL import Image, ImageDraw, ImageFont

import filmstrip
from tests import media
from triage_model.measure.faces.measure import locate_faces


def view(number):
    """Scenes that differ in colour as well as in their shapes."""
    tint = Image.new("RGB", media.SIZE, [(230, 40, 20), (20, 200, 60), (30, 60, 240)][number])
    return Image.blend(media.scene(number), tint, 0.35)


def write(folder, *stretches):
    """Each stretch is a picture and its count of frames."""
    frames = [picture for picture, count in stretches for _ in range(count)]
    return media.write_video(folder / "v.mp4", frames)


def frame_numbers(video, *arguments, **options):
    return [round(p.time_s * 30) for p in filmstrip.summarize(video, *arguments, **options).frames]


@pytest.mark.parametrize("order", [(0, 1, 2), (2, 0, 1), (1, 2, 0)])
def test_a_scene_that_leads_no_window_is_still_shown(tmp_path, order):
    video = write(tmp_path, *zip(map(view, order), (68, 12, 40), strict=True))
    first, second, third = frame_numbers(video, 3)
    assert first < 68 <= second < 80 <= third


@pytest.mark.parametrize("order", [(0, 1), (1, 0)])
def test_a_windows_main_scene_is_not_lost_to_a_sliver_of_the_next(tmp_path, order):
    first, second = map(view, order)
    assert frame_numbers(write(tmp_path, (media.blurred(first, 0.3), 50), (second, 70)), 2)[0] < 50


def test_slides_are_told_apart_by_what_they_say(tmp_path):
    def slide(letter):
        picture, font = Image.new("RGB", media.SIZE, "white"), ImageFont.load_default(110)
        ImageDraw.Draw(picture).text((160, 90), letter, "black", font, anchor="mm")
        return picture

    for letters in ("ACW", "CWA", "WAC"):
        video = write(tmp_path, *zip(map(slide, letters), (68, 12, 40), strict=True))
        first, second, third = frame_numbers(video, 3)
        assert first < 68 <= second < 80 <= third


def test_a_repeat_beats_a_blank_scene(tmp_path):
    video = write(tmp_path, (view(0), 70), (Image.new("RGB", media.SIZE), 50))
    assert frame_numbers(video, 2)[1] < 70


def test_a_repeat_beats_a_scene_that_is_lost_in_the_dark(tmp_path):
    dark = view(1).point(lambda level: max(level - 135, 0))
    video = write(tmp_path, (media.blurred(view(0), 0.6), 80), (dark, 40))
    assert frame_numbers(video, 2)[1] < 80


def test_the_best_moments_are_distinct_wherever_they_lie(tmp_path):
    video = write(tmp_path, (view(0), 200), (view(1), 20), (view(2), 20))
    picks = filmstrip.summarize(video, best=3).frames
    first, second, third = (round(pick.time_s * 30) for pick in picks)
    assert first < 200 <= second < 220 <= third
    assert sorted(pick.rank for pick in picks) == [1, 2, 3]
    assert [pick.window_end_s for pick in picks[:2]] == [pick.window_start_s for pick in picks[1:]]


def test_a_take_whose_picture_keeps_changing_is_one_scene(tmp_path):
    wide = Image.new("RGB", (2 * media.SIZE[0], media.SIZE[1]))
    for number in range(2):
        wide.paste(view(number), (number * media.SIZE[0], 0))
    lefts = (media.SIZE[0] * step // 119 for step in range(120))
    pan = [(wide.crop((left, 0, left + media.SIZE[0], media.SIZE[1])), 1) for left in lefts]
    first, second = frame_numbers(write(tmp_path, *pan, (view(2), 15)), best=2)
    assert first < 120 <= second


def test_steady_scenes_that_resemble_each_other_are_told_apart(shared_data):
    numbers = frame_numbers(shared_data / "footage" / "slides_white_sparse.mp4", best=5)
    assert [bisect.bisect((149, 299, 1049, 1199), n) for n in numbers] == [0, 1, 2, 3, 4]


def test_a_poster_prefers_a_face_to_a_turned_back(shared_data):
    film = shared_data / "footage" / "edited_tears_of_steel.webm"
    [pick] = filmstrip.summarize(film, poster=True, end_s=20).frames
    assert pick.time_s > 5
    assert locate_faces(pick.thumbnail)


@pytest.mark.parametrize("order", [(0, 1), (1, 0)])
def test_a_poster_shows_what_the_video_is_mostly_about(tmp_path, order):
    main, stray = map(view, order)
    assert frame_numbers(write(tmp_path, (main, 225), (stray, 15)), poster=True)[0] < 225


def test_a_poster_of_a_black_video_comes_with_a_warning(tmp_path):
    video = write(tmp_path, (Image.new("RGB", media.SIZE), 30))
    assert "blank" in filmstrip.summarize(video, poster=True).warnings[0]


def test_a_subtitle_loses_to_a_clean_frame(tmp_path):
    clean, lettered = view(0), view(0)
    style = {"font": ImageFont.load_default(clean.height // 14), "stroke_width": 1}
    place = (clean.width / 2, 0.9 * clean.height)
    ImageDraw.Draw(lettered).text(place, "Nobody saw it", anchor="ms", stroke_fill=0, **style)
    video = write(tmp_path, (clean, 12), (lettered, 48))
    [pick] = filmstrip.summarize(video, 1).frames
    assert (pick.time_s < 0.4, pick.reasons[0]) == (True, "no text over it")


def test_no_pick_falls_in_a_dissolve_though_its_frames_are_the_sharpest(tmp_path):
    first, second = view(0), view(1)
    mixes = [(Image.blend(first, second, step / 31), 1) for step in range(1, 31)]
    soft = [(media.blurred(picture, 0.6), 45) for picture in (first, second)]
    video = write(tmp_path, soft[0], *mixes, soft[1])
    assert not any(45 <= number < 75 for number in frame_numbers(video, 2))


def test_the_knockout_decides_and_not_the_frames_that_stay_decoded(tmp_path, monkeypatch):
    from filmstrip.jobs.summarize.contest import Candidate

    monkeypatch.setattr(Candidate, "promise", property(lambda one: -one.score))
    sharp, soft = view(0), media.blurred(view(0), 2)
    video = write(tmp_path, (soft, 4), (sharp, 6), (soft, 50))
    assert 4 <= frame_numbers(video, 1)[0] < 10
