"""Albums fall into the right series, with the right keepers."""

import csv
import json
import os
import shutil

import av
import pytest
from PIL import Image

import filmstrip
from filmstrip.jobs.cull import job
from filmstrip.jobs.cull.cache import album_folder
from filmstrip.jobs.cull.verdicts import stars
from tests import media
from tests.albums import contents, landscape, names, save_shot, write_album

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


def test_keep_chooses_several(album):
    kept = [photo.path.stem for photo in filmstrip.cull(album, keep=2).keepers]
    assert kept == [name for series in SERIES for name in series[:2]]


def test_pictures_decide_where_there_are_no_times(album):
    for path in album.iterdir():
        Image.open(path).copy().save(path, quality=92, exif=b"")
    assert names(filmstrip.cull(album)) == SERIES


def test_cameras_and_long_pauses_separate_series(tmp_path):
    shots = {"1": (0, "A"), "2": (1, "B"), "3": (2, "A"), "4": (3, "B"), "5": (7200, "A")}
    for name, (time_s, camera) in shots.items():
        save_shot(tmp_path / "album" / f"{name}.jpg", landscape(1), time_s, camera)
    assert names(filmstrip.cull(tmp_path / "album")) == [["1", "3"], ["2", "4"], ["5"]]


def test_a_long_burst_is_split_and_loses_no_photo(tmp_path):
    for number in range(9):
        save_shot(tmp_path / "album" / f"{number}.jpg", landscape(1), number)
    series = names(filmstrip.cull(tmp_path / "album", max_series_size=4))
    assert max(map(len, series)) == 4
    assert sorted(name for one in series for name in one) == list("012345678")


def test_a_copy_without_its_time_joins_its_original(album):
    save_shot(album / "sent" / "copy.jpg", landscape(2).reduce(2))
    first, second, _ = filmstrip.cull(album).series[1].photos
    assert {first.path.stem, second.path.stem} == {"b1_sharp", "copy"}
    assert second.duplicate_of == first.path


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


def test_a_series_with_no_good_photo_is_flagged(album):
    save_shot(album / "d.jpg", media.FAULTS["dark"](media.blurred(landscape(4), 7)), 9000)
    assert [series.is_poor for series in filmstrip.cull(album).series] == [False] * 3 + [True]


@pytest.mark.parametrize(
    ("score", "is_keeper", "is_poor", "count"),
    [
        (0.8, True, False, 5),
        (0.6, True, False, 4),
        (0.5, True, False, 3),
        (0.2, True, True, 2),
        (0.9, False, False, 2),
        (0.2, False, True, 1),
    ],
)
def test_stars_follow_the_documented_rule(score, is_keeper, is_poor, count):
    assert stars(score, is_keeper=is_keeper, is_poor=is_poor) == count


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


def test_a_raw_twin_counts_once_and_stands_in_for_a_damaged_jpeg(shared_data, album):
    shutil.copy(shared_data / "photo-formats" / "raw_canon_6d_reduced.dng", album / "c1.DNG")
    culling = filmstrip.cull(album)
    assert (names(culling), culling.keepers[-1].twins) == (SERIES, (album / "c1.DNG",))
    (album / "c1.jpg").write_text("damaged")
    assert album / "c1.DNG" in [photo.path for photo in filmstrip.cull(album).keepers]


def test_a_second_run_reads_only_what_changed(album, monkeypatch):
    first, read = filmstrip.cull(album), []
    survey_shot = job.survey_shot
    monkeypatch.setattr(job, "survey_shot", lambda s, *j: read.append(s) or survey_shot(s, *j))
    assert (filmstrip.cull(album), read) == (first, [])
    changed = album / "b1_sharp.jpg"
    status = changed.stat()
    save_shot(changed, media.blurred(landscape(2), 9), 3)
    os.utime(changed, ns=(status.st_atime_ns, status.st_mtime_ns))
    assert names(filmstrip.cull(album))[1] == ["b2_blurred", "b1_sharp"]
    assert [shot.files for shot in read] == [(changed,)]


def test_another_model_does_not_use_the_cache(album, renamed_model, monkeypatch):
    filmstrip.cull(album)
    read, survey_shot = [], job.survey_shot
    monkeypatch.setattr(job, "survey_shot", lambda s, *j: read.append(s) or survey_shot(s, *j))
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


def test_choices_of_the_first_format_still_apply(album, tmp_path):
    choice = {"keepers": ["b2_blurred.jpg"], "others": ["b1_sharp.jpg"]}
    saved = {"format_version": 1, "album": "/moved/since", "choices": [choice]}
    (tmp_path / "choices.json").write_text(json.dumps(saved))
    culling = filmstrip.cull(album, choices=tmp_path / "choices.json")
    assert [photo.path.stem for photo in culling.keepers] == ["a2_sharp", "b2_blurred", "c1"]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"keep": 0}, "keep is 0"),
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
