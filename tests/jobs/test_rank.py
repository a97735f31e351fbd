import itertools
import json

import pytest
from PIL import Image

import filmstrip
from tests import media


def test_the_command_ranks_best_first_with_reasons(run, series):
    photos = json.loads(run("rank", *reversed(series), "--json").stdout)["photos"]
    assert [photo["rank"] for photo in photos] == [1, 2, 3]
    assert photos[0]["path"] == str(series[0])
    assert sum(photo["win_probability"] for photo in photos) == pytest.approx(1)
    reasons = {photo["path"]: photo["reasons"] for photo in photos}
    assert reasons[str(series[0])][:2] == ["sharper", "better exposed"]
    assert [reasons[str(path)] for path in series[1:]] == [["blurred"], ["underexposed"]]


def test_input_order_never_matters(series):
    twin = series[0].with_name("twin.jpg")
    twin.write_bytes(series[0].read_bytes())
    rankings = {
        filmstrip.rank_series(order) for order in list(itertools.permutations([*series, twin]))[::5]
    }
    [ranking] = rankings
    assert ranking.photos[0].win_probability == ranking.photos[1].win_probability


def test_one_photo_wins_for_certain(series):
    [photo] = filmstrip.rank_series(series[:1]).photos
    assert (photo.rank, photo.win_probability) == (1, 1)


def test_a_small_sharp_photo_beats_a_large_soft_one(tmp_path):
    large = media.scene(5, (2400, 1600))
    large.reduce(4).save(tmp_path / "small.jpg", quality=95)
    media.blurred(large, 8).save(tmp_path / "large.jpg", quality=95)
    assert filmstrip.rank_series(tmp_path.glob("*.jpg")).photos[0].path.name == "small.jpg"


def test_of_two_large_photos_the_one_with_its_subject_sharp_wins(tmp_path):
    sharp = media.scene(5, (1000, 750)).resize((4000, 3000), Image.Resampling.BICUBIC)
    subject = media.scene(6, (1400, 1100))
    for name, picture in (("b_sharp", subject), ("a_soft", media.blurred(subject, 2))):
        sharp.paste(picture, (1300, 950))
        sharp.save(tmp_path / f"{name}.jpg", quality=92)
    winner, loser = filmstrip.rank_series(tmp_path.glob("*.jpg")).photos
    assert (winner.path.stem, "softer" in loser.reasons[0]) == ("b_sharp", True)


def test_an_unreadable_photo_is_named(run, series):
    series[1].write_bytes(series[1].read_bytes()[:3000])
    result = run("rank", *series)
    assert (result.returncode, result.stdout) == (1, "")
    assert result.stderr == f"filmstrip: error: {series[1]}: the photo is cut off or damaged\n"


@pytest.mark.parametrize(
    ("photos", "cause"),
    [([], "at least one"), ("a.jpg", "list"), (["a.jpg"] * 1001, "limit of 1,000")],
)
def test_a_bad_series_is_refused(photos, cause):
    with pytest.raises(filmstrip.FilmstripError, match=cause):
        filmstrip.rank_series(photos)
