"""Footage that is spoiled except for one stretch in each window: how many picks are clean?"""

import itertools
import re
import subprocess
import tempfile
from pathlib import Path

from benchmarks.harness import FILMSTRIP, picked_times_s, print_table, race, run, thumbnail_filter
from benchmarks.inputs import REFERENCE_CLIPS, WINDOW_COUNT, Inputs, SpoiledVideo

_CLIPS = (
    *REFERENCE_CLIPS,
    "archive_chaplin_bw.mp4",
    "face_talking_expressions.mp4",
    "handheld_frog_ornament.mp4",
    "handheld_crystal_defocus.mp4",
)
_REFERENCE_SEEDS = range(4)


def report(inputs: Inputs, repeat_count: int) -> None:
    methods = ("Filmstrip", "`--effort fast`", "FFmpeg on keyframes", "Uniform sampling")
    rows: list[list[object]] = [["Clean picks", *methods, "Faster than `thumbnail`"]]
    for interval in (30, 250):
        videos = [inputs.spoiled_clip(clip, interval, seed) for seed, clip in enumerate(_CLIPS)]
        times_s = [picked_times_s(run([FILMSTRIP, video.path, "--json"])) for video in videos]
        rows.append([f"540p clips, a keyframe every {interval}", *_shares(videos, times_s, 4), ""])
    for name in ("phone", "export"):
        videos = [inputs.spoiled_reference(name, seed) for seed in _REFERENCE_SEEDS]
        races = [
            race({"ours": [[FILMSTRIP, v.path, "--json"]], "filter": [thumbnail_filter(v.path)]}, 1)
            for v in videos
        ]
        ratios = sorted(timings["filter"].seconds / timings["ours"].seconds for timings in races)
        shares = _shares(videos, [picked_times_s(timings["ours"]) for timings in races], 16)
        rows.append([name, *shares, f"{ratios[0]:.1f}x to {ratios[-1]:.1f}x"])
    print_table("Spoiled footage", rows)


def _shares(videos: list[SpoiledVideo], picks_s: list[list[float]], window_s: int) -> list[str]:
    fast = (run([FILMSTRIP, video.path, "--json", "--effort", "fast"]) for video in videos)
    middles_s = [(window + 0.5) * window_s for window in range(WINDOW_COUNT)]
    methods = (
        picks_s,
        map(picked_times_s, fast),
        (_keyframe_peers_picks_s(video.path) for video in videos),
        itertools.repeat(middles_s),
    )
    total = WINDOW_COUNT * len(videos)
    counts = (sum(map(SpoiledVideo.count_clean, videos, some, strict=False)) for some in methods)
    return [f"{count} of {total} ({count / total:.0%})" for count in counts]


def _keyframe_peers_picks_s(video: Path) -> list[float]:
    """Where keyframes are few, so are its picks."""
    command = thumbnail_filter(video, keyframes_only=True)
    showing = [str(word).replace(",tile=", ",showinfo,tile=") for word in command]
    with tempfile.TemporaryDirectory() as folder:
        log = subprocess.run(showing, cwd=folder, capture_output=True, text=True, check=True).stderr
    return [float(time_s) for time_s in re.findall(r"showinfo.* pts_time:(\S+)", log)]
