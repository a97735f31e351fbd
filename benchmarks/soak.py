"""What a server holds after many mixed calls: uploads and URLs that work, fail, stall or change."""

import contextlib
import functools
import random
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import grpc
import psutil

from benchmarks.harness import print_table
from benchmarks.sources import LINE
from filmstrip.v1 import filmstrip_pb2 as pb
from tests import media
from tests.serving import Server, running_server, upload, wait_for
from tests.web import WebServer

_UPLOADS = ("upload", "junk", "cut off", "oversized", "cancelled")
_FAULTS = ("403", "404", "503", "drop", "stall", "trickle", "change", "to /other")
_KINDS = ("URL", "URL", *_UPLOADS, *_FAULTS)
# Many calls only wait for their source.
_WORKER_COUNT = 4
_CALL_TIMEOUT_S = 300


def report(_inputs: object, _repeat_count: int, call_count: int = 1000) -> None:
    kinds = random.Random(0).choices(_KINDS, k=call_count)
    rows: list[list[object]] = [["After", "Memory", "Threads", "Descriptors", "Temporary files"]]
    outcomes: Counter[str] = Counter()
    with contextlib.ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        (folder / "media").mkdir()
        # Lossless, so that it takes several requests and can change between them.
        video = media.write_video(
            folder / "media" / "v.mp4",
            map(media.scene, range(8)),
            options={"qp": "0"},
            muxer={"movflags": "faststart"},
        )
        prefix = f"{stack.enter_context(WebServer(folder, **LINE)).url}/media"
        options = ("--allow-url", prefix, "--workers", _WORKER_COUNT)
        environment = {"FILMSTRIP_URL_STALL_SECONDS": "1", "no_proxy": "127.0.0.1"}
        server = stack.enter_context(running_server(folder, *options, env=environment))
        pool = stack.enter_context(ThreadPoolExecutor(2 * _WORKER_COUNT))
        call = functools.partial(_call, server, f"{prefix}/v.mp4", video.read_bytes())
        for stop in (call_count // 10, call_count // 2, call_count):
            outcomes.update(pool.map(call, kinds[outcomes.total() : stop]))
            # Fresh workers are smaller than used ones, so every one gets a good call first.
            list(pool.map(call, ["URL"] * 4 * _WORKER_COUNT))
            rows.append([f"{stop} calls", *_resources(server)])
    print_table("The server and its workers", rows)
    print_table("How the calls ended", [["Call", "Count"], *sorted(outcomes.items())])


def _call(server: Server, url: str, video: bytes, kind: str) -> str:
    responses = server.stub.Summarize(_requests(url, video, kind), timeout=_CALL_TIMEOUT_S)
    with contextlib.suppress(grpc.RpcError):
        for _ in responses:
            if kind == "cancelled":
                responses.cancel()
    return f"{kind}: {responses.code().name}"


def _requests(url: str, video: bytes, kind: str) -> Iterator[pb.SummarizeRequest]:
    if kind == "oversized":
        source = pb.Source(upload_name="v.mp4", size_bytes=10**12)
    elif kind in _UPLOADS:
        spoiled = {"junk": random.Random(0).randbytes(50_000), "cut off": video[: len(video) // 2]}
        return upload(spoiled.get(kind, video), frame_count=2)
    else:
        source = pb.Source(url=url if kind == "URL" else f"{url}?fault={kind.replace(' ', '+')}")
    return iter([pb.SummarizeRequest(options=pb.SummarizeOptions(video=source, frame_count=2))])


def _resources(server: Server) -> list[object]:
    wait_for(lambda: not server.spooled, 10)
    time.sleep(1)
    family = [psutil.Process(server.process.pid), *server.workers]
    return [
        f"{sum(process.memory_info().rss for process in family) / 1e6:.0f} MB",
        sum(process.num_threads() for process in family),
        sum(process.num_fds() for process in family),
        len(list((server.folder / "spool").iterdir())),
    ]
