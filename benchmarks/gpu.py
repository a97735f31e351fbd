"""The model on a card: how near its answers are to the CPU's, and how fast they come.

It needs only the `gpu` extra's libraries, so `python -m benchmarks.gpu` also runs on a host whose
Python is older than Filmstrip's. `python -m benchmarks.gpu cpu` tries it out with no card.
"""

import importlib.util
import itertools
import statistics
import sys
import time

import numpy as np
import torch
from PIL import Image, ImageFilter

from triage_model.pictures import Pixels, model_size
from triage_model.runtime.devices import card_problem, core_count
from triage_model.runtime.judge import Assessment, Judge, load_judge
from triage_model.runtime.model_folder import open_model_folder
from triage_model.runtime.torch_judge import TorchJudge

_BLURS_PX = (0, 0.7, 1.5, 3)


def report(_: object, repeat_count: int) -> None:
    if problem := card_problem():
        print(f"\nThe GPU was not measured: {problem}")
    else:
        measure("cuda", 64, repeat_count)


def measure(device: str, scene_count: int, repeat_count: int) -> None:
    folder, pictures = open_model_folder(), _pictures(scene_count)
    name = torch.cuda.get_device_name() if device == "cuda" else "the CPU"
    judges: dict[str, Judge] = (
        {f"onnxruntime, {core_count()} cores": load_judge(device="cpu")}
        if importlib.util.find_spec("onnxruntime")
        else {"torch on the CPU": TorchJudge(folder, "cpu")}
    )
    for precision, half in (("single", False), ("half", True)):
        judges[f"torch on {name}, {precision} precision"] = TorchJudge(folder, device, half=half)
    print(f"\n{len(pictures)} drawn pictures, beside the first row. torch {torch.__version__}\n")
    print("| Runtime | Pictures a second | Largest gap in score | In log-odds | Same verdict |")
    print("|---|---|---|---|---|")
    expected = None
    for title, judge in judges.items():
        scores, log_odds = _answers(judge, pictures)
        expected = expected or (scores, log_odds)
        seconds = statistics.median(_seconds(judge, pictures) for _ in range(repeat_count))
        print(
            f"| {title} | {len(pictures) / seconds:.0f} | {np.abs(scores - expected[0]).max():.4f} "
            f"| {np.abs(log_odds - expected[1]).max():.4f} "
            f"| {np.mean((log_odds > 0) == (expected[1] > 0)):.1%} |",
            flush=True,
        )


def _pictures(scene_count: int) -> list[Pixels]:
    """Patches of colour at several scales, each scene at every blur."""
    random, size, pictures = np.random.default_rng(0), model_size(16 / 9), []
    for _ in range(scene_count):
        grids = (random.integers(0, 256, (side, 2 * side, 3), np.uint8) for side in (3, 10, 40))
        layers = [Image.fromarray(grid).resize(size, Image.Resampling.NEAREST) for grid in grids]
        scene = Image.fromarray(np.mean(layers, 0).astype(np.uint8))
        pictures += [np.asarray(scene.filter(ImageFilter.GaussianBlur(px))) for px in _BLURS_PX]
    return pictures


def _assess(judge: Judge, pictures: list[Pixels]) -> list[Assessment]:
    return [future.result() for future in [judge.assess(picture) for picture in pictures]]


def _answers(judge: Judge, pictures: list[Pixels]) -> tuple[np.ndarray, np.ndarray]:
    """Each picture's score, and the log-odds of every pair."""
    assessments = _assess(judge, pictures)
    embeddings = np.stack([assessment.embedding for assessment in assessments])
    first, second = np.array(list(itertools.combinations(range(len(pictures)), 2))).T
    scores = np.array([assessment.score for assessment in assessments])
    return scores, judge.compare(embeddings[first], embeddings[second])


def _seconds(judge: Judge, pictures: list[Pixels]) -> float:
    started = time.perf_counter()
    _assess(judge, pictures)
    return time.perf_counter() - started


if __name__ == "__main__":
    if sys.argv[1:] == ["cpu"]:
        measure("cpu", 1, 1)
    else:
        report(None, 3)
