"""Videos by URL, through a loopback server that is as slow as a distant store."""

import os
import sys
from pathlib import Path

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
from tests.web import WebServer

LINE = {"delay_s": 0.03, "bits_per_s": 200e6}
_DOWNLOAD = "import sys, urllib.request; urllib.request.urlretrieve(*sys.argv[1:])"


def report(inputs: Inputs, repeat_count: int) -> None:
    os.environ["no_proxy"] = "127.0.0.1"
    videos = [inputs.reference(name) for name in ("long", "phone", "export")]
    with WebServer(inputs.cache, **LINE) as web:
        _report_bytes(web, videos)
        _report_times(web, videos[0], repeat_count)


def _report_bytes(web: WebServer, videos: list[Path]) -> None:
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
    timings = race({"Filmstrip, by URL": [[FILMSTRIP, url]]}, repeat_count)
    # The line sets the time of these, so one run tells it.
    timings["Download, then Filmstrip"] = run(download, [FILMSTRIP, video.name])
    timings["The keyframe peer, by URL"] = run(_keyframe_peer(video, url))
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
