import av
import pytest
from PIL import Image, ImageOps

import filmstrip
from benchmarks.ablation import FACE_TERMS, without
from scripts.judge.data import closed_eyed_faces, read_picture, read_rows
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


def test_a_face_with_no_rival_in_its_scene_is_explained_against_the_rest(portraits, tmp_path):
    black = Image.new("RGB", portraits[0].size)
    video = media.write_video(tmp_path / "v.mp4", [portraits[0], *[black] * 3])
    [pick] = filmstrip.summarize(video, 1).frames
    assert (pick.time_s, pick.reasons[0]) == (0, "not blank")


@pytest.mark.parametrize("options", [{"n": 1}, {"poster": True}])
def test_a_sharp_blink_loses_to_softer_open_eyes(portraits, tmp_path, options):
    """Sharpness and the window's middle both favour the blink, so only the faces can refuse it."""
    opened, closed = media.blurred(portraits[0], 1.6), portraits[1]
    video = media.write_video(tmp_path / "v.mp4", [opened] * 6 + [closed] * 24)
    [pick] = filmstrip.summarize(video, **options).frames
    with without(*FACE_TERMS):
        [blind_pick] = filmstrip.summarize(video, **options).frames
    assert pick.time_s < 0.2 <= blind_pick.time_s


def test_faces_that_were_not_trained_on_are_read_right(shared_data):
    def main_faces(paths):
        shots = (ImageOps.contain(read_picture(path), (200, 200)) for path in paths)
        return [examine_faces(ImageOps.expand(shot, 80, "grey"))[:1] for shot in shots]

    rows = read_rows(shared_data / "faces/smiles.csv", "val")[::10]
    shots = main_faces(shared_data / "faces" / row["file"] for row in rows)
    smiles = [any(face.smiling > 0.5 for face in faces) for faces in shots]
    assert sum(smile != int(row["smile"]) for smile, row in zip(smiles, rows, strict=True)) <= 6
    assert sum(face.eyes_closed > 0.5 for faces in shots for face in faces) <= 2
    closed = main_faces(closed_eyed_faces(shared_data, "val")[::6])
    assert sum(face.eyes_closed > 0.5 for faces in closed for face in faces) >= 26


def test_a_look_at_the_camera_beats_a_sideways_one(shared_data, tmp_path):
    with av.open(shared_data / "footage" / "face_talking_expressions.mp4") as video:
        frames = {n: f.to_image() for n, f in enumerate(video.decode(video=0)) if n in (203, 284)}
    frames[203].save(tmp_path / "ahead.png")
    frames[284].save(tmp_path / "sideways.png")
    _, loser = filmstrip.rank_series(tmp_path.iterdir()).photos
    assert (loser.path.name, "looking away" in loser.reasons) == ("sideways.png", True)
