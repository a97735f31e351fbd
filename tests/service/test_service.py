"""The service gives a local run's results, to our client and to stock ones."""

import io
import itertools
import json
import shutil
import subprocess
import sys
import urllib.request
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from grpc_health.v1 import health_pb2, health_pb2_grpc
from PIL import Image

import filmstrip
from filmstrip.export.formats import FORMATS
from filmstrip.v1 import filmstrip_pb2 as pb
from tests import ROOT, media
from tests.albums import contents
from tests.serving import by_path, picks_of, running_server, upload, wait_for


@pytest.fixture(scope="module")
def server(tmp_path_factory, clip):
    options = ("--media-root", clip.parent, "--metrics", "127.0.0.1:0")
    with running_server(
        tmp_path_factory.mktemp("server"), *options, command=(sys.executable, ROOT / "server.py")
    ) as running:
        yield running


@pytest.fixture
def client(server):
    with filmstrip.Client(server.address) as connected:
        yield connected


def test_the_command_line_gives_the_same_output_and_files(server, run, clip, workspace):
    options = (
        clip,
        "-n",
        3,
        "--start",
        31 / 30,
        "--end",
        4.21,
        "--compare",
        "--frames",
        "stills",
        "--json",
        "-o",
        "strip.png",
    )
    results = []
    for place in ((), ("--server", server.address)):
        report = run(*options, *place).stdout
        results.append((report, {path.name: path.read_bytes() for path in workspace.rglob("*.*")}))
        shutil.rmtree(workspace / "stills")
        (workspace / "strip.png").unlink()
    assert len(results[0][1]) == 4
    assert results[0] == results[1]


def test_a_path_gives_the_same_picks_as_an_upload(client, clip):
    assert (
        client.summarize(clip.name, 2, on_server=True)
        == client.summarize(clip, 2)
        == filmstrip.summarize(clip, 2)
    )


def test_photos_get_the_same_results(client, series):
    assert client.rank_series(series) == filmstrip.rank_series(series)
    assert client.score_photos(series, tags="Red, sky") == filmstrip.score_photos(
        series, tags="Red, sky"
    )


@pytest.mark.parametrize(
    "options",
    [{"every_s": 2, "enhance": True}, {"shots": True, "lut": "dim.cube"}, {"poster": True}],
)
def test_every_option_and_export_is_that_of_a_local_run(
    client, clip, options, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    Path("dim.cube").write_text("LUT_1D_SIZE 2\n0 0 0\n0.7 0.7 0.7\n")
    outputs = [tmp_path / "out" / f"v{extension}" for extension in FORMATS]
    results = []
    for summarize in (filmstrip.summarize, client.summarize):
        summary = summarize(clip, output=outputs, effort="fast", **options)
        results.append((summary, contents(tmp_path / "out")))
        shutil.rmtree(tmp_path / "out")
    assert results[0] == results[1]


def test_a_stock_client_can_ask_for_exports(server, clip):
    request = by_path(clip.name, frame_count=1, export_names=["m.edl", "s.vtt"], video_uri="x")
    chunks = [r.file for r in server.stub.Summarize(request) if r.file.role == pb.FILE_ROLE_EXPORT]
    files = {chunk.name: chunk.data for chunk in chunks}
    assert list(files) == ["m.edl", "s-sheet0.jpg", "s.vtt"]
    assert (files["m.edl"][:15], files["s.vtt"][:6]) == (b"TITLE: clip.mp4", b"WEBVTT")


def test_every_sample_video_gets_the_local_result(client, shared_data, subtests):
    def outcome(summarize, video):
        try:
            return summarize(video, 1, effort="fast", end_s=1.3)
        except filmstrip.InputError as error:
            return str(error)

    for video in sorted((shared_data / "video-formats").iterdir()):
        with subtests.test(video.name):
            assert outcome(client.summarize, video) == outcome(filmstrip.summarize, video)


def test_enhance_gives_the_same_result_however_large(client, tmp_path):
    dark = media.scene(3, (1800, 1200)).point(lambda level: level * 0.45)
    dark.save(tmp_path / "dark.tif")
    options = {"aspect": "4:3", "compare": tmp_path / "both.jpg", "force": True}
    remote = client.enhance(tmp_path / "dark.tif", **options)
    assert remote == filmstrip.enhance(tmp_path / "dark.tif", **options)
    assert (len(remote.data) > 4 << 20, "brighter" in remote.changes) == (True, True)


def test_errors_and_warnings_are_those_of_a_local_run(client, tmp_path):
    (tmp_path / "junk.mp4").write_text("junk" * 99)
    with pytest.raises(filmstrip.InputError) as local:
        filmstrip.summarize(tmp_path / "junk.mp4")
    with pytest.raises(filmstrip.InputError) as remote:
        client.summarize(tmp_path / "junk.mp4")
    assert str(remote.value) == str(local.value)
    assert (
        "only 2"
        in client.summarize(
            media.write_video(tmp_path / "v.mp4", media.numbered_frames(2))
        ).warnings[0]
    )


def test_progress_comes_first_then_picks_in_order_then_the_strip(server, clip):
    responses = list(server.stub.Summarize(by_path(clip.name)))
    kinds = [kind for kind, _ in itertools.groupby(r.WhichOneof("event") for r in responses)]
    assert kinds == ["progress", "pick", "report", "file"]
    times_s = [pick.time.start_offset.ToNanoseconds() / 1e9 for pick in picks_of(responses)]
    assert [int(time_s) for time_s in times_s] == [0, 1, 2, 3, 4]
    assert Image.open(io.BytesIO(responses[-1].file.data)).format == "JPEG"


def test_files_over_four_mebibytes_pass_both_ways_on_a_stock_channel(server, tmp_path):
    noise = Image.fromarray(np.random.default_rng(0).integers(0, 256, (1440, 2560, 3), np.uint8))
    video = media.write_video(
        tmp_path / "v.mp4", [noise], options={"qp": "0", "preset": "ultrafast"}
    )
    responses = server.stub.Summarize(
        upload(video.read_bytes(), still_format=pb.PICTURE_FORMAT_PNG)
    )
    still = b"".join(r.file.data for r in responses if r.file.role == pb.FILE_ROLE_STILL)
    assert min(len(still), video.stat().st_size) > 4 << 20
    assert Image.open(io.BytesIO(still)).convert("L").size == (2560, 1440)


def test_concurrent_clients_get_the_single_clients_picks(client, clip):
    with ThreadPoolExecutor(6) as pool:
        summaries = list(pool.map(lambda _: client.summarize(clip, 1), range(6)))
    assert summaries == [client.summarize(clip, 1)] * 6


def test_health_model_info_log_and_metrics(server, client):
    for name in ("", "filmstrip.v1.FilmstripService"):
        answer = health_pb2_grpc.HealthStub(server.channel).Check(
            health_pb2.HealthCheckRequest(service=name)
        )
        assert answer.status == answer.SERVING
    info = client.model_info()
    assert (info.version, info.encoder, info.limits["photo_count"]) == (
        filmstrip.__version__,
        "mobilenet",
        1000,
    )
    assert wait_for(lambda: server.log.count("GetModelInfo OK")) == 1
    with urllib.request.urlopen(server.log.split("metrics on ")[1].split()[0]) as page:
        assert b'filmstrip_calls_total{code="OK",method="GetModelInfo"} 1.0' in page.read()


def test_the_torch_path_serves_calls(tmp_path, series):
    pytest.importorskip("timm", reason="needs the gpu extra")
    code = (
        "import triage_model.runtime.judge as j, triage_model.runtime.torch_judge as t;"
        "from filmstrip.cli.main import run;"
        "j.load_judge = lambda *_, **__: t.TorchJudge(j.open_model_folder(), 'auto'); run()"
    )
    with (
        running_server(tmp_path, command=(sys.executable, "-c", code, "serve")) as server,
        filmstrip.Client(server.address) as client,
    ):
        remote, local = client.rank_series(series), filmstrip.rank_series(series)
    assert [p.path for p in remote.photos] == [p.path for p in local.photos]
    assert [p.score for p in remote.photos] == pytest.approx(
        [p.score for p in local.photos], abs=0.01
    )


@pytest.mark.skipif(not shutil.which("grpcurl"), reason="needs grpcurl")
def test_grpcurl_works_through_reflection(server, clip):
    request = {
        "options": {
            "video": {"path": clip.name},
            "frame_count": 3,
            "strip_format": "PICTURE_FORMAT_NONE",
        }
    }
    command = [
        "grpcurl",
        "-plaintext",
        "-d",
        json.dumps(request),
        server.address,
        "filmstrip.v1.FilmstripService/Summarize",
    ]
    assert subprocess.check_output(command, text=True).count('"timecode"') == 3


@pytest.mark.skipif(
    not (ROOT / "examples/node/node_modules").is_dir(), reason="needs npm install in examples/node"
)
def test_the_node_example_works(server, clip, tmp_path):
    command = [
        "node",
        ROOT / "examples/node/summarize.mjs",
        clip,
        tmp_path / "strip.jpg",
        server.address,
    ]
    timecodes = [
        line.split()[0] for line in subprocess.check_output(command, text=True).splitlines()
    ]
    assert timecodes == [pick.timecode for pick in filmstrip.summarize(clip).frames]
    assert Image.open(tmp_path / "strip.jpg").width > 1000
