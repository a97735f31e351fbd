"""Paths, tokens, limits, cancellation, crashes and the drain."""

import shutil
import threading

import grpc
import pytest
import trustme
from google.rpc import error_details_pb2, status_pb2
from grpc import StatusCode
from grpc_health.v1 import health_pb2, health_pb2_grpc

import filmstrip
from filmstrip.service.address import Address
from filmstrip.service.settings import Settings
from filmstrip.v1 import filmstrip_pb2 as pb
from tests import media
from tests.serving import by_path, picks_of, running_server, upload, wait_for


@pytest.fixture(scope="module")
def server(tmp_path_factory, clip, slow_clip):
    folder = tmp_path_factory.mktemp("secret-place")
    (folder / "media").mkdir()
    for video in (clip, slow_clip):
        shutil.copy(video, folder / "media")
    (folder / "media" / "link.mp4").symlink_to(clip)
    (folder / "media" / "linked").symlink_to(clip.parent)
    (folder / "media" / "junk.mp4").write_text("junk" * 99)
    limits = ("--max-upload-bytes", 3_000_000, "--max-idle-seconds", 2, "--max-calls-in-flight", 3)
    with running_server(
        folder, "--media-root", folder / "media", "--workers", 1, *limits
    ) as running:
        yield running
        assert "Traceback" not in running.log


def refusal(call):
    """The code, the reason and the message that end a call."""
    with pytest.raises(grpc.RpcError) as caught:
        call() if callable(call) else list(call)
    error, info = caught.value, error_details_pb2.ErrorInfo()
    status = status_pb2.Status.FromString(
        dict(error.trailing_metadata())["grpc-status-details-bin"]
    )
    assert status.details[0].Unpack(info)
    assert (status.code, status.message, info.domain) == (
        error.code().value[0],
        error.details(),
        "filmstrip",
    )
    assert "secret-place" not in error.details()
    return error.code(), info.reason, error.details()


def start_slow_call(server, slow_clip, **call_options):
    call = server.stub.Summarize(upload(slow_clip.read_bytes(), frame_count=4000), **call_options)
    next(response for response in call if response.HasField("pick"))
    return call


def assert_still_serving(server):
    assert len(picks_of(server.stub.Summarize(by_path("clip.mp4", frame_count=1)))) == 1
    wait_for(lambda: not server.spooled, 5)


@pytest.mark.parametrize(
    "path", ["../log", "../absent", "link.mp4", "linked/clip.mp4", "/", "a\0b"]
)
def test_nothing_outside_the_media_root_is_read(server, path):
    assert refusal(server.stub.Summarize(by_path(path)))[:2] == (
        StatusCode.PERMISSION_DENIED,
        "PATH_FORBIDDEN",
    )


def test_no_path_is_read_without_a_media_root(tmp_path, clip):
    with running_server(tmp_path) as bare:
        assert "no --media-root" in refusal(bare.stub.Summarize(by_path(clip)))[2]


@pytest.mark.parametrize(
    ("requests", "code", "cause"),
    [
        (by_path("absent.mp4"), StatusCode.NOT_FOUND, "absent.mp4: no such file"),
        (by_path("junk.mp4"), StatusCode.INVALID_ARGUMENT, "junk.mp4: is not a video"),
        (by_path("clip.mp4", frame_count=0), StatusCode.INVALID_ARGUMENT, "n is 0"),
        (by_path("clip.mp4", frame_count=10_001), StatusCode.RESOURCE_EXHAUSTED, "10,000"),
        (by_path("clip.mp4", effort=9), StatusCode.INVALID_ARGUMENT, "effort is 9"),
        (upload(b"", "../../a.mp4"), StatusCode.INVALID_ARGUMENT, "the file is empty"),
        (upload(bytes(3_000_001)), StatusCode.RESOURCE_EXHAUSTED, "3,000,000 bytes"),
        (
            upload(b"ffconcat version 1.0\nfile ../../media/clip.mp4\n"),
            StatusCode.INVALID_ARGUMENT,
            "playlist",
        ),
        (iter([]), StatusCode.INVALID_ARGUMENT, "first message"),
        (
            iter([*by_path("clip.mp4"), pb.SummarizeRequest(chunk=b"x")]),
            StatusCode.INVALID_ARGUMENT,
            "no upload",
        ),
    ],
)
def test_a_bad_call_gets_the_right_code_and_cause(server, requests, code, cause):
    found_code, _, message = refusal(server.stub.Summarize(requests))
    assert (found_code, cause in message) == (code, True)
    wait_for(lambda: not server.spooled, 5)


@pytest.mark.parametrize(
    ("sources", "cause"),
    [
        ([pb.Source(path="junk.mp4")] * 1001, "limit of 1,000 photos"),
        ([pb.Source(upload_name="a.jpg", size_bytes=10**12)], "3,000,000 bytes"),
        ([pb.Source(upload_name="a.jpg", size_bytes=10)], "0 bytes came"),
        ([pb.Source(path="junk.mp4")], "junk.mp4: is not a photo"),
        ([], "at least one"),
    ],
)
def test_a_bad_series_is_refused(server, sources, cause):
    requests = (pb.RankSeriesRequest(photo=source) for source in sources)
    assert cause in refusal(lambda: server.stub.RankSeries(requests))[2]


def test_idle_uploads_fill_the_server_only_until_their_limit(server):
    release = threading.Event()

    def stalled():
        yield from upload(b"start")
        release.wait(30)

    calls = [server.stub.Summarize(stalled()) for _ in range(3)]
    wait_for(lambda: len(server.spooled) == 3)
    assert refusal(server.stub.Summarize(by_path("clip.mp4"))) == (
        StatusCode.RESOURCE_EXHAUSTED,
        "SERVER_BUSY",
        "the server is at its limit of 3 calls in flight",
    )
    assert {refusal(call)[::2] for call in calls} == {
        (StatusCode.DEADLINE_EXCEEDED, "the client sent nothing for 2 s, which is the limit")
    }
    release.set()
    assert_still_serving(server)


@pytest.mark.parametrize("ending", ["cancel", "deadline"])
def test_an_abandoned_call_stops_its_decoder_and_leaves_no_file(server, slow_clip, ending):
    assert_still_serving(server)
    [worker] = server.workers
    call = start_slow_call(server, slow_clip, timeout=3 if ending == "deadline" else None)
    if ending == "cancel":
        call.cancel()
    with pytest.raises(grpc.RpcError):
        list(call)
    wait_for(lambda: not worker.is_running() and not server.spooled, 5)
    assert_still_serving(server)


def test_a_crash_costs_only_its_own_call(server, slow_clip):
    call = start_slow_call(server, slow_clip)
    queued = server.stub.Summarize(by_path("clip.mp4", frame_count=2))
    server.workers[0].kill()
    assert refusal(call)[:2] == (StatusCode.INTERNAL, "WORKER_CRASHED")
    assert len(picks_of(queued)) == 2


@pytest.mark.parametrize(
    ("limit", "cause"), [("stall", "no progress for 4 s"), ("call", "over the limit of 4 s")]
)
def test_a_hung_worker_is_replaced(tmp_path, slow_clip, limit, cause):
    with running_server(tmp_path, "--workers", 1, f"--max-{limit}-seconds", 4) as server:
        call = start_slow_call(server, slow_clip)
        [worker] = server.workers
        worker.suspend()
        assert cause in refusal(call)[2]
        wait_for(lambda: len(server.workers) == 1 and server.workers != [worker], 5)


def test_sigterm_lets_a_call_finish_and_exits_zero(tmp_path):
    video = media.write_video(tmp_path / "v.mp4", media.numbered_frames(40))
    with running_server(tmp_path, "--workers", 1, "--drain-seconds", 600) as server:
        workers = server.workers
        call = server.stub.Summarize(upload(video.read_bytes(), frame_count=40))
        next(call)
        server.process.terminate()
        assert len(picks_of(call)) == 40
        assert server.process.wait(30) == 0
        assert not server.spooled
        assert not any(worker.is_running() for worker in workers)


def test_tls_and_a_token(tmp_path, run, series):
    authority = trustme.CA()
    certificate = authority.issue_cert("127.0.0.1")
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    certificate.cert_chain_pems[0].write_to_path(tmp_path / "cert.pem")
    certificate.private_key_pem.write_to_path(tmp_path / "key.pem")
    (tmp_path / "token").write_text("sesame\n")
    token = ("--token-file", tmp_path / "token")
    with running_server(
        tmp_path, "--tls-cert", tmp_path / "cert.pem", "--tls-key", tmp_path / "key.pem", *token
    ) as server:
        secure = ("rank", *series, "--server", server.address, "--tls-ca", tmp_path / "ca.pem")
        assert run(*secure, *token).stdout == run("rank", *series).stdout != ""
        assert "needs a token" in run(*secure).stderr
        assert (
            "cannot be reached" in run("rank", *series, "--server", server.address, *token).stderr
        )
        with (
            filmstrip.Client(server.address, token="wrong", tls_ca=tmp_path / "ca.pem") as client,
            pytest.raises(filmstrip.ServerError, match="token"),
        ):
            client.model_info()
        with grpc.secure_channel(
            server.address, grpc.ssl_channel_credentials(authority.cert_pem.bytes())
        ) as channel:
            answer = health_pb2_grpc.HealthStub(channel).Check(health_pb2.HealthCheckRequest())
        assert answer.status == answer.SERVING
        assert "sesame" not in server.log


@pytest.mark.parametrize("host", ["0.0.0.0", "[::]", "media.example"])
@pytest.mark.parametrize("half_safe", [{}, {"token": "sesame"}, {"tls_cert": "c", "tls_key": "k"}])
def test_settings_refuse_other_addresses_without_both_tls_and_a_token(host, half_safe):
    with pytest.raises(filmstrip.OptionError, match="--open-to-anyone"):
        Settings(listen=Address(host, 50051), **half_safe)
    assert (
        Settings(listen=Address(host, 50051), open_to_anyone=True, **half_safe).listen.host == host
    )


def test_a_token_is_never_sent_in_the_clear():
    with pytest.raises(filmstrip.OptionError, match="unencrypted"):
        filmstrip.Client("media.example:50051", token="sesame", tls=False)


def test_a_port_in_use_is_one_line(server, run):
    result = run("serve", "--listen", server.address)
    assert (result.returncode, len(result.stderr.splitlines())) == (1, 1)
    assert "in use" in result.stderr
