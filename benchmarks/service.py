"""The service on loopback: latency, throughput, and resources after mixed calls."""

import contextlib
import random
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import grpc
import psutil

from benchmarks.harness import FILMSTRIP, median_seconds, print_table, race
from benchmarks.inputs import Inputs
from filmstrip.v1 import filmstrip_pb2 as pb
from filmstrip.v1.filmstrip_pb2_grpc import FilmstripServiceStub
from tests import media
from tests.serving import Server, by_path, picks_of, running_server, upload, wait_for

_CLIENT_COUNT = 32
_MIXED_CALL_COUNT = 1000
_CALL_TIMEOUT_S = 300


def report(inputs: Inputs, repeat_count: int) -> None:
    phone = inputs.reference("phone")
    with (
        tempfile.TemporaryDirectory() as folder,
        running_server(Path(folder), "--media-root", phone.parent) as server,
    ):
        _latency_and_throughput(server, phone, 3 * repeat_count)
        _mixed_calls(
            server,
            media.write_video(
                Path(folder, "v.mp4"), media.numbered_frames(20), muxer={"movflags": "faststart"}
            ).read_bytes(),
        )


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


def _mixed_calls(server: Server, video: bytes) -> None:
    def call(kind: str) -> str:
        oversized = pb.SummarizeOptions(video=pb.Source(upload_name="v.mp4", size_bytes=10**12))
        requests = {
            "junk": upload(random.Random(0).randbytes(50_000)),
            "cut off": upload(video[: len(video) * 2 // 3], frame_count=2),
            "oversized": iter([pb.SummarizeRequest(options=oversized)]),
        }.get(kind, upload(video, frame_count=2))
        responses = server.stub.Summarize(requests, timeout=_CALL_TIMEOUT_S)
        with contextlib.suppress(grpc.RpcError):
            for _ in responses:
                if kind == "cancelled":
                    responses.cancel()
        return f"{kind}: {responses.code().name}"

    soak(server, call, ["good", "junk", "cut off", "cancelled", "oversized"])


def soak(server: Server, call: Callable[[str], str], kinds: Sequence[str]) -> None:
    """Show the resources held after calls of random kinds. `call` gives each one's outcome."""

    def resources(label: str) -> list[object]:
        # Fresh workers are smaller than used ones, so every one gets a good call first.
        list(pool.map(call, ["good"] * 8))
        wait_for(lambda: not server.spooled, 10)
        time.sleep(1)
        family = [psutil.Process(server.process.pid), *server.workers]
        megabytes = sum(process.memory_info().rss for process in family) / 1e6
        return [
            label,
            f"{megabytes:.0f} MB",
            sum(p.num_threads() for p in family),
            sum(p.num_fds() for p in family),
            len(list((server.folder / "spool").iterdir())),
        ]

    kinds = random.Random(0).choices(kinds, k=_MIXED_CALL_COUNT)
    rows: list[list[object]] = [["After", "Memory", "Threads", "Descriptors", "Temporary files"]]
    outcomes: Counter[str] = Counter()
    with ThreadPoolExecutor(4) as pool:
        for start, stop in ((0, 100), (100, 500), (500, _MIXED_CALL_COUNT)):
            outcomes.update(pool.map(call, kinds[start:stop]))
            rows.append(resources(f"{stop} calls"))
    print_table(f"Server and workers during mixed calls: {dict(sorted(outcomes.items()))}", rows)
