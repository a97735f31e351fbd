"""What an operator relies on: URLs, the log, the metrics, the environment and the disk."""

import asyncio
import contextlib
import json
import queue
import shutil
import urllib.request
from types import SimpleNamespace

import grpc
import pytest
from grpc_health.v1 import health_pb2, health_pb2_grpc

import filmstrip
from filmstrip.service import spool
from filmstrip.service.intake import Intake
from filmstrip.service.settings import Settings
from filmstrip.service.status import BusyError
from filmstrip.sources.url import ForbiddenUrlError
from filmstrip.v1 import filmstrip_pb2 as pb
from tests import media
from tests.serving import by_path, running_server, upload, wait_for
from tests.web import WebServer


@pytest.fixture(scope="module")
def web(tmp_path_factory, clip):
    folder = tmp_path_factory.mktemp("web")
    for name in ("media", "private"):
        (folder / name).mkdir()
        shutil.copy(clip, folder / name)
    media.scene().save(folder / "media" / "a.jpg")
    with WebServer(folder) as running:
        yield running


@pytest.fixture(scope="module")
def server(tmp_path_factory, web):
    settings = {"ALLOW_URL": f"{web.url}/media {web.url}/more", "METRICS": "127.0.0.1:0"}
    settings |= {"LOG_FORMAT": "json", "WORKERS": "3", "MAX_CALLS_IN_FLIGHT": "7"}
    environment = {f"FILMSTRIP_{name}": value for name, value in settings.items()}
    with running_server(tmp_path_factory.mktemp("server"), "--workers", 1, env=environment) as one:
        yield one
        assert "sesame" not in one.log


@pytest.fixture
def client(server):
    with filmstrip.Client(server.address) as connected:
        yield connected


def log_lines(server):
    return [json.loads(line) for line in server.log.splitlines()]


def metric(server, name):
    address = next(line["message"] for line in log_lines(server) if "metrics on" in line["message"])
    with urllib.request.urlopen(address.split()[-1]) as page:
        return float(page.read().decode().split(f"\nfilmstrip_{name} ")[1].split()[0])


def test_the_environment_sets_options_and_arguments_win(server, client):
    assert (client.model_info().limits["calls_in_flight"], len(server.workers)) == (7, 1)


def test_urls_and_bytes_give_a_local_files_results(server, client, web, clip):
    before = metric(server, "fetched_bytes_total")
    frames = filmstrip.summarize(clip, 2).frames
    assert client.summarize(f"{web.url}/media/clip.mp4?sig=sesame", 2).frames == frames
    wait_for(lambda: metric(server, "fetched_bytes_total") - before == clip.stat().st_size, 10)
    assert client.summarize(clip.read_bytes(), 2).frames == frames
    assert metric(server, "queue_seconds_count") >= 2
    url, path = f"{web.url}/media/a.jpg", web.folder / "media" / "a.jpg"
    scores = client.score_photos([f"{url}?sig=sesame", path.read_bytes(), path]).photos
    assert [photo.path for photo in scores] == [url, "photo 2", path]
    assert len({photo.score for photo in scores}) == 1


def test_nothing_outside_the_prefixes_is_fetched(client, web):
    web.requests.clear()
    for path in ("private/clip.mp4", "media/../private/clip.mp4", "media/..%2fprivate/clip.mp4"):
        with pytest.raises(ForbiddenUrlError, match="none of the server's"):
            client.summarize(f"{web.url}/{path}?sig=sesame")
    assert not web.requests
    web.faults.append("to /private/clip.mp4")
    with pytest.raises(ForbiddenUrlError, match="redirected outside"):
        client.summarize(f"{web.url}/media/clip.mp4")
    assert len(web.requests) == 1
    with pytest.raises(ForbiddenUrlError, match="no --allow-url"):
        Intake(Settings(), spool.Disk()).begin(pb.Source(url=f"{web.url}/media/clip.mp4"))


def test_a_source_that_may_recover_is_unavailable(server, web):
    web.faults += ["drop", "change"]
    options = pb.SummarizeOptions(video=pb.Source(url=f"{web.url}/media/clip.mp4"))
    with pytest.raises(grpc.RpcError, match="changed while") as caught:
        list(server.stub.Summarize(iter([pb.SummarizeRequest(options=options)])))
    assert caught.value.code() == grpc.StatusCode.UNAVAILABLE


def test_a_failed_calls_line_has_its_file_reason_and_request_id(server):
    call = server.stub.Summarize(by_path("a\nb.mp4"), metadata=[("x-request-id", "job-7")])
    with pytest.raises(grpc.RpcError):
        list(call)
    assert dict(call.trailing_metadata())["x-request-id"] == "job-7"
    [line] = wait_for(
        lambda: [one for one in log_lines(server) if one.get("request_id") == "job-7"]
    )
    assert (line["files"], line["reason"]) == (["a\nb.mp4"], "PATH_FORBIDDEN")
    assert "--media-root" in line["error"]


def test_cancelling_a_task_stops_its_call_and_leaves_no_file(server, web, clip, tmp_path):
    async def cancel_one_and_finish_another():
        async with filmstrip.AsyncClient(server.address) as client:
            url = f"{web.url}/media/clip.mp4?fault=stall"
            task = asyncio.create_task(client.summarize(url, output=tmp_path / "out" / "a.jpg"))
            await asyncio.to_thread(wait_for, lambda: web.requests)
            task.cancel()
            with pytest.raises(asyncio.CancelledError):
                await task
            assert not (tmp_path / "out").exists()
            return await client.summarize(clip, 1, on_progress=shares.append)

    web.requests.clear()
    shares, restart_count = [], metric(server, "worker_restarts_total")
    assert asyncio.run(cancel_one_and_finish_another()) == filmstrip.summarize(clip, 1)
    assert (shares[-1], metric(server, "worker_restarts_total")) == (1, restart_count + 1)


def test_uploads_are_admitted_against_what_others_have_declared(monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=1000))
    disk = spool.Disk()
    first, second, third = (Intake(Settings(), disk) for _ in range(3))
    first.begin(pb.Source(upload_name="a.mp4", size_bytes=800))
    with pytest.raises(BusyError, match="no room"):
        second.begin(pb.Source(upload_name="b.mp4", size_bytes=800))
    third.begin(pb.Source(upload_name="undeclared.mp4"))
    with pytest.raises(BusyError, match="no room"):
        asyncio.run(third.add(bytes(300)))
    first.close(), third.close()
    second.begin(pb.Source(upload_name="b.mp4", size_bytes=800))
    second.close()


def test_uploads_do_not_outlive_a_killed_server_nor_does_a_watch_hold_the_next(tmp_path):
    def start_upload(server):
        requests = queue.SimpleQueue()
        requests.put(next(upload(b"")))
        stack.callback(requests.put, None)
        calls.append(server.stub.Summarize(iter(requests.get, None)))
        wait_for(lambda: any((folder / "0.mp4").exists() for folder in server.spooled))

    calls, options = [], (tmp_path, "--workers", 1, "--drain-seconds", 600)
    with contextlib.ExitStack() as stack:
        with running_server(*options) as server:
            start_upload(server)
            for process in (*server.workers, server.process):
                process.kill()
        assert server.spooled
        with running_server(*options) as server:
            assert not server.spooled
            start_upload(server)
            server.process.kill()
            wait_for(lambda: not server.spooled, 30)
    with running_server(*options) as server:
        watch = health_pb2_grpc.HealthStub(server.channel).Watch(health_pb2.HealthCheckRequest())
        assert next(watch).status == health_pb2.HealthCheckResponse.SERVING
        server.process.terminate()
        assert next(watch).status == health_pb2.HealthCheckResponse.NOT_SERVING
        assert server.process.wait(30) == 0
