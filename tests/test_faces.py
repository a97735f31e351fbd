import json

import av
import numpy as np
import pytest
from PIL import Image

import filmstrip
from tests import media
from triage_model.measure.faces.compare import examine_faces, judge_faces, standings
from triage_model.measure.faces.detect import FaceBox
from triage_model.measure.faces.measure import Face


def face(eye_opening=0.33, sharpness=0.33, x=100):
    return Face(FaceBox((x, 100), 80, 0), eye_opening, sharpness, 0.5)


def faults(*series):
    return [verdict.faults for verdict in judge_faces(series)]


def test_one_blink_in_a_group_is_a_fault():
    assert faults([face(), face(x=300)], [face(), face(0.17, x=300)]) == [(), ("eyes closed",)]


def test_eyes_closed_throughout_are_no_fault():
    assert [v.penalty for v in judge_faces([[face(0.13)], [face(0.19)], []])] == [0, 0, 0]


def test_narrow_eyes_are_compared_with_their_own_and_not_a_neighbours():
    assert faults([face(0.24), face(0.4, x=300)], [face(0.25), face(0.4, x=300)]) == [(), ()]


def test_a_blink_loses_to_a_near_equal_but_not_to_a_ruined_picture():
    verdicts = judge_faces([[face(0.15)], [face()], []])
    blink, near_equal, ruined = standings(np.array([2, 1.2, -1]), verdicts)
    assert near_equal > blink > ruined


def test_a_picture_without_faces_has_none():
    assert examine_faces(media.scene(0, (1280, 720))) == []


@pytest.fixture(scope="module")
def portraits(shared_data):
    """The same face, with eyes open and closed. It is about 310 px tall."""
    with av.open(shared_data / "footage" / "face_talking_expressions.mp4") as video:
        frames = {
            round(f.time, 1): f.to_image() for f in video.decode(video=0) if 10.85 < f.time < 11.14
        }
    return frames[10.9], frames[11.1]


def group_photo(portrait, face_px):
    photo = media.blurred(media.scene(0, (1920, 1080)), 1)
    photo.paste(portrait.resize((512 * face_px // 310,) * 2, Image.Resampling.LANCZOS), (1150, 420))
    return photo


@pytest.mark.parametrize("face_px", [48, 120, 380])
def test_open_eyes_beat_closed_ones(portraits, tmp_path, face_px):
    for name, portrait in zip(("open.png", "closed.png"), portraits, strict=True):
        group_photo(portrait, face_px).save(tmp_path / name, compress_level=1)
    winner, loser = filmstrip.rank_series(tmp_path.iterdir()).photos
    assert (winner.path.name, "eyes open" in winner.reasons, "eyes closed" in loser.reasons) == (
        "open.png",
        True,
        True,
    )


def test_a_sharp_face_beats_a_soft_one(portraits, tmp_path):
    group_photo(portraits[0], 150).save(tmp_path / "sharp.jpg", quality=95)
    group_photo(media.blurred(portraits[0], 4), 150).save(tmp_path / "soft.jpg", quality=95)
    _, loser = filmstrip.rank_series(tmp_path.iterdir()).photos
    assert (loser.path.name, loser.reasons[-1]) == ("soft.jpg", "soft face")


def test_no_pick_falls_in_a_blink(shared_data):
    for name, blinks in json.loads(
        (shared_data / "footage" / "closed_eyes.json").read_text()
    ).items():
        for start_s, end_s in blinks:
            [pick] = filmstrip.summarize(
                shared_data / "footage" / name, 1, start_s=start_s - 0.2, end_s=end_s + 0.2
            ).frames
            assert not start_s <= pick.time_s <= end_s
