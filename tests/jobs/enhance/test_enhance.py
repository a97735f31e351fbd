"""Enhancement helps where it should, and keeps all else."""

import io
import json

import av
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageCms

import filmstrip
from filmstrip.disk.table import read_table
from filmstrip.photos.deep import read_deep
from filmstrip.photos.load import load_photo
from filmstrip.sources.given import as_source
from tests import RELEASED, media
from tests.albums import needs_exiftool, read_tags, write_tags
from triage_model.colour import to_lab
from triage_model.enhance.bank import read_bank
from triage_model.enhance.crop import Crop
from triage_model.enhance.grade import NO_CHANGE, Grade
from triage_model.enhance.skin import skin_colours, skin_oddness
from triage_model.measure.faces.measure import examine_faces, locate_faces
from triage_model.measure.scene import load_matcher
from triage_model.runtime.judge import load_judge

GOOD = media.scene(3, (900, 600))
DARK = GOOD.point(lambda level: level * 0.45)


def saved(picture, path, **options):
    picture.save(path, **options)
    return path


@pytest.fixture
def dark(tmp_path):
    return saved(DARK, tmp_path / "dark.jpg", quality=95)


@pytest.fixture
def portrait(shared_data):
    with av.open(shared_data / "footage" / "face_talking_expressions.mp4") as video:
        return next(video.decode(video=0)).to_image()


def test_a_dark_photo_gets_brighter_and_the_result_says_so(run, dark, workspace):
    before = dark.read_bytes()
    options = ("-o", "out.jpg", "--no-crop", "--compare", "both.png", "--json")
    result = json.loads(run("enhance", dark, *options).stdout)
    assert "brighter" in result["changes"]
    assert result["preference"] > 0.6
    enhanced = Image.open(workspace / "out.jpg")
    assert media.difference_levels(enhanced, GOOD) < 0.6 * media.difference_levels(DARK, GOOD)
    assert Image.open(workspace / "both.png").width > enhanced.width
    assert dark.read_bytes() == before


def test_when_the_original_wins_it_comes_back_byte_for_byte(dark, tmp_path):
    result = filmstrip.enhance(dark, tmp_path / "out.jpg", crop=False, color=False)
    assert (result.changes, result.preference) == ((), 0.5)
    assert (tmp_path / "out.jpg").read_bytes() == dark.read_bytes()


def test_a_misspelt_keyword_and_an_open_file_are_refused_by_name(dark, tmp_path):
    with pytest.raises(TypeError, match="strenght"):
        filmstrip.enhance(dark, strenght=1)
    with pytest.raises(TypeError, match="compare"):
        filmstrip.enhance_all(dark, tmp_path / "out", compare="both.jpg")
    with pytest.raises(filmstrip.OptionError, match="`data`"):
        filmstrip.enhance(dark, io.BytesIO())


def test_nothing_is_replaced_without_force_and_the_input_never(dark, tmp_path):
    (tmp_path / "taken.jpg").write_text("mine")
    (tmp_path / "link.jpg").symlink_to(dark)
    with pytest.raises(filmstrip.OutputError, match="--force"):
        filmstrip.enhance(dark, tmp_path / "taken.jpg")
    with pytest.raises(filmstrip.OutputError, match="never overwritten"):
        filmstrip.enhance(dark, tmp_path / "link.jpg", force=True)
    assert (tmp_path / "taken.jpg").read_text() == "mine"
    filmstrip.enhance(dark, tmp_path / "taken.jpg", force=True)
    assert Image.open(tmp_path / "taken.jpg").format == "JPEG"


@needs_exiftool
@pytest.mark.parametrize("extension", [".jpg", ".png", ".tif", ".webp", ".avif", ".heic"])
def test_exif_and_profile_stay_and_the_turn_is_applied_once(tmp_path, extension):
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    sideways = DARK.reduce(3).transpose(Image.Transpose.ROTATE_90)
    photo = saved(sideways, tmp_path / "in.jpg", icc_profile=profile, quality=95)
    write_tags(photo, "-Orientation#=6", "-Artist=Someone", "-ISO=800", "-GPSLatitude=12.5")
    write_tags(photo, "-XMP:Subject=harbour", "-XMP:Orientation#=6")
    output = tmp_path / f"out{extension}"
    assert filmstrip.enhance(photo, output, crop=False).changes
    tags = read_tags(output)
    kept = [tags[name] for name in ("Artist", "ISO", "GPSLatitude", "Subject")]
    assert kept == ["Someone", 800, 12.5, "harbour"]
    assert (tags.get("Orientation", 1), "sRGB" in tags["ProfileDescription"]) == (1, True)
    shown = [np.asarray(p.convert("L")).ravel() for p in (load_photo(output), GOOD.reduce(3))]
    assert np.corrcoef(shown)[0, 1] > 0.9


@pytest.mark.parametrize("extension", [".png", ".tif"])
def test_sixteen_bits_stay_sixteen(tmp_path, extension):
    fine = np.random.default_rng(0).integers(0, 256, (600, 900, 3), np.uint16)
    frame = av.VideoFrame.from_ndarray(np.asarray(DARK, np.uint16) * 256 + fine, "rgb48le")
    photo = media.write_video(tmp_path / "in.png", [frame], codec="png", pixel_format="rgb48be")
    output = tmp_path / f"out{extension}"
    assert "brighter" in filmstrip.enhance(photo, output, aspect="1:1").changes
    pixels = read_deep(as_source(output), Image.open(output))
    assert pixels.shape[0] == pixels.shape[1]
    assert len(np.unique(pixels)) > 10_000


def test_transparency_stays(tmp_path):
    photo = DARK.copy()
    photo.putalpha(
        Image.linear_gradient("L").resize(photo.size).point(lambda level: 255 - level // 16)
    )
    filmstrip.enhance(saved(photo, tmp_path / "in.png"), tmp_path / "out.png", crop=False)
    result = Image.open(tmp_path / "out.png")
    assert result.getchannel("A") == photo.getchannel("A")
    assert np.mean(result.convert("L")) > 1.3 * np.mean(DARK.convert("L"))


def test_black_and_white_gets_no_tint(tmp_path):
    photo = saved(DARK.convert("L").convert("RGB"), tmp_path / "in.png")
    assert filmstrip.enhance(photo, tmp_path / "out.png", crop=False).changes
    assert np.ptp(np.asarray(Image.open(tmp_path / "out.png")), axis=2).max() == 0


def test_a_sky_gets_no_bands_and_no_burnt_highlights(tmp_path):
    photo = DARK.copy()
    photo.paste(Image.linear_gradient("L").resize((900, 250)).point(lambda v: 60 + v * 0.68))
    filmstrip.enhance(saved(photo, tmp_path / "in.png"), tmp_path / "out.png", crop=False)
    sky = np.asarray(Image.open(tmp_path / "out.png"), int)[:250, 0]
    assert np.abs(np.diff(sky, axis=0)).max() <= 4
    assert (sky.min(axis=1) >= 254).sum() <= 6


@pytest.mark.parametrize(("aspect", "ratio"), [("16:9", 16 / 9), ("9:16", 9 / 16), (1, 1)])
def test_the_aspect_is_met_and_the_box_is_reported(tmp_path, aspect, ratio):
    photo = saved(GOOD, tmp_path / "in.png")
    result = filmstrip.enhance(photo, tmp_path / "out.png", aspect=aspect, crop=False, color=False)
    box, output = result.crop, Image.open(tmp_path / "out.png")
    assert output.width == pytest.approx(output.height * ratio, abs=1)
    corners = (box.left_px, box.top_px, box.left_px + box.width_px, box.top_px + box.height_px)
    assert output.tobytes() == GOOD.crop(corners).tobytes()


@pytest.mark.parametrize("left_px", [0, 640])
def test_a_narrow_crop_keeps_the_face_whole(portrait, tmp_path, left_px):
    photo = GOOD.copy()
    photo.paste(portrait.resize((260, 260)), (left_px, 150))
    [face] = examine_faces(photo)
    box = filmstrip.enhance(saved(photo, tmp_path / "in.png"), aspect="9:16").crop
    (x, _), reach_px = face.box.centre, face.box.side_px / 2
    assert box.left_px <= x - reach_px < x + reach_px <= box.left_px + box.width_px
    assert abs(x - box.left_px - box.width_px / 2) < 0.15 * box.width_px


def test_a_face_that_the_shape_cannot_hold_is_reported(portrait):
    photo = GOOD.copy()
    for left_px in (0, 640):
        photo.paste(portrait.resize((260, 260)), (left_px, 150))
    [warning] = filmstrip.enhance(photo, aspect="9:16", crop=False, color=False).warnings
    assert "leaves out 1 of 2 faces" in warning


@pytest.mark.parametrize("left_px", [300, 400, 520])
def test_a_narrow_crop_centres_a_lone_subject(tmp_path, left_px):
    photo = Image.blend(GOOD, Image.new("RGB", GOOD.size, "grey"), 0.85)
    photo.paste(media.scene(5, (80, 80)), (left_px, 260))
    box = filmstrip.enhance(saved(photo, tmp_path / "in.png"), aspect="9:16", crop=False).crop
    assert abs(left_px + 40 - box.left_px - box.width_px / 2) < 0.15 * box.width_px


def test_every_sample_format_can_be_enhanced(shared_data, tmp_path, subtests):
    for photo in sorted((shared_data / "photo-formats").iterdir()):
        if photo.suffix != ".tsv":
            with subtests.test(photo.name):
                output = tmp_path / f"{photo.name}.jpg"
                filmstrip.enhance(photo, output, crop=False)
                before, after = load_photo(photo), load_photo(output)
                shown = [np.ravel(p.resize((48, 48)).convert("L")) for p in (before, after)]
                assert (after.size, np.corrcoef(shown)[0, 1] > 0.9) == (before.size, True)


def test_picks_can_be_enhanced(tmp_path):
    video = media.write_video(tmp_path / "v.mp4", [DARK] * 3)
    [pick] = filmstrip.summarize(video, 1, enhance=True, frames_dir=tmp_path).frames
    assert "brighter" in pick.enhancements
    assert np.mean(Image.open(pick.path)) > 1.3 * np.mean(DARK)


def test_a_bank_of_ones_own_edits_teaches_their_look(run, tmp_path, workspace):
    pytest.importorskip("cv2", reason="needs the train extra")
    for side in ("before", "after"):
        (workspace / "edits" / side).mkdir(parents=True)
    for seed in range(3):
        after = media.scene(seed, (600, 400))
        after.point(lambda level: level * 0.45).save(workspace / f"edits/before/{seed}.png")
        after.save(workspace / f"edits/after/{seed}.jpg", quality=95)
    after.save(workspace / "edits/before/crop.png")
    after.crop((120, 40, 570, 340)).save(workspace / "edits/after/crop.png")
    assert run("model", "bank", "edits", "-o", "own.bank").returncode == 0
    [crop] = read_bank(workspace / "own.bank").crops
    assert crop == pytest.approx([0.575, 0.475, 0.75, 0.75, 0], abs=0.02)
    photo, output = saved(DARK, tmp_path / "in.png"), tmp_path / "out.png"
    filmstrip.enhance(photo, output, crop=False, bank=workspace / "own.bank")
    assert media.difference_levels(Image.open(output), GOOD) < 8


def test_a_bank_from_a_later_release_or_none_at_all_is_refused(dark, tmp_path):
    np.savez(tmp_path / "later.npz", format_version=2)
    for bank, cause in ((tmp_path / "later.npz", "upgrade Filmstrip"), (dark, "is not a bank")):
        with pytest.raises(filmstrip.InputError, match=cause):
            filmstrip.enhance(dark, bank=bank)


def test_the_shipped_bank_and_scene_matcher_belong_to_the_shipped_model():
    fingerprints = {read_bank().model_fingerprint, str(load_matcher()["fingerprint"])}
    assert fingerprints == {load_judge().descriptor_fingerprint}


@given(st.integers(0, 10**6), st.floats(0, 1.5))
def test_no_grade_reverses_tones(seed, strength):
    parameters = NO_CHANGE + np.random.default_rng(seed).normal(0, 0.2, len(NO_CHANGE))
    assert np.diff(Grade.from_parameters(parameters, strength).curves).min() > -1e-9


@given(st.floats(0, 1), st.floats(0, 1), st.floats(0.3, 1), st.floats(-12, 12))
def test_no_crop_shows_an_empty_corner(x, y, side, degrees):
    white = Image.new("L", (300, 200), 255)
    assert Crop(x, y, side, side, degrees).inside(white.size).apply(white).getextrema()[0] > 250


def write_dng(path, picture):
    """A Bayer mosaic with no preview."""
    linear = (np.asarray(picture) / 255) ** 2.2 * 65535
    rows, columns = np.indices(linear.shape[:2])
    mosaic = linear[rows, columns, rows % 2 + columns % 2].astype("<u2")
    tags = Image.Exif()
    tags.endian = "<"
    tags.update({256: picture.width, 257: picture.height, 258: 16, 259: 1, 262: 32803, 277: 1})
    tags.update({271: "Maker", 272: "Model", 273: 0, 278: picture.height, 279: mosaic.nbytes})
    tags.update({33421: (2, 2), 33422: bytes([0, 1, 1, 2]), 50706: bytes([1, 4, 0, 0])})
    path.write_bytes(tags.tobytes().removeprefix(b"Exif\0\0") + mosaic.tobytes())
    return path


def test_a_raw_file_with_no_large_preview_is_enhanced_at_full_size(tmp_path):
    raw = write_dng(tmp_path / "in.dng", GOOD)
    result = filmstrip.enhance(raw, tmp_path / "out.png", crop=False)
    greys = [np.ravel(p.convert("L")) for p in (GOOD, Image.open(tmp_path / "out.png"))]
    assert (result.size_px, np.corrcoef(greys)[0, 1] > 0.9) == (GOOD.size, True)


def test_a_bank_of_the_first_release_opens_whole_and_teaches_its_look(tmp_path):
    path = RELEASED / "edits.bank"
    bank = read_bank(path)
    with np.load(path) as stored:
        for name in stored.keys() - {"format_version", "model_fingerprint"}:
            assert np.array_equal(getattr(bank, name), stored[name])
    assert bank.crops[0] == pytest.approx([0.575, 0.475, 0.75, 0.75, 0], abs=0.02)
    photo, output = saved(DARK, tmp_path / "in.png"), tmp_path / "out.png"
    filmstrip.enhance(photo, output, crop=False, bank=path)
    assert media.difference_levels(Image.open(output), GOOD) < 8


def test_strength_scales_the_change_of_colour(dark):
    results = [filmstrip.enhance(dark, crop=False, strength=s) for s in (0, 0.5, 1)]
    none, half, full = (np.mean(Image.open(io.BytesIO(result.data))) for result in results)
    assert results[0].data == dark.read_bytes()
    assert half == pytest.approx((none + full) / 2, abs=1.5)
    assert full > 1.3 * none


def test_lamplight_is_taken_out_of_a_portrait(portrait):
    orange = (np.asarray(portrait) * (1, 0.8, 0.55)).astype(np.uint8)
    result = Image.open(io.BytesIO(filmstrip.enhance(orange, crop=False).data))
    own, before, after = (np.mean(p, (0, 1)) for p in (portrait, orange, result))
    casts = [abs(np.log(rgb[0] / rgb[2] * own[2] / own[0])) for rgb in (before, after)]
    assert casts[1] < casts[0] / 2


def test_a_portrait_whose_lamp_left_it_no_blue_is_calmed_too(portrait):
    orange = np.clip(np.asarray(portrait) * (1, 0.75, 0.5) - (0, 0, 45), 0, 255).astype(np.uint8)
    result = Image.open(io.BytesIO(filmstrip.enhance(orange, crop=False).data))
    faces = locate_faces(portrait)
    before, after = (
        skin_oddness(skin_colours(p, faces)).item() for p in (Image.fromarray(orange), result)
    )
    assert (before > 15, after < 5) == (True, True)


def test_sunsets_stay_warm(shared_data):
    rows = read_table(shared_data / "attractiveness" / "labels.csv", {}).rows
    sunsets = [row.photo("file") for row in rows if "sunset" in row.text("tags")]
    assert sunsets
    for path in sunsets:
        result = Image.open(io.BytesIO(filmstrip.enhance(path, crop=False).data))
        before, after = (to_lab(np.asarray(p))[..., 2].mean() for p in (load_photo(path), result))
        assert after > before - 4
