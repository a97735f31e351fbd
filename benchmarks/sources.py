"""Videos by URL, through a loopback server that is as slow as a distant store."""

import contextlib
import os
import sys
import tempfile
from pathlib import Path

import grpc

from benchmarks.harness import (
    FILMSTRIP,
    Command,
    picked_times_s,
    print_table,
    race,
    run,
    thumbnail_filter,
)
from benchmarks.inputs import Inputs
from benchmarks.service import soak
from filmstrip.v1 import filmstrip_pb2 as pb
from tests import media
from tests.serving import running_server
from tests.web import WebServer

_LINE = {"delay_s": 0.03, "bits_per_s": 200e6}
_DOWNLOAD = "import sys, urllib.request; urllib.request.urlretrieve(*sys.argv[1:])"
_CALL_TIMEOUT_S = 300


def report(inputs: Inputs, repeat_count: int) -> None:
    os.environ["no_proxy"] = "127.0.0.1"
    videos = [inputs.reference(name) for name in ("long", "phone", "export")]
    with WebServer(inputs.cache, **_LINE) as web:
        report_bytes(web, videos)
        _report_times(web, videos[0], repeat_count)
    report_mixed_calls()


def report_bytes(web: WebServer, videos: list[Path]) -> None:
    rows: list[list[object]] = [["Input", "Fetched", "Of the file", "Requests", "The file's picks"]]
    for video in videos:
        web.requests.clear(), web.sent_spans.clear()
        remote, local = (
            picked_times_s(run([FILMSTRIP, place, "--json"]))
            for place in (f"{web.url}/{video.name}", video)
        )
        share = web.sent_bytes / video.stat().st_size
        cells = [f"{web.sent_bytes / 1e6:.1f} MB", f"{share:.1%}", len(web.requests)]
        rows.append([video.stem, *cells, "yes" if remote == local else "no"])
    print_table("Bytes fetched for five frames", rows)


def _report_times(web: WebServer, video: Path, repeat_count: int) -> None:
    url = f"{web.url}/{video.name}"
    download = [sys.executable, "-c", _DOWNLOAD, url, video.name]
    timings = race(
        {
            "Filmstrip, by URL": [[FILMSTRIP, url]],
            "Download, then Filmstrip": [download, [FILMSTRIP, video.name]],
            "The keyframe peer, by URL": [_keyframe_peer(video, url)],
        },
        repeat_count,
    )
    ours_s = timings["Filmstrip, by URL"].seconds
    rows = [
        [name, f"{t.seconds:.2f} s", f"{t.seconds / ours_s:.1f}x"] for name, t in timings.items()
    ]
    print_table(f"`{video.stem}` at 30 ms and 200 Mb/s", [["Tool", "Time", "Ratio"], *rows])


def _keyframe_peer(video: Path, url: str) -> Command:
    """It is told the number of keyframes, which it would otherwise have to fetch."""
    return [
        url if part == str(video) else part for part in thumbnail_filter(video, keyframes_only=True)
    ]


def report_mixed_calls() -> None:
    def call(kind: str) -> str:
        fault = {"good": "", "cancelled": "stall", "forbidden": "to /other"}.get(kind, kind)
        video = pb.Source(url=f"{web.url}/media/v.mp4?fault={fault.replace(' ', '+')}")
        request = pb.SummarizeRequest(options=pb.SummarizeOptions(video=video, frame_count=2))
        responses = server.stub.Summarize(iter([request]), timeout=_CALL_TIMEOUT_S)
        with contextlib.suppress(grpc.RpcError):
            for _ in responses:
                if kind == "cancelled":
                    responses.cancel()
        return f"{kind}: {responses.code().name}"

    with tempfile.TemporaryDirectory() as name:
        (folder := Path(name, "media")).mkdir()
        # Lossless, so that it takes several requests and can change between them.
        media.write_video(folder / "v.mp4", map(media.scene, range(8)), options={"qp": "0"})
        environment = {"FILMSTRIP_URL_STALL_SECONDS": "2"}
        with (
            WebServer(Path(name), **_LINE) as web,
            running_server(
                Path(name), "--allow-url", f"{web.url}/media", env=environment
            ) as server,
        ):
            faults = ["403", "404", "503", "drop", "stall", "trickle", "change"]
            soak(server, call, [*["good"] * 3, *faults, "cancelled", "forbidden"])
