"""How well and how fast `--shots` finds cuts, dissolves and fades, beside PySceneDetect."""

import csv
import sys
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import scenedetect

import filmstrip
from benchmarks.harness import FILMSTRIP, Command, print_table, race, versus
from benchmarks.inputs import Inputs
from benchmarks.splices import Joint, make_splice

type Labelled = tuple[Path, list[range]]
"""A video, and the mixed frames of each transition. A cut has none."""

_SEEDS = (101, 102, 103)
_JOINTS: tuple[Joint, ...] = ("cut", "dissolve", "fade")
_TOLERANCE_FRAMES = 2
_PEERS = {
    "adaptive": lambda: [scenedetect.AdaptiveDetector()],
    "content and threshold": lambda: [
        scenedetect.ContentDetector(),
        scenedetect.ThresholdDetector(),
    ],
}


def report(inputs: Inputs, repeat_count: int) -> None:
    report_accuracy(inputs)
    videos = {
        "export": inputs.reference("export"),
        "Dissolves, 720p": make_splice(
            inputs.footage, inputs.cache, 0, "dissolve", height_px=720
        ).path,
        **{video.name: video for video, _ in _broadcasts(inputs)},
    }
    rows: list[Sequence[object]] = [["Video", "Filmstrip", "PySceneDetect", "Ratio"]]
    for name, video in videos.items():
        ours = [FILMSTRIP, video, "--shots", "--frames", "stills"]
        timings = race({"ours": [ours], "theirs": [scene_detect(video)]}, repeat_count)
        rows.append([name, *versus(timings["ours"], timings["theirs"])])
    print_table("Shots, with a still of each", rows)


def scene_detect(video: Path) -> Command:
    """With one still of each shot, and not its usual three."""
    return [sys.executable, "-m", "scenedetect", "-i", video, "save-images", "-n", "1"]


def report_accuracy(inputs: Inputs) -> None:
    sets = {"Broadcasts": _broadcasts(inputs)}
    for joint in _JOINTS:
        splices = (make_splice(inputs.footage, inputs.cache, seed, joint) for seed in _SEEDS)
        sets[f"Splices, {joint}s"] = [(splice.path, splice.transitions) for splice in splices]
    peers = (f"PySceneDetect, {name}" for name in _PEERS)
    rows = [["Videos", "Filmstrip", *peers, "Picks inside a transition"]]
    rows += ([name, *_cells(videos)] for name, videos in sets.items())
    print_table("F1 of the boundaries between shots", rows)


def _broadcasts(inputs: Inputs) -> list[Labelled]:
    def labels(video: Path) -> list[range]:
        with video.with_suffix(".csv").open(newline="") as file:
            spans = [
                (int(row["first_frame"]), int(row["last_frame"])) for row in csv.DictReader(file)
            ]
        return [range(first, last + (last > first)) for first, last in spans]

    videos = sorted((inputs.footage.parent / "transitions").glob("*.mp4"))
    return [(video, labels(video)) for video in videos]


def _cells(videos: list[Labelled]) -> list[str]:
    tallies = {tool: Counter[str]() for tool in ("Filmstrip", *_PEERS)}
    inside_count = pick_count = 0
    for video, truth in videos:
        summary = filmstrip.summarize(video, shots=True)
        rate, picks = summary.video.frame_rate, summary.frames
        found = {"Filmstrip": [round(pick.window_start_s * rate) for pick in picks[1:]]}
        found |= {name: _peer_boundaries(video, make()) for name, make in _PEERS.items()}
        for tool, boundaries in found.items():
            right_count = _count_right(boundaries, truth)
            tallies[tool].update(right=right_count, found=len(boundaries), true=len(truth))
        pick_count += len(picks)
        inside_count += sum(round(p.time_s * rate) in mixed for p in picks for mixed in truth)
    scores = (
        f"{2 * t['right'] / (t['found'] + t['true']):.2f} "
        f"({t['right']} of {t['true']}, {t['found'] - t['right']} false)"
        for t in tallies.values()
    )
    return [*scores, f"{inside_count} of {pick_count}"]


def _peer_boundaries(video: Path, detectors: list[scenedetect.SceneDetector]) -> list[int]:
    manager = scenedetect.SceneManager()
    for detector in detectors:
        manager.add_detector(detector)
    manager.detect_scenes(scenedetect.open_video(str(video)))
    return [start.frame_num for start, _ in manager.get_scene_list()[1:]]


def _count_right(boundaries: list[int], truth: list[range]) -> int:
    """A second boundary in one transition is false."""
    return sum(
        any(
            mixed.start - _TOLERANCE_FRAMES <= b <= mixed.stop + _TOLERANCE_FRAMES
            for b in boundaries
        )
        for mixed in truth
    )
