"""Five frames from each reference video, beside the peers."""

from pathlib import Path

from benchmarks.harness import FILMSTRIP, Command, print_table, race, thumbnail_filter
from benchmarks.inputs import Inputs

_FAST, _KEYFRAME_PEER = "Filmstrip `--effort fast`", "The same on keyframes only"


def report(inputs: Inputs, repeat_count: int) -> None:
    results = {
        name: race(_tools(inputs.reference(name)), repeat_count)
        for name in ("phone", "export", "long", "iphone", "short")
    }
    rows = [["Tool", *results]]
    for tool in results["phone"]:
        cells = []
        for timings in results.values():
            ours, theirs = timings["Filmstrip"], timings.get(tool)
            if theirs is ours:
                cells.append(f"{ours.seconds:.2f} s, {ours.peak_megabytes:.0f} MB")
            else:
                cells.append(
                    f"{theirs.seconds:.2f} s ({theirs.seconds / ours.seconds:.1f}x)"
                    if theirs
                    else ""
                )
        rows.append([tool, *cells])
    print_table("Whole process; in brackets, how many times as long as Filmstrip", rows)
    raced = {name: timings for name, timings in results.items() if _KEYFRAME_PEER in timings}
    rows = [["How many times as long it takes as", *raced]]
    for ours in ("Filmstrip", _FAST):
        ratios = (one[_KEYFRAME_PEER].seconds / one[ours].seconds for one in raced.values())
        rows.append([ours, *(f"{ratio:.1f}x" for ratio in ratios)])
    print_table("FFmpeg on keyframes only", rows)


def _tools(video: Path) -> dict[str, list[Command]]:
    tools: dict[str, list[Command]] = {
        "Filmstrip": [[FILMSTRIP, video]],
        _FAST: [[FILMSTRIP, video, "--effort", "fast"]],
        "ffmpeg `thumbnail`": [thumbnail_filter(video)],
        _KEYFRAME_PEER: [thumbnail_filter(video, keyframes_only=True)],
        "vcsi": [["vcsi", video, "-g", "5x1", "-s", "30", "-o", "strip.jpg"]],
        "ffmpegthumbnailer, five calls": [
            ["ffmpegthumbnailer", "-p", "-i", video, "-o", f"{n}.jpg", "-s", "480", "-t", f"{n}%"]
            for n in (10, 30, 50, 70, 90)
        ],
    }
    if video.stem == "long":
        # Decoding every frame of it takes minutes.
        del tools["ffmpeg `thumbnail`"]
    if video.stem == "iphone":
        del tools["ffmpeg `thumbnail`"], tools["vcsi"]
    if video.stem == "short":
        # It has too few keyframes to fill a strip.
        del tools[_KEYFRAME_PEER]
    return tools
