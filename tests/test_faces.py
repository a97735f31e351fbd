import json

import av
import pytest
from PIL import Image

import filmstrip
from tests import media
from triage_model.measure.faces.measure import examine_faces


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
    assert (loser.path.name, "soft face" in loser.reasons) == ("soft.jpg", True)


def test_no_pick_falls_in_a_blink(shared_data):
    for name, blinks in json.loads(
        (shared_data / "footage" / "closed_eyes.json").read_text()
    ).items():
        for start_s, end_s in blinks:
            [pick] = filmstrip.summarize(
                shared_data / "footage" / name, 1, start_s=start_s - 0.2, end_s=end_s + 0.2
            ).frames
            assert not start_s <= pick.time_s <= end_s
