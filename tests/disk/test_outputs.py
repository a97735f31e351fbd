import os
import shutil
import subprocess
import sys

import pytest

import filmstrip
from filmstrip.disk.outputs import Outputs, remove_unfinished
from tests import media
from tests.conftest import FILMSTRIP

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs modes and a shell")


def write(path, data=b"ours", inputs=(), force=False, **options):
    with Outputs(inputs, force=force, **options) as outputs:
        outputs.write(path, data)


def names(folder):
    return sorted(path.name for path in folder.iterdir())


@pytest.fixture(scope="module")
def twins(tmp_path_factory):
    """Three short videos with one stem, whose frames are numbered from 0, 100 and 200."""
    folder = tmp_path_factory.mktemp("twins")
    (folder / "card").mkdir()
    return [
        media.write_video(folder / name, media.numbered_frames(8, first=100 * number))
        for number, name in enumerate(("a.mp4", "a.mov", "card/a.mov"))
    ]


@pytest.mark.parametrize("name", ["IMG_1.jpg", "C0001.XML", "IMG_1.vtt", "labels.csv"])
def test_a_file_that_is_not_ours_is_refused_before_any_work(twins, workspace, name):
    (workspace / name).write_text("the user's")
    shares = []
    with pytest.raises(filmstrip.OutputError, match="--force"):
        filmstrip.summarize(twins[0], output=workspace / name, on_progress=shares.append)
    assert (shares, names(workspace)) == ([], [name])
    assert (workspace / name).read_text() == "the user's"


def test_force_replaces_it(run, twins, workspace):
    (workspace / "a.csv").write_text("the user's")
    assert run(twins[0], "-n", 1, "-o", "a.csv", "--force").returncode == 0
    assert "Pick 1" in (workspace / "a.csv").read_text()


def test_our_own_file_is_known_after_a_copy_or_on_another_machine(workspace, monkeypatch):
    (workspace / "a").touch()
    write(workspace / "a")
    write(shutil.copyfile(workspace / "a", workspace / "copy"), b"new")
    monkeypatch.setenv("XDG_CACHE_HOME", str(workspace / "elsewhere"))
    write((workspace / "a").rename(workspace / "moved"), b"new")
    assert (workspace / "copy").read_bytes() == (workspace / "moved").read_bytes() == b"new"


def test_an_edit_is_kept_even_if_the_size_and_the_time_are_unchanged(workspace):
    write(path := workspace / "a")
    before = path.stat()
    path.write_bytes(b"mine")
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    with pytest.raises(filmstrip.OutputError, match="--force"):
        write(path)


def test_a_file_that_is_not_disposable_is_never_ours(workspace):
    write(workspace / "a", disposable=False)
    with pytest.raises(filmstrip.OutputError, match="--force"):
        write(workspace / "a")


def test_a_file_saved_during_the_job_is_kept(workspace):
    with pytest.raises(filmstrip.OutputError), Outputs(force=False) as outputs:
        outputs.write(workspace / "a", b"ours")
        (workspace / "a").write_text("mine")
    assert {path.read_text() for path in workspace.iterdir()} == {"mine"}


def test_stills_of_videos_with_one_stem_stay_apart_and_none_goes_stale(twins, workspace):
    for video, count in zip(twins, (4, 2, 1), strict=True):
        filmstrip.summarize(video, count, frames_dir=workspace)
    (workspace / "a.filmstrip-04.jpg").write_text("retouched")
    filmstrip.summarize(twins[0], 1, frames_dir=workspace, frame_format="png")
    assert names(workspace) == [
        "a.filmstrip-01.png",
        "a.filmstrip-04.jpg",
        "a.mov-2.filmstrip-01.jpg",
        "a.mov.filmstrip-01.jpg",
        "a.mov.filmstrip-02.jpg",
    ]


def test_a_long_name_leaves_room_and_case_is_not_confused(twins, workspace):
    names_given = ("é" * 124 + ".mp4", "é" * 123 + ".mp4", "b.mp4", "B.mov")
    for name, video in zip(names_given, (*twins[:2], *twins[:2]), strict=True):
        filmstrip.summarize(shutil.copy(video, workspace / name), 1, frames_dir=workspace / "s")
    assert len(names(workspace / "s")) == 4


def test_the_default_strip_of_another_video_is_kept(run, twins, workspace):
    for video in (twins[0], twins[1], twins[0]):
        assert run(video, "-n", 1).returncode == 0
    assert names(workspace) == ["a.filmstrip.jpg", "a.mov.filmstrip.jpg"]


@posix_only
@pytest.mark.parametrize("mode", [0o600, 0o640, 0o644])
def test_an_output_is_no_more_readable_than_its_input(workspace, mode):
    (source := workspace / "in").touch()
    source.chmod(mode)
    write(workspace / "old")
    usual = (workspace / "old").stat().st_mode
    for name in ("old", "new"):
        write(workspace / name, inputs=[source])
        assert (workspace / name).stat().st_mode & 0o444 == usual & mode & 0o444


def test_only_a_dead_process_loses_its_unfinished_files(workspace):
    code = (
        "import os, pathlib, filmstrip.disk.outputs as o;"
        "o.Outputs().write(pathlib.Path('dead'), b'x'); os._exit(0)"
    )
    subprocess.run([sys.executable, "-c", code], cwd=workspace, check=True)
    with Outputs() as outputs:
        outputs.write(workspace / "alive", b"x")
        assert len(names(workspace)) == 2
        remove_unfinished(workspace)
    assert names(workspace) == ["alive"]


@posix_only
@pytest.mark.parametrize(
    ("redirection", "code", "message"),
    [
        (">&-", 0, ""),
        ("2>&- >/dev/null", 0, ""),
        (">/dev/full", 1, "filmstrip: error: standard output: cannot be written: No space"),
    ],
)
def test_closed_or_full_streams_give_no_traceback(twins, workspace, redirection, code, message):
    if "full" in redirection and sys.platform != "linux":
        pytest.skip("needs /dev/full")
    command = ["sh", "-c", f'"$@" {redirection}', "sh", *FILMSTRIP, twins[0], "-n", "1", "--json"]
    result = subprocess.run(command, cwd=workspace, capture_output=True, text=True)
    assert result.returncode == code
    assert result.stderr.startswith(message)
    assert len(result.stderr.splitlines()) == code
    assert names(workspace) == ["a.filmstrip.jpg"]
