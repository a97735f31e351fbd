"""The service on loopback: latency and throughput."""

import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import grpc

from benchmarks.harness import FILMSTRIP, median_seconds, print_table, race
from benchmarks.inputs import Inputs
from filmstrip.v1 import filmstrip_pb2 as pb
from filmstrip.v1.filmstrip_pb2_grpc import FilmstripServiceStub
from tests.serving import Server, by_path, picks_of, running_server, upload

_CLIENT_COUNT = 32
_CALL_TIMEOUT_S = 300


def report(inputs: Inputs, repeat_count: int) -> None:
    phone = inputs.reference("phone")
    with (
        tempfile.TemporaryDirectory() as folder,
        running_server(Path(folder), "--media-root", phone.parent) as server,
    ):
        _latency_and_throughput(server, phone, repeat_count)


def _latency_and_throughput(server: Server, video: Path, count: int) -> None:
    data = video.read_bytes()

    def new_client(_: object = None) -> list[pb.Pick]:
        with grpc.insecure_channel(
            server.address, [("grpc.use_local_subchannel_pool", 1)]
        ) as channel:
            return picks_of(
                FilmstripServiceStub(channel).Summarize(
                    by_path(video.name), timeout=_CALL_TIMEOUT_S
                )
            )

    expected = new_client()
    path_s = median_seconds(new_client, count)
    upload_s = median_seconds(
        lambda: list(server.stub.Summarize(upload(data), timeout=_CALL_TIMEOUT_S)), count
    )
    commands = race(
        {"local": [[FILMSTRIP, video]], "remote": [[FILMSTRIP, video, "--server", server.address]]},
        count,
    )
    started = time.perf_counter()
    with ThreadPoolExecutor(_CLIENT_COUNT) as pool:
        same_count = sum(picks == expected for picks in pool.map(new_client, range(_CLIENT_COUNT)))
    throughput = _CLIENT_COUNT * path_s / (time.perf_counter() - started)
    rows = [
        ["Measure", "Result"],
        ["Command line, local", f"{commands['local'].seconds:.2f} s"],
        ["`Summarize` by path", f"{path_s:.2f} s"],
        [
            f"`Summarize` by upload of {len(data) / 1e6:.0f} MB",
            f"{upload_s:.2f} s ({upload_s / path_s:.2f}x by path)",
        ],
        ["Command line with `--server`", f"{commands['remote'].seconds:.2f} s"],
        [
            f"{_CLIENT_COUNT} clients at once",
            f"{same_count} got the same picks, at {throughput:.0%} of one client's throughput",
        ],
    ]
    print_table("A warm server on the phone input", rows)
