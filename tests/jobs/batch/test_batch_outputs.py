"""A batch loses nothing that an earlier one, another one or a person wrote."""

import json
import os
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import filmstrip
from filmstrip.jobs.batch.record import Record
from tests import RELEASED, media
from tests.web import S3_SECRET, WebServer, rclone, sign_in_to_s3

QUICK = {"n": 2, "effort": "fast", "workers": 1}
RELEASED_BATCH = RELEASED / "batch"


def card(folder, number):
    folder.mkdir(parents=True, exist_ok=True)
    media.write_video(folder / "C0001.MP4", media.numbered_frames(8, first=100 * number))
    return folder


def files_in(folder):
    paths = filter(Path.is_file, folder.rglob("*"))
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


@pytest.fixture(params=["folder", "s3"])
def output(request, tmp_path, monkeypatch):
    """What to give a batch, and the folder where its files then lie."""
    folder = tmp_path / "store" / "bucket" / "out"
    folder.parent.mkdir(parents=True)
    if request.param == "folder":
        yield folder, folder
        return
    with rclone("s3", tmp_path / "store", tmp_path / "s3.log") as address:
        sign_in_to_s3(monkeypatch, address)
        yield "s3://bucket/out", folder


def test_other_options_remove_only_what_they_leave_stale(tmp_path, output):
    videos, (place, folder) = card(tmp_path / "card", 1), output
    filmstrip.batch(videos, place, formats="otio", frames=True, **QUICK)
    (folder / "C0001.MP4.filmstrip.otio").write_text("edited")
    before = files_in(folder)
    assert len(before.pop("C0001.MP4.filmstrip.json")) and len(before) == 3
    assert filmstrip.batch(videos, place, formats="vtt", **QUICK).done
    assert files_in(folder).items() > before.items()

    fewer = QUICK | {"n": 1, "formats": "otio", "frames": True}
    [failure] = filmstrip.batch(videos, place, **fewer).failures
    assert ("--force" in failure.cause, files_in(folder).items() > before.items()) == (True, True)
    assert filmstrip.batch(videos, place, formats="vtt", **QUICK).skipped
    assert filmstrip.batch(videos, place, force=True, **fewer).done
    endings = {name.removeprefix("C0001.MP4.filmstrip") for name in files_in(folder)}
    assert endings == {".json", ".otio", ".vtt", "-sheet0.jpg", "-01.jpg"}


def test_a_second_card_costs_the_first_nothing(tmp_path, output):
    place, folder = output
    filmstrip.batch(card(tmp_path / "card", 1), place, frames=True, **QUICK)
    first = files_in(folder)
    (tmp_path / "card").rename(tmp_path / "moved")
    os.utime(tmp_path / "moved" / "C0001.MP4", (10**9, 10**9))

    [failure] = filmstrip.batch(card(tmp_path / "other", 2), place, **QUICK).failures
    assert ("belongs to" in failure.cause, files_in(folder)) == (True, first)
    [warning] = filmstrip.batch(card(tmp_path / "card", 3), place, **QUICK).warnings
    assert "another video had this name" in warning
    assert files_in(folder / "C0001.MP4.filmstrip-earlier-1") == first
    assert files_in(folder)["C0001.MP4.filmstrip.jpg"] != first["C0001.MP4.filmstrip.jpg"]

    (tmp_path / "card").rename(tmp_path / "third")
    os.utime(tmp_path / "third" / "C0001.MP4", (10**9, 10**9))
    report = filmstrip.batch(tmp_path / "third", place, **QUICK)
    assert (len(report.done), report.warnings) == (1, ())


def test_two_batches_at_once_share_a_folder(tmp_path):
    cards = [card(tmp_path / f"card{number}", number) for number in (1, 2)]
    for number, folder in enumerate(cards):
        shutil.copy(folder / "C0001.MP4", folder / f"own{number}.mp4")
    with ThreadPoolExecutor() as pool:
        reports = list(pool.map(lambda c: filmstrip.batch(c, tmp_path / "out", **QUICK), cards))
    [failure] = [failure for report in reports for failure in report.failures]
    assert (failure.path.name, "belongs to" in failure.cause) == ("C0001.MP4", True)
    assert len(files_in(tmp_path / "out")) == 6


def test_a_released_record_opens_whole_and_its_unedited_files_are_ours(tmp_path):
    shutil.copytree(RELEASED_BATCH, tmp_path, dirs_exist_ok=True)
    path = tmp_path / "strips" / "clip.mp4.filmstrip.json"
    written = json.loads(path.read_bytes())
    assert json.loads(Record.parse(path.read_bytes()).to_bytes()) == written

    # Git keeps no times. The strip is older than its record, and the list was edited since.
    video_ns = written["stamp"]["file"][1]
    os.utime(tmp_path / "videos" / "clip.mp4", ns=(video_ns, video_ns))
    for seconds, ending in enumerate(("jpg", "json", "edl")):
        os.utime(path.with_suffix(f".{ending}"), (10**9 + seconds,) * 2)
    folders = (tmp_path / "videos", tmp_path / "strips")
    [failure] = filmstrip.batch(*folders, formats=["jpg", "edl"], **QUICK).failures
    assert "filmstrip.edl: already exists" in failure.cause
    assert filmstrip.batch(*folders, **QUICK).done
    assert Record.parse(path.read_bytes()).other_files == ["clip.mp4.filmstrip.edl"]


def test_a_record_is_damaged_or_later_or_holds_any_file_name():
    written = json.loads((RELEASED_BATCH / "strips" / "clip.mp4.filmstrip.json").read_bytes())

    def parse(**changes):
        return Record.parse(json.dumps(written | changes).encode())

    for damage in ({"files": ["../a.jpg"]}, {"files": [7]}, {"stamp": {}}, {"format_version": "1"}):
        assert parse(**damage) is None
    with pytest.raises(filmstrip.OutputError, match="upgrade Filmstrip"):
        parse(format_version=2, stamp="of another shape")
    latin = parse(source="caf\udce9.mp4", files=["caf\udce9.mp4.filmstrip.jpg"])
    assert latin and Record.parse(latin.to_bytes()) == latin


def test_a_prefix_and_web_urls_give_a_folders_picks(tmp_path, monkeypatch):
    bucket = tmp_path / "store" / "bucket"
    card(bucket / "in" / "day 1", 1), card(bucket / "in" / "day 2", 2), card(bucket / "inner", 3)
    card(bucket / "in" / "@Recycle", 4)
    filmstrip.batch(bucket / "in", tmp_path / "local", **QUICK)
    with rclone("s3", bucket.parent, tmp_path / "s3.log") as address:
        sign_in_to_s3(monkeypatch, address)
        with pytest.raises(filmstrip.OutputError, match="no such bucket"):
            filmstrip.batch("s3://bucket/in", "s3://absent/out")
        options = QUICK | {"formats": ["jpg", "otio"]}
        report = filmstrip.batch("s3://bucket/in", "s3://bucket/out/", **options)
        assert report.done == tuple(f"s3://bucket/in/day {day}/C0001.MP4" for day in (1, 2))
        assert (
            filmstrip.batch("s3://bucket/in", "s3://bucket/out", **options).skipped == report.done
        )
    with WebServer(bucket) as server:
        urls = [f"{server.url}/in/day%20{day}/C0001.MP4?sig={S3_SECRET}" for day in (1, 2, 3)]
        report = filmstrip.batch(urls, tmp_path / "web", **options)
    assert [failure.cause for failure in report.failures] == ["no such object (404)"]
    strips = {n: data for n, data in files_in(tmp_path / "local").items() if n.endswith(".jpg")}
    for folder in (bucket / "out", tmp_path / "web"):
        assert files_in(folder).items() > strips.items()
        assert S3_SECRET not in f"{files_in(folder)} {report}"
