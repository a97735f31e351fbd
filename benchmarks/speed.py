"""Five frames from each reference video, beside the peers."""

from pathlib import Path

from benchmarks.harness import FILMSTRIP, Command, print_table, race, thumbnail_filter
from benchmarks.inputs import Inputs


def report(inputs: Inputs, repeat_count: int) -> None:
    results = {
        name: race(_tools(inputs.reference(name)), repeat_count)
        for name in ("phone", "export", "long", "short")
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


def _tools(video: Path) -> dict[str, list[Command]]:
    tools: dict[str, list[Command]] = {
        "Filmstrip": [[FILMSTRIP, video]],
        "Filmstrip `--effort fast`": [[FILMSTRIP, video, "--effort", "fast"]],
        "ffmpeg `thumbnail`": [thumbnail_filter(video)],
        "The same on keyframes only": [thumbnail_filter(video, keyframes_only=True)],
        "vcsi": [["vcsi", video, "-g", "5x1", "-s", "30", "-o", "strip.jpg"]],
        "ffmpegthumbnailer, five calls": [
            ["ffmpegthumbnailer", "-p", "-i", video, "-o", f"{n}.jpg", "-s", "480", "-t", f"{n}%"]
            for n in (10, 30, 50, 70, 90)
        ],
    }
    if video.stem == "long":
        # Decoding every frame of it takes minutes.
        del tools["ffmpeg `thumbnail`"]
    if video.stem == "short":
        # It has too few keyframes to fill a strip.
        del tools["The same on keyframes only"]
    return tools
