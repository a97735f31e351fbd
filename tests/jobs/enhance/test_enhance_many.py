"""Many photos in one command, with one look for a series."""

import json

import numpy as np
import pytest
from PIL import Image

import filmstrip
from tests import media

SCENE = media.scene(3, (384, 256))
PLAIN = {"crop": False, "color": False}


@pytest.fixture
def album(tmp_path):
    (tmp_path / "album" / "day").mkdir(parents=True)
    for name in ("a.jpg", "a.gif", "day/a.png"):
        SCENE.reduce(4).save(tmp_path / "album" / name)
    return tmp_path / "album"


def names_in(folder):
    return sorted(p.relative_to(folder).as_posix() for p in folder.rglob("*") if p.is_file())


def test_a_folder_is_mirrored_and_a_damaged_photo_stops_nothing(run, album, workspace):
    (album / "broken.jpg").write_bytes((album / "a.jpg").read_bytes()[:900])
    result = run("enhance", album, album / "a.jpg", "-o", "out", "--no-crop", "--json")
    report = json.loads(result.stdout)
    assert names_in(workspace / "out") == ["a-2.jpg", "a.jpg", "day/a.png"]
    assert (result.returncode, len(report["photos"])) == (1, 3)
    assert "broken.jpg: the photo is cut off" in report["skipped"][0]


def test_nothing_is_written_if_anything_would_be_replaced(album, tmp_path):
    (tmp_path / "out" / "day").mkdir(parents=True)
    (tmp_path / "out" / "day" / "a.png").write_text("mine")
    with pytest.raises(filmstrip.OutputError, match="--force"):
        filmstrip.enhance_all(album, tmp_path / "out", **PLAIN)
    assert names_in(tmp_path / "out") == ["day/a.png"]
    with pytest.raises(filmstrip.OutputError, match="never overwritten"):
        filmstrip.enhance_all([album / "a.gif", album / "a.jpg"], album, force=True, **PLAIN)
    with pytest.raises(filmstrip.OptionError, match="holds the originals"):
        filmstrip.enhance_all(album, album, force=True, **PLAIN)


def test_results_inside_the_album_are_not_enhanced_again(album):
    shares = []
    for _ in range(2):
        settings = {"format": "webp", "force": True, "on_progress": shares.append}
        filmstrip.enhance_all(album, album / "out", **settings, **PLAIN)
    assert names_in(album / "out") == ["a-2.webp", "a.webp", "day/a.webp"]
    assert max(shares) == pytest.approx(1)


def test_the_shots_of_a_series_get_one_look(tmp_path):
    shots = [tmp_path / f"{number}.png" for number in range(2)]
    for path, gains in zip(shots, ((0.6, 0.6, 0.6), (0.54, 0.5, 0.45)), strict=True):
        Image.fromarray((np.asarray(SCENE) * gains).astype(np.uint8)).save(path)
    together = filmstrip.enhance_all(shots, tmp_path / "together", crop=False).photos
    alone = [filmstrip.enhance_all([s], tmp_path / "alone", crop=False).photos[0] for s in shots]
    gap_together, gap_alone = (
        media.difference_levels(*(Image.open(one.path) for one in results))
        for results in (together, alone)
    )
    assert gap_together < min(2, gap_alone / 2)
    assert all("brighter" in one.enhancement.changes for one in together)
