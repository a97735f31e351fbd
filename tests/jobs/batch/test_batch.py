"""Libraries, in local processes and on a real Dask cluster."""

import contextlib
import functools
import json
import os
import shutil
import signal
import subprocess
import sys
import threading
from concurrent.futures import CancelledError, ThreadPoolExecutor
from types import SimpleNamespace

import numpy as np
import psutil
import pytest

import filmstrip
from filmstrip.jobs.batch import executors
from tests import media
from tests.albums import contents
from tests.conftest import FILMSTRIP
from tests.serving import wait_for
from triage_model.runtime.model_folder import open_model_folder

QUICK = {"n": np.int64(2), "effort": "fast", "workers": 1}


@pytest.fixture
def library(tmp_path):
    folder = tmp_path / "library"
    for first, name in enumerate(("a/clip.mp4", "b/clip.mp4", "b/clip.mkv")):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        media.write_video(folder / name, media.numbered_frames(8, first=100 * first))
    (folder / "notes.txt").write_text("no video")
    return folder


@pytest.fixture
def large_library(tmp_path, clip):
    (tmp_path / "large").mkdir()
    for number in range(10):
        shutil.copy(clip, tmp_path / "large" / f"{number}.mp4")
    return tmp_path / "large"


def picks_in(folder):
    records = folder.rglob("*.filmstrip.json")
    return {p.relative_to(folder): json.loads(p.read_bytes())["frames"] for p in records}


def decoding_children(process):
    found = []
    for child in process.children(recursive=True):
        with contextlib.suppress(psutil.Error):
            if any(file.path.endswith(".mp4") for file in child.open_files()):
                found.append(child)
    return found


def test_the_layout_is_mirrored_and_a_failure_costs_only_itself(run, library, workspace):
    (library / "junk.mov").write_text("junk" * 99)
    result = run("batch", library, "-o", "out", "-n", 2, "--format", "jpg", "--format", "otio")
    assert (result.returncode, result.stdout) == (1, "Done: 3  Skipped: 0  Failed: 1\n")
    assert "junk.mov: is not a video" in result.stderr
    assert sorted(str(path.relative_to(workspace / "out")) for path in contents(workspace)) == [
        f"{video}.filmstrip.{extension}"
        for video in ("a/clip.mp4", "b/clip.mkv", "b/clip.mp4")
        for extension in ("jpg", "json", "otio")
    ]
    record = json.loads((workspace / "out/b/clip.mkv.filmstrip.json").read_bytes())
    alone = filmstrip.summarize(library / "b/clip.mkv", 2)
    assert [frame["time_s"] for frame in record["frames"]] == [p.time_s for p in alone.frames]


def test_folders_with_equal_names_inside_never_collide(library, tmp_path):
    filmstrip.batch([library / "a", library / "b"], tmp_path / "out", **QUICK)
    assert len(picks_in(tmp_path / "out")) == 3
    filmstrip.batch(library / "a", tmp_path / "other", **QUICK)
    [failure] = filmstrip.batch(library / "b", tmp_path / "other", **QUICK).failures
    assert "belongs to" in failure.cause


def test_work_is_redone_only_when_something_changed(library, tmp_path, renamed_model):
    def redone(**changes):
        report = filmstrip.batch(library, tmp_path / "out", **QUICK | changes)
        assert len(report.done) + len(report.skipped) == 3
        return [str(path.relative_to(library)) for path in report.done]

    assert (len(redone()), redone()) == (3, [])
    media.write_video(library / "a/clip.mp4", media.numbered_frames(9))
    (tmp_path / "out/b/clip.mkv.filmstrip.jpg").unlink()
    assert redone() == ["a/clip.mp4", "b/clip.mkv"]
    (tmp_path / "out/a/clip.mp4.filmstrip.json").write_text('{"format_version": 1, "source": ""}')
    assert redone() == ["a/clip.mp4"]
    assert len(redone(n=3)) == len(redone(n=3, model=renamed_model)) == 3


def test_ctrl_c_at_any_moment_ends_a_batch_quietly(large_library, tmp_path):
    output = tmp_path / "out"
    command = [*FILMSTRIP, "batch", large_library, "-o", output, "-n", "100"]
    for has_begun in (psutil.Process.children, lambda _: list(output.glob(".*.part"))):
        with subprocess.Popen(command, stderr=subprocess.PIPE, process_group=0) as process:
            wait_for(functools.partial(has_begun, psutil.Process(process.pid)))
            os.killpg(process.pid, signal.SIGINT)
            assert process.stderr.read() == b"filmstrip: interrupted\n"
        assert not list(output.glob(".*.part"))


def test_a_batch_can_be_cancelled(large_library, tmp_path):
    cancel, others = threading.Event(), psutil.Process().children()
    with pytest.raises(CancelledError):
        filmstrip.batch(
            large_library, tmp_path / "out", cancel=cancel, on_progress=lambda _: cancel.set()
        )
    assert 0 < len(picks_in(tmp_path / "out")) < 10
    assert psutil.Process().children() == others


def test_on_a_card_the_workers_share_the_batchs_own_model(library, tmp_path, monkeypatch):
    """The torch judge on the CPU stands in for one on a card."""
    pytest.importorskip("timm", reason="needs the gpu extra")
    from triage_model.runtime.torch_judge import TorchJudge

    judge, asked = TorchJudge(open_model_folder(), "cpu"), []
    card = SimpleNamespace(device="cuda", fingerprint=judge.fingerprint, compare=judge.compare)
    card.assess = lambda picture: asked.append(picture) or judge.assess(picture)
    monkeypatch.setattr(executors, "has_cuda_card", lambda: True)
    monkeypatch.setattr(executors, "load_judge", lambda *_, **__: card)
    assert len(filmstrip.batch(library, tmp_path / "out", **QUICK | {"workers": 2}).done) == 3
    assert len(asked) >= 3 * QUICK["n"]


def test_a_killed_batch_goes_on_where_it_stopped(large_library, tmp_path):
    output = tmp_path / "out"
    with subprocess.Popen([*FILMSTRIP, "batch", large_library, "-o", output, "-n", "1"]) as process:
        wait_for(lambda: len(list(output.glob("*.json"))) >= 2)
        children = psutil.Process(process.pid).children()
        process.kill()
    wait_for(lambda: not any(c.is_running() and c.status() != "zombie" for c in children))
    report = filmstrip.batch(large_library, output, n=1)
    assert (len(report.skipped) >= 2, len(report.done) > 0, report.failures) == (True, True, ())
    assert len(list(output.iterdir())) == 20


@pytest.mark.parametrize(
    ("fault", "cause"), [(signal.SIGSEGV, "crashed"), (signal.SIGSTOP, "made no progress for 4 s")]
)
def test_a_crash_or_a_hang_costs_one_video(library, slow_clip, tmp_path, fault, cause):
    shutil.copy(slow_clip, library / "slow.mp4")
    with ThreadPoolExecutor() as pool:
        options = {"n": 100, "workers": 1, "stall_s": 4}
        running = pool.submit(filmstrip.batch, library, tmp_path / "out", **options)
        wait_for(lambda: decoding_children(psutil.Process()))[0].send_signal(fault)
    [failure] = running.result().failures
    assert (failure.path.name, len(running.result().done)) == ("slow.mp4", 3)
    assert cause in failure.cause


@pytest.fixture
def cluster(tmp_path):
    """The scheduler's address, and its two workers."""
    pytest.importorskip("distributed", reason="needs the cluster extra")
    local = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")
    settings = tmp_path / "scheduler.json"
    with contextlib.ExitStack() as stack:

        def start(*arguments):
            command = [sys.executable, "-m", "dask", *arguments, *local]
            process = stack.enter_context(
                subprocess.Popen([*command, "--scheduler-file", settings], cwd=os.sep)
            )
            stack.callback(process.kill)
            return psutil.Process(process.pid)

        start("scheduler", "--port", "0")
        workers = [start("worker", "--nthreads", "1", "--no-nanny") for _ in range(2)]
        wait_for(lambda: settings.exists() and settings.read_text().endswith("}"))
        yield json.loads(settings.read_text())["address"], workers


def test_a_cluster_gives_the_same_picks_though_a_worker_dies(cluster, large_library, tmp_path):
    address, workers = cluster
    with ThreadPoolExecutor() as pool:
        running = pool.submit(
            filmstrip.batch, large_library, tmp_path / "far", n=1, scheduler=address
        )
        wait_for(lambda: decoding_children(workers[0]))
        workers[0].kill()
    assert (len(running.result().done), running.result().failures) == (10, ())
    filmstrip.batch(large_library, tmp_path / "near", n=1)
    assert picks_in(tmp_path / "far") == picks_in(tmp_path / "near")
    assert len(workers[1].children()) == 1
