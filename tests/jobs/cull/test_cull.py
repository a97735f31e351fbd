"""Albums fall into the right series, with the right keepers."""

import csv
import itertools
import json
import os
from dataclasses import replace
from pathlib import Path

import av
import numpy as np
import pytest
from PIL import Image, ImageChops

import filmstrip
from filmstrip.jobs.cull import surveying
from filmstrip.jobs.cull.best import Entrant, choose_varied
from filmstrip.jobs.cull.cache import album_folder
from filmstrip.jobs.cull.grouping import find_series
from filmstrip.jobs.cull.survey import scene_of
from filmstrip.jobs.cull.verdicts import stars
from filmstrip.photos.capture import Capture
from tests import media
from tests.albums import contents, landscape, names, save_shot, write_album
from triage_model.measure.scene import Portrait
from triage_model.runtime.judge import load_judge

SERIES = [["a2_sharp", "a1_soft", "a3_blurred"], ["b1_sharp", "b2_blurred"], ["c1"]]


@pytest.fixture
def album(tmp_path):
    return write_album(tmp_path / "album")


def test_the_command_prints_series_best_first_and_leaves_the_album_alone(run, album, workspace):
    before = contents(album)
    series = json.loads(run("cull", album, "--json").stdout)["series"]
    assert [[p["path"] for p in one["photos"]] for one in series] == [
        [str(album / f"{name}.jpg") for name in one] for one in SERIES
    ]
    for one in series:
        assert sum(photo["win_probability"] for photo in one["photos"]) == pytest.approx(1)
    assert (contents(album), list(workspace.iterdir())) == (before, [])


def test_the_viewer_stays_out_of_an_album_that_is_the_current_folder(run, workspace):
    before = contents(write_album(workspace))
    assert "filmstrip.html" in run("cull", ".").stdout
    assert contents(workspace) == before


def test_no_cache_leaves_no_thumbnail_in_the_cache(run, workspace, tmp_path):
    write_album(workspace)
    assert (
        run("cull", ".", "--no-cache", env=os.environ | {"TMPDIR": str(tmp_path)}).returncode == 0
    )
    assert not list((tmp_path / "cache").rglob("*.jpg"))
    [folder] = tmp_path.glob("filmstrip-*")
    assert (folder.stat().st_mode & 0o77, len(list(folder.rglob("*.jpg")))) == (0, 6)


def test_what_is_made_from_a_private_photo_is_private(album, tmp_path):
    (album / "c1.jpg").chmod(0o600)
    made = tmp_path / "made"
    filmstrip.cull(album, output=made / "a.html", copy_keepers=made / "keepers")
    private = [path for path in made.rglob("*.jpg") if not path.stat().st_mode & 0o77]
    assert sorted(path.parent.name for path in private) == ["a.html.filmstrip-pictures", "keepers"]
    assert not album_folder(album).stat().st_mode & 0o77


def test_an_output_replaces_only_an_earlier_one(album):
    (labels := album / "labels.csv").write_text("file,rating")
    with pytest.raises(filmstrip.OutputError, match="--force"):
        filmstrip.cull(album, output=labels)
    assert labels.read_text() == "file,rating"
    filmstrip.cull(album, output=labels, force=True)
    filmstrip.cull(album, output=labels, keep=2)
    assert labels.read_text().count(",keeper\n") == 5


def test_two_viewers_keep_their_own_pictures(album, tmp_path):
    save_shot(tmp_path / "other" / "d.jpg", landscape(4))
    filmstrip.cull(album, output=tmp_path / "x.html")
    filmstrip.cull(tmp_path / "other", output=tmp_path / "x.filmstrip.html")
    assert len(list(tmp_path.glob("x*/*.jpg"))) == 7


def test_keep_chooses_several(album):
    kept = [photo.path.stem for photo in filmstrip.cull(album, keep=2).keepers]
    assert kept == [name for series in SERIES for name in series[:2]]


def test_pictures_decide_where_there_are_no_times(album):
    for path in album.iterdir():
        Image.open(path).copy().save(path, quality=92, exif=b"")
    assert names(filmstrip.cull(album)) == SERIES


def test_cameras_and_long_pauses_separate_series(tmp_path):
    shots = {"1": (0, "A"), "2": (1, "B"), "3": (2, "A"), "4": (3, "B"), "5": (183, "A")}
    for name, (time_s, camera) in shots.items():
        save_shot(tmp_path / "album" / f"{name}.jpg", landscape(1), time_s, camera)
    assert names(filmstrip.cull(tmp_path / "album")) == [["1", "3"], ["2", "4"], ["5"]]
    assert names(filmstrip.cull(tmp_path / "album", max_gap_s=300)) == [["1", "3", "5"], ["2", "4"]]


def test_a_long_burst_is_split_and_loses_no_photo(tmp_path):
    for number in range(9):
        save_shot(tmp_path / "album" / f"{number}.jpg", landscape(1), number)
    series = names(filmstrip.cull(tmp_path / "album", max_series_size=4))
    assert max(map(len, series)) == 4
    assert sorted(name for one in series for name in one) == list("012345678")


def test_other_people_in_the_same_place_start_a_new_series(shared_data, tmp_path):
    for person, clip in enumerate(("face_talking_expressions.mp4", "face_blink_closeup.mp4")):
        with av.open(shared_data / "footage" / clip) as video:
            frames = [f.to_image() for n, f in enumerate(video.decode(video=0)) if n in (5, 40)]
        for take, frame in enumerate(frames):
            photo = landscape(1, (1500, 1000))
            frame.thumbnail((640, 400))
            photo.paste(frame, (750 - frame.width // 2, 300))
            save_shot(tmp_path / "album" / f"{person}{take}.jpg", photo, 2 * person + take)
    series = names(filmstrip.cull(tmp_path / "album"))
    assert list(map(sorted, series)) == [["00", "01"], ["10", "11"]]


@pytest.mark.parametrize(
    ("faces", "sizes"),
    [
        ("a a b b", [2, 2]),
        ("a a ab ab", [2, 2]),
        ("a a - - b", [2, 3]),
        ("- - - a - - - ab", [8]),
        ("a a Z Z aZ aZ", [6]),
    ],
)
def test_faces_split_a_series_unless_they_turn_up_by_chance(faces, sizes):
    """In one unchanging picture, where `a` and `b` share a place, and `Z` has another."""
    scene, places = scene_of(landscape(1), load_judge()), [(0.2, 0.5), (0.2, 0.5), (0.8, 0.5)]
    people = dict(zip("abZ", map(Portrait, np.eye(3), places, strict=True), strict=True))
    scenes = [
        replace(scene, damage=0, people=tuple(map(people.get, names.strip("-"))))
        for names in faces.split()
    ]
    paths = [Path(f"{number}.jpg") for number in range(len(scenes))]
    series = find_series(paths, [Capture()] * len(scenes), scenes, 30)
    assert list(map(len, series)) == sizes


def test_two_subjects_on_one_table_stay_apart_however_they_are_exposed(shared_data, tmp_path):
    subjects = [range(734, 746), range(746, 753)]
    for number in itertools.chain(*subjects):
        photo = Image.open(shared_data / "rated-photos" / "images" / f"ss01-{number:04}.jpg")
        save_shot(tmp_path / "album" / f"{number}.jpg", photo, number)
    series = names(filmstrip.cull(tmp_path / "album"))
    assert [sorted(map(int, one)) for one in series] == list(map(list, subjects))


def test_a_series_with_no_good_photo_is_flagged(album):
    save_shot(album / "d.jpg", media.FAULTS["dark"](media.blurred(landscape(4), 7)), 9000)
    assert [series.is_poor for series in filmstrip.cull(album).series] == [False] * 3 + [True]


@pytest.mark.parametrize(
    ("score", "verdict", "is_poor", "count"),
    [
        (0.8, "keeper", False, 5),
        (0.6, "keeper", False, 4),
        (0.5, "keeper", False, 3),
        (0.2, "keeper", True, 2),
        (0.9, "repeat", False, 2),
        (0.9, "faulty", False, 1),
    ],
)
def test_stars_follow_the_documented_rule(score, verdict, is_poor, count):
    assert stars(score, verdict, is_poor=is_poor) == count


def test_a_sound_runner_up_is_a_repeat_and_a_blurred_one_is_faulty(album):
    save_shot(album / "b3_as_good.jpg", ImageChops.offset(landscape(2), 4, 0), 4)
    first, second, third = (series := filmstrip.cull(album).series[1]).photos
    assert [(one.verdict, one.stars) for one in (second, third)] == [("repeat", 2), ("faulty", 1)]
    assert (first.faults, third.faults, second.duplicate_of) == ((), ("blurred",), None)
    assert series.is_close_call


def test_the_best_of_an_album_come_from_every_series_before_any_gives_two(album):
    def kept(best):
        return [photo.path.stem for photo in filmstrip.cull(album, best=best).keepers]

    assert kept(3) == kept("50%") == ["a2_sharp", "b1_sharp", "c1"]
    assert [len(kept(best)) for best in (1, "1%", 4, 99)] == [1, 1, 4, 6]
    verdicts = [series.photos[0].verdict for series in filmstrip.cull(album, best=1).series]
    assert sorted(verdicts) == ["keeper", "passed_over", "passed_over"]


def test_the_best_are_varied():
    beach, forest = np.eye(2, dtype=np.float32)
    shots = [(0.8, beach, 0), (0.79, beach, 0.9), (0.7, forest, 0.05), (0.69, forest, 0.6)]
    entrants = [Entrant(score, (False, 0), content, place) for score, content, place in shots]
    assert choose_varied(entrants, [], 2) == [0, 3]


def test_unreadable_files_are_listed_and_clutter_is_ignored(album):
    (album / "cut.jpg").write_bytes((album / "c1.jpg").read_bytes()[:2000])
    (album / "empty.JPG").touch()
    for name in ("._c1.jpg", "Thumbs.db", "notes.txt", "c1.mov"):
        (album / name).write_text("clutter")
    (album / "loop").symlink_to(album)
    culling = filmstrip.cull(album)
    assert names(culling) == SERIES
    assert [(failure.path.name, failure.cause) for failure in culling.unreadable] == [
        ("cut.jpg", "the photo is cut off or damaged"),
        ("empty.JPG", "the file is empty"),
    ]


def test_every_sample_format_is_in_exactly_one_series(shared_data):
    folder = shared_data / "photo-formats"
    culling = filmstrip.cull(folder)
    found = sorted(photo.path for series in culling.series for photo in series.photos)
    assert found == sorted(path for path in folder.iterdir() if path.suffix != ".tsv")


def test_a_second_run_reads_only_what_changed(album, monkeypatch):
    first, read = filmstrip.cull(album), []
    survey_shot = surveying.survey_shot
    monkeypatch.setattr(
        surveying, "survey_shot", lambda s, *j: read.append(s) or survey_shot(s, *j)
    )
    assert (filmstrip.cull(album), read) == (first, [])
    changed = album / "b1_sharp.jpg"
    status = changed.stat()
    save_shot(changed, media.blurred(landscape(2), 9), 3)
    os.utime(changed, ns=(status.st_atime_ns, status.st_mtime_ns))
    assert names(filmstrip.cull(album))[1] == ["b2_blurred", "b1_sharp"]
    assert [shot.files for shot in read] == [(changed,)]


def test_another_model_does_not_use_the_cache(album, renamed_model, monkeypatch):
    filmstrip.cull(album)
    read, survey_shot = [], surveying.survey_shot
    monkeypatch.setattr(
        surveying, "survey_shot", lambda s, *j: read.append(s) or survey_shot(s, *j)
    )
    assert (names(filmstrip.cull(album, model=renamed_model)), len(read)) == (SERIES, 6)


def test_a_damaged_cache_is_made_again(album):
    first = filmstrip.cull(album)
    (album_folder(album) / "surveys.sqlite").write_text("damaged" * 999)
    assert filmstrip.cull(album) == first


def test_the_csv_keeps_names_as_text(run, workspace):
    save_shot(workspace / "=album" / "=1+1,é.jpg", landscape(1))
    assert run("cull", "=album", "-o", "result.csv").returncode == 0
    with (workspace / "result.csv").open(encoding="utf-8-sig", newline="") as file:
        [row] = csv.DictReader(file)
    assert (row["file"], row["keeper"]) == ("./=album/=1+1,é.jpg", "True")


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"keep": 0}, "keep is 0"),
        ({"best": "120%"}, "a share such as"),
        ({"best": 3, "keep": 2}, "give one"),
        ({"max_gap_s": float("nan")}, "the gap is nan"),
        ({"strictness": "firm"}, "loose, normal, strict"),
        ({"max_series_size": 1001}, "limit of 1,000"),
        ({"output": "result.doc"}, "unknown output format"),
        ({"copy_keepers": "/"}, "holds the album"),
        ({"choices": __file__}, "not a file of choices"),
    ],
)
def test_bad_options_are_refused(album, options, cause):
    with pytest.raises(filmstrip.FilmstripError, match=cause):
        filmstrip.cull(album, **options)


def test_a_folder_without_photos_is_refused(tmp_path):
    with pytest.raises(filmstrip.InputError, match="holds no photos"):
        filmstrip.cull(tmp_path)
