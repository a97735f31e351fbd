import contextlib
import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import time
import wave

import pytest
from PIL import Image

from tests import media
from tests.conftest import FILMSTRIP


def assert_refused(result, cause, workspace):
    assert result.returncode in (1, 2)
    assert result.stdout == ""
    [line] = result.stderr.splitlines()
    assert line.startswith("filmstrip: error: ")
    assert cause in line
    assert not list(workspace.iterdir())


def test_the_default_is_a_strip_in_the_current_folder(run, clip, workspace):
    result = run(clip)
    assert (result.returncode, result.stderr) == (0, "")
    assert [path.name for path in workspace.iterdir()] == ["clip.filmstrip.jpg"]
    strip = Image.open(workspace / "clip.filmstrip.jpg")
    assert strip.width / strip.height == pytest.approx(5 * 16 / 9, rel=0.06)


def test_json_stills_and_several_outputs(run, clip, workspace):
    options = ["-n", 2, "--start", "0:01", "--end", "3s", "--width", 777, "--frames", "stills"]
    report = json.loads(
        run(clip, *options, "--json", "-o", "new/a.PNG", "-o", "b.webp", "-o", "c.json").stdout
    )
    assert report == json.loads((workspace / "c.json").read_text())
    assert [(f["window_start_s"], f["window_end_s"]) for f in report["frames"]] == [(1, 2), (2, 3)]
    for frame in report["frames"]:
        assert {"timecode", "candidate_count", "score", "reasons"} < set(frame)
        still = Image.open(workspace / frame["path"])
        assert (still.size, media.read_number(still)) == (media.SIZE, round(frame["time_s"] * 30))
    for name, kind in (("new/a.PNG", "PNG"), ("b.webp", "WEBP")):
        strip = Image.open(workspace / name)
        assert (strip.format, strip.width) == (kind, 777)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["-n", "0"], "n is 0"),
        (["-n", "five"], "'five'"),
        (["-n", "10001"], "limit is 10,000"),
        (["--best", "201"], "limit is 200"),
        (["--effort", "max"], "'max'"),
        (["--start", "3", "--end", "2"], "must come after"),
        (["--start", "soon"], "'soon' is not a time"),
        (["--start", "60", "--frames", "stills"], "from 0 s to 5 s"),
        (["--width", "5"], "width is 5"),
        (["-n", "150", "--width", "64"], "need at least"),
        (["-o", "a.jpg", "-o", "b.xyz"], "unknown output format"),
        (["--model", "nowhere"], "not a model folder"),
        (["--colour"], "--colour"),
    ],
)
def test_a_bad_option_gets_one_line(run, clip, workspace, options, cause):
    assert_refused(run(clip, *options), cause, workspace)


def write_sound(path):
    with wave.open(str(path), "wb") as sound:
        sound.setparams((1, 2, 8000, 0, "NONE", ""))
        sound.writeframes(bytes(16000))


@pytest.mark.parametrize(
    ("name", "make", "cause"),
    [
        ("two\nlines.mp4", lambda path, clip: None, "two\\nlines.mp4: no such file"),
        ("v.mp4", lambda path, clip: path.touch(), "empty"),
        ("v.mp4", lambda path, clip: path.mkdir(), "is a folder"),
        ("v.mp4", lambda path, clip: os.mkfifo(path), "is a pipe"),
        ("v.mp4", lambda path, clip: path.symlink_to(path), "cannot be read"),
        ("v.mp4", lambda path, clip: path.write_text("not a video " * 99), "not a video"),
        ("v.txt", lambda path, clip: path.write_text("a line of notes\n" * 999), "not a video"),
        ("v.mp4", lambda path, clip: path.write_bytes(clip.read_bytes()[:9000]), "cut off"),
        ("v.wav", lambda path, clip: write_sound(path), "no video stream"),
        ("v.jpg", lambda path, clip: media.scene().save(path), "is a photo"),
        ("v.braw", lambda path, clip: shutil.copy(clip, path), "Blackmagic RAW"),
    ],
)
def test_a_bad_file_gets_one_line(run, clip, tmp_path, workspace, name, make, cause):
    make(tmp_path / name, clip)
    assert_refused(run(tmp_path / name, "--frames", "stills", "--json"), cause, workspace)


@pytest.mark.parametrize("name", ["list.m3u8", "list.ffconcat", "list.mp4"])
@pytest.mark.parametrize(
    "script",
    [
        "ffconcat version 1.0\nfile part.ts\n",
        "#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\npart.ts\n#EXT-X-ENDLIST\n",
        "#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\nhttp://127.0.0.1:{port}/part.ts\n#EXT-X-ENDLIST\n",
    ],
)
def test_a_file_cannot_open_another_file_or_a_url(run, tmp_path, workspace, name, script):
    media.write_video(tmp_path / "part.ts", media.numbered_frames(30))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        (tmp_path / name).write_text(script.format(port=listener.getsockname()[1]))
        assert_refused(run(tmp_path / name), "playlist", workspace)
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()


@pytest.mark.parametrize(
    "name", ["concat:a|b.mp4", "100%d é 日本.mp4", os.fsdecode(b"caf\xe9.mp4"), "no extension"]
)
def test_any_file_name_is_only_a_name(run, clip, workspace, name):
    shutil.copy(clip, workspace / name)
    assert run(name, "-n", 1).returncode == 0
    assert len(list(workspace.glob("*.filmstrip.jpg"))) == 1


def test_the_input_is_never_overwritten(run, clip, workspace):
    shutil.copy(clip, workspace / "video.png")
    assert "is an input" in run("video.png", "-o", "./video.png").stderr
    assert (workspace / "video.png").read_bytes() == clip.read_bytes()


def test_a_failed_write_keeps_the_earlier_strip(run, clip, workspace):
    (workspace / "strip.png").write_text("earlier")
    result = run(
        clip,
        "-o",
        "strip.png",
        "--force",
        under=("prlimit", "--fsize=20000"),
    )
    assert "strip.png: cannot be written" in result.stderr
    assert {path.name: path.read_text() for path in workspace.iterdir()} == {"strip.png": "earlier"}


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupt_stops_the_job_and_leaves_nothing(slow_clip, workspace, stop):
    command = [*FILMSTRIP, slow_clip, "-n", "4000", "--frames", "stills"]
    with subprocess.Popen(command, cwd=workspace, stderr=subprocess.PIPE, text=True) as process:
        while len(list(workspace.glob("stills/.*"))) < 3 and process.poll() is None:
            time.sleep(0.02)
        process.send_signal(stop)
        assert process.communicate(timeout=10)[1] == "filmstrip: interrupted\n"
    assert process.returncode == 130
    assert not list(workspace.iterdir())


def test_a_terminal_gets_a_progress_bar(clip, workspace):
    termios = pytest.importorskip("termios")
    screen, terminal = os.openpty()
    termios.tcsetwinsize(terminal, (24, 80))
    shown = b""
    with subprocess.Popen(
        [*FILMSTRIP, clip], cwd=workspace, stderr=terminal, stdout=subprocess.DEVNULL
    ):
        os.close(terminal)
        with contextlib.suppress(OSError):
            while chunk := os.read(screen, 4096):
                shown += chunk
    os.close(screen)
    assert b"clip.mp4" in shown
    assert b"%|" in shown


def test_help_loads_no_heavy_library():
    imports = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "filmstrip", "--help"],
        capture_output=True,
        text=True,
    )
    assert "--effort" in imports.stdout
    assert not {"numpy", "av", "PIL"} & {line.split()[-1] for line in imports.stderr.splitlines()}


def test_a_job_needs_no_torch_no_program_and_no_home(clip, workspace):
    code = (
        "import filmstrip, sys; filmstrip.summarize(sys.argv[1], 1); print('torch' in sys.modules)"
    )
    environment = {"PATH": "", "HOME": str(workspace)}
    assert (
        subprocess.check_output([sys.executable, "-c", code, clip], env=environment, cwd=workspace)
        == b"False\n"
    )
    assert not list(workspace.iterdir())
