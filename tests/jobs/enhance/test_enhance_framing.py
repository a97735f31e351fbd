"""Levelling, and crops that spare the subject."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageDraw

import filmstrip
from filmstrip.jobs.model.rated_crops import read_rated_crops
from filmstrip.photos.load import load_photo
from tests import media
from triage_model.enhance.crop import Crop
from triage_model.enhance.crop_search import choose_crop
from triage_model.enhance.jury import CropJury
from triage_model.enhance.tilt import tilt_degrees
from triage_model.measure.faces.detect import FaceBox
from triage_model.runtime.judge import load_judge

SCENE = media.scene(3, (600, 400))


def waterfront(lean_degrees):
    """Towers on a horizon, leaning clockwise."""
    picture = Image.linear_gradient("L").resize((900, 700)).point(lambda v: 150 + v // 3)
    draw = ImageDraw.Draw(picture)
    draw.rectangle((0, 380, 900, 700), 70)
    for left, top in ((170, 200), (280, 260), (420, 230), (560, 280), (660, 190)):
        draw.rectangle((left, top, left + 60, 380), 110)
    turned = picture.rotate(-lean_degrees, Image.Resampling.BICUBIC)
    return turned.crop((150, 150, 750, 550)).convert("RGB")


@pytest.mark.parametrize("lean_degrees", [-7, 3])
def test_a_tilted_photo_is_levelled(tmp_path, lean_degrees):
    result = filmstrip.enhance(waterfront(lean_degrees), tmp_path / "out.png", color=False)
    assert result.crop.rotation_degrees == pytest.approx(lean_degrees, abs=0.5)
    output = Image.open(tmp_path / "out.png")
    sea_rows = (np.asarray(output.convert("L")) < 90).sum(axis=0)
    assert np.ptp(sea_rows) <= 6


@pytest.mark.parametrize("lean_degrees", [0, 0.5, 15])
def test_a_level_photo_and_a_plain_slant_are_left_alone(lean_degrees):
    assert tilt_degrees(waterfront(lean_degrees)) == 0


def test_most_real_photos_are_levelled_and_none_the_wrong_way(shared_data):
    paths = sorted((shared_data / "scored-crops" / "images").iterdir())[::50]
    views = (Crop(rotation_degrees=-5).inside(p.size).apply(p) for p in map(load_photo, paths))
    turns = np.array([tilt_degrees(view) for view in views])
    assert ((abs(turns - 5) <= 1.5).sum() >= len(paths) / 2, turns.min() >= 0) == (True, True)


def row_of_faces(aspect, **options):
    faces = [FaceBox((x, 150), 50, 0) for x in range(50, 600, 100)]
    return choose_crop(SCENE, faces, load_judge(), None, aspect=aspect, **options)


def test_a_shape_that_cannot_hold_everyone_says_who_is_missing():
    result = row_of_faces(4 / 5)
    left, _, right, _ = result.crop.box() * 600
    missing = [x for x in range(50, 600, 100) if not left < x < right]
    places = ", ".join(f"{x / 600:.2f},0.37" for x in missing)
    assert result.warnings == (f"the crop leaves out 3 of 6 faces, at {places}",)


def test_padding_keeps_everyone():
    result = row_of_faces(4 / 5, pad=True)
    width, height = result.crop.size_px(SCENE.size)
    assert (result.warnings, width, width / height) == (
        (),
        pytest.approx(600, abs=10),
        pytest.approx(0.8, abs=0.01),
    )


@pytest.mark.parametrize("x", [0.05, 0.42, 0.9])
def test_a_named_point_is_kept(x):
    box = filmstrip.enhance(SCENE, aspect="9:16", keep=(x, 0.1), color=False).crop
    assert box.left_px < 600 * x < box.left_px + box.width_px
    assert box.top_px < 40


@pytest.mark.parametrize(("name", "head_x"), [("0103.webp", 0.52), ("0262.webp", 0.27)])
def test_an_animal_too_long_for_the_shape_keeps_its_head(shared_data, name, head_x):
    """A deer and a sheep. The places of their heads are model-labelled."""
    photo = load_photo(shared_data / "subjects" / "images" / name)
    left, _, right, _ = choose_crop(photo, [], load_judge(), None, aspect=9 / 16).crop.box()
    assert left + 0.04 < head_x < right - 0.04


@given(st.floats(-10, 10), st.floats(0, 1), st.floats(0, 1))
def test_a_crop_of_a_turned_crop_is_one_crop(degrees, x, y):
    size, points = SCENE.size, np.array([(0.2, 0.3), (0.9, 0.6)])
    outer, inner = Crop(x, y, 0.9, 0.8, degrees), Crop(y, x, 0.5, 0.7)
    twice = inner.locate(outer.locate(points, size), outer.size_px(size))
    assert outer.then(inner, size).locate(points, size) == pytest.approx(twice)


def test_crops_are_rated_as_people_rate_them(shared_data):
    correlations = []
    for rated in read_rated_crops(shared_data / "scored-crops" / "crops.csv", "val")[:8]:
        ours = CropJury(load_photo(rated.path), load_judge()).rate(rated.boxes[::4])
        correlations.append(np.corrcoef(ours, rated.ratings[::4])[0, 1])
    assert np.mean(correlations) > 0.65
