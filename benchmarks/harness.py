"""Whole-process timing, and the peers' commands."""

import functools
import json
import math
import os
import statistics
import subprocess
import sys
import tempfile
import time
import timeit
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import ffmpeg

from benchmarks.inputs import WINDOW_COUNT
from filmstrip.export.evaluation import markdown_table

Command = Sequence[str | Path]

FILMSTRIP = str(Path(sys.executable).with_name("filmstrip"))


@dataclass(frozen=True)
class Timing:
    seconds: float
    peak_megabytes: float
    output: str


def run(*commands: Command) -> Timing:
    """Run commands one after another in a scratch folder."""
    peak_kilobytes, output = 0, ""
    with tempfile.TemporaryDirectory() as folder:
        started = time.perf_counter()
        for command in commands:
            # GNU time, because a child's own figure starts from the size of this process.
            timed = ["time", "-f", "%M", *map(os.fspath, command)]
            done = subprocess.run(
                timed, cwd=folder, stdin=subprocess.DEVNULL, capture_output=True, text=True
            )
            if done.returncode:
                raise RuntimeError(f"{command} failed: {done.stderr}")
            peak_kilobytes, output = max(peak_kilobytes, int(done.stderr.split()[-1])), done.stdout
        return Timing(time.perf_counter() - started, peak_kilobytes * 1.024 / 1000, output)


def race(tools: Mapping[str, Sequence[Command]], repeat_count: int) -> dict[str, Timing]:
    """Each tool's median time and highest memory. They take turns, so that noise hits all."""
    rounds = [
        {name: run(*commands) for name, commands in tools.items()} for _ in range(repeat_count)
    ]
    return {
        name: Timing(
            statistics.median(timings[name].seconds for timings in rounds),
            max(timings[name].peak_megabytes for timings in rounds),
            rounds[0][name].output,
        )
        for name in tools
    }


def picked_times_s(timing: Timing) -> list[float]:
    return [frame["time_s"] for frame in json.loads(timing.output)["frames"]]


@functools.cache
def packet_flags(video: Path) -> list[str]:
    probed = ffmpeg.probe(str(video), select_streams="v:0", show_entries="packet=flags")
    return [packet["flags"] for packet in probed["packets"]]


def thumbnail_filter(
    video: Path, count: int = WINDOW_COUNT, *, keyframes_only: bool = False
) -> Command:
    frame_count = sum("K" in flags or not keyframes_only for flags in packet_flags(video))
    skipping = {"discard": "nokey", "skip_frame": "nokey"} if keyframes_only else {}
    source = ffmpeg.input(str(video), **skipping)
    batch_size = max(math.ceil(frame_count / count), 2)
    tiles = f"{min(count, 20)}x{math.ceil(count / 20)}"
    # As -vf, because a complex filter graph makes ffmpeg ignore -discard.
    chain = f"scale=480:-2,thumbnail={batch_size},tile={tiles}"
    return source.output("strip.jpg", vf=chain, vframes=1).overwrite_output().compile()


def median_seconds(call: Callable[[], object], count: int) -> float:
    return statistics.median(timeit.repeat(call, number=1, repeat=count))


def versus(ours: Timing, theirs: Timing) -> list[str]:
    """Cells for our time, a peer's, and how many times as long the peer takes."""
    return [
        f"{ours.seconds:.2f} s, {ours.peak_megabytes:.0f} MB",
        f"{theirs.seconds:.2f} s",
        f"{theirs.seconds / ours.seconds:.2f}x",
    ]


def print_table(title: str, rows: Sequence[Sequence[object]]) -> None:
    print(
        f"\n{title}\n\n{markdown_table([[str(cell) for cell in row] for row in rows])}", flush=True
    )
