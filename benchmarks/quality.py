"""The model on rated photos, on those photos as video, on framing, faces and attractiveness."""

import subprocess
from pathlib import Path

import ffmpeg
import numpy as np

import filmstrip
from benchmarks import faces, framing
from benchmarks.harness import FILMSTRIP, print_table
from benchmarks.inputs import Inputs
from filmstrip.jobs.model.datasets import load_for_model, read_judgements
from triage_model.training.judgements import Series

_FRAMES_PER_PHOTO = 15


def report(inputs: Inputs, repeat_count: int) -> None:
    data = inputs.footage.parent
    print("\nRated photos, split val\n", flush=True)
    subprocess.run(
        [FILMSTRIP, "model", "evaluate", data / "rated-photos", "--baselines"], check=True
    )
    series = [
        s for s in read_judgements(data / "rated-photos") if s.split == "val" and len(s.paths) > 1
    ]
    rows = [
        ["Measure", "Filmstrip", "Uniform sampling"],
        _series_as_video(series, inputs.cache),
    ]
    print_table("Video", rows)
    framing.report(inputs, repeat_count)
    faces.report(inputs, repeat_count)
    print("\nAttractiveness\n", flush=True)
    subprocess.run(
        [
            FILMSTRIP,
            "model",
            "attractiveness",
            data / "attractiveness/labels.csv",
            "--target",
            "beauty",
        ],
        check=True,
    )


def _series_as_video(series: list[Series], cache: Path) -> list[str]:
    """One series a window, half a second a photo. A short series repeats to fill its window."""
    length = max(len(one.paths) for one in series)
    path = cache / "val-series.mp4"
    if not path.exists():
        cache.mkdir(parents=True, exist_ok=True)
        photos = (
            load_for_model(one.paths[i % len(one.paths)]).resize((512, 512))
            for one in series
            for i in range(length)
        )
        source = ffmpeg.input("pipe:", format="rawvideo", pix_fmt="rgb24", s="512x512", framerate=2)
        encoding = source.output(
            str(path), r=30, g=60, sc_threshold=0, preset="veryfast", pix_fmt="yuv420p"
        )
        encoding.run(input=b"".join(photo.tobytes() for photo in photos), quiet=True)
    summary = filmstrip.summarize(path, len(series), compare=True)

    def loss(times_s: list[float]) -> str:
        shown = (round(time_s * 30) // _FRAMES_PER_PHOTO % length for time_s in times_s)
        pairs = zip(series, shown, strict=True)
        return f"{np.mean([s.ratings.max() - s.ratings[i % len(s.paths)] for s, i in pairs]):.4f}"

    return [
        "Rating lost on `val` series played as video",
        *(loss([f.time_s for f in frames]) for frames in (summary.frames, summary.uniform_samples)),
    ]
