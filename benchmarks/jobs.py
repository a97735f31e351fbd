"""Every job through every interface, on inputs other than the references."""

import contextlib
import functools
import os
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from unittest import mock

import numpy as np
import psutil

import filmstrip
from benchmarks import albums
from benchmarks.harness import (
    FILMSTRIP,
    Command,
    median_seconds,
    packet_flags,
    print_table,
    race,
    thumbnail_filter,
)
from benchmarks.inputs import VARIED, Inputs
from filmstrip.export.formats import render
from filmstrip.jobs.summarize import finals
from filmstrip.jobs.summarize.presentation import Presenter
from filmstrip.options import ExportOptions
from tests import media
from tests.serving import running_server

_BATCH_CLIP_COUNT = 17


@dataclass(frozen=True)
class _Case:
    title: str
    arguments: list[Any]
    """For the command line."""
    function_name: str
    subject: Path | list[Path]
    peer_name: str
    peer: list[Command]
    options: dict[str, Any] = field(default_factory=dict)


def report(inputs: Inputs, repeat_count: int) -> None:
    rows = [["Job", "Command line", "Python", "gRPC", "Peer", "Peer over command line"]]
    splits = [["Job", "Decoding", "Model", "Faces", "Output"]]
    with (
        tempfile.TemporaryDirectory() as folder,
        running_server(Path(folder), "--media-root", inputs.cache) as server,
        filmstrip.Client(server.address) as client,
    ):
        for case in (*_video_cases(inputs), *_other_cases(inputs)):
            rows.append(_time(case, client, inputs.cache, repeat_count))
            if case.function_name in ("summarize", "batch"):
                splits.append([case.title, *_split(case)])
        tiny = media.write_video(Path(folder, "tiny.mp4"), media.numbered_frames(1, (64, 36)))
        fixed = race({"start-up": [[FILMSTRIP, tiny]], "`--help`": [[FILMSTRIP, "--help"]]}, 9)
    print_table("Seconds. Python and the server have the model loaded", rows)
    print_table("Seconds of one core", splits)
    print_table("Fixed costs", [list(fixed), [f"{t.seconds:.2f} s" for t in fixed.values()]])


def _video_cases(inputs: Inputs) -> Iterator[_Case]:
    def case(name: str, *flags: object, **options: Any) -> _Case:
        video, count = inputs.varied(name), options.get("n", 5)
        # With fewer keyframes than picks, the quicker form of the filter cannot do the job.
        by_keyframes = sum("K" in flags for flags in packet_flags(video)) >= 2 * count
        peer = thumbnail_filter(video, count, keyframes_only=by_keyframes)
        peer_name = "`thumbnail` on keyframes" if by_keyframes else "`thumbnail`"
        if options.get("effort") == "thorough":
            peer_name, peer = "`thumbnail`", thumbnail_filter(video)
        if "shots" in options:
            peer_name, peer = (
                "PySceneDetect",
                [sys.executable, "-m", "scenedetect", "-i", video, "save-images"],
            )
        if "every_s" in options:
            tiles = "fps=1/10,scale=320:-2,tile=10x10"
            peer_name, peer = "`fps` and `tile`", ["ffmpeg", "-i", video, "-vf", tiles, "%d.jpg"]
        words = list(map(str, flags))
        title = f"{name} `{' '.join(words)}`" if words else name
        return _Case(title, [video, *words], "summarize", video, peer_name, [peer], options)

    yield from map(case, VARIED)
    yield case("12 minutes", "-n", 1, n=1)
    yield case("2 hours", "-n", 500, n=500)
    for effort in ("fast", "thorough"):
        yield case("VP9", "--effort", effort, effort=effort)
    yield case("MPEG-TS", "--shots", shots=True)
    yield case("12 minutes", "--every", "10s", "-o", "s.vtt", every_s=10, output="s.vtt")


def _other_cases(inputs: Inputs) -> Iterator[_Case]:
    sources = albums.camera_photos(inputs.photos, inputs.cache)
    for count in (2, 200):
        album = albums.linked_album(sources, inputs.cache / f"camera-{count}", count)
        photos = sorted(album.iterdir())
        peer = ("Pillow, decoding", [albums.pillow_decoding(photos)])
        yield _Case(f"rank {count}", ["rank", *photos], "rank_series", photos, *peer)
        yield _Case(f"score {count}", ["score", *photos], "score_photos", photos, *peer)
        yield _Case(
            f"cull {count}",
            ["cull", album, "--no-cache", "--json"],
            "cull",
            album,
            *peer,
            {"cache": False},
        )
    peer = ("Pillow, loading and saving", [albums.pillow_saving(sources[0])])
    arguments = ["enhance", sources[0], "-o", "out.jpg", "--aspect", "16:9"]
    yield _Case("enhance to 16:9", arguments, "enhance", sources[0], *peer, {"aspect": "16:9"})
    library = inputs.library(_BATCH_CLIP_COUNT)
    peer = ("`thumbnail` in a loop", [thumbnail_filter(clip) for clip in sorted(library.iterdir())])
    yield _Case(
        f"batch {_BATCH_CLIP_COUNT}",
        ["batch", library, "-o", "out"],
        "batch",
        library,
        *peer,
        {"output": "out"},
    )


def _time(case: _Case, client: filmstrip.Client, media_root: Path, repeat_count: int) -> list[str]:
    ours, peer = race(
        {"ours": [[FILMSTRIP, *case.arguments]], "peer": case.peer}, repeat_count
    ).values()
    local = functools.partial(getattr(filmstrip, case.function_name), case.subject)
    cells = [
        f"{ours.seconds:.2f}",
        f"{median_seconds(lambda: _in_scratch(local, case), repeat_count):.2f}",
        "",
    ]
    if method := getattr(client, case.function_name, None):
        relative = functools.partial(os.path.relpath, start=media_root)
        subject = case.subject
        named = list(map(relative, subject)) if isinstance(subject, list) else relative(subject)
        remote = functools.partial(method, named, on_server=True)
        cells[2] = f"{median_seconds(lambda: _in_scratch(remote, case), repeat_count):.2f}"
    return [
        case.title,
        *cells,
        f"{case.peer_name}: {peer.seconds:.2f}",
        f"{peer.seconds / ours.seconds:.1f}x",
    ]


def _in_scratch(job: functools.partial[Any], case: _Case) -> None:
    default = {"output": "strip.jpg"} if case.function_name == "summarize" else {}
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        job(**default | case.options)


def _split(case: _Case) -> list[str]:
    if case.function_name == "batch":
        parts_s = np.sum([_parts_s(clip, {}) for clip in case.subject.iterdir()], axis=0)
    else:
        parts_s = _parts_s(case.subject, case.options)
    return [f"{seconds:.2f}" for seconds in parts_s]


def _parts_s(video: Path, options: dict[str, Any]) -> list[float]:
    """Decoding is what the other parts leave, so it includes the index, the sieve and scaling."""

    def model_seconds() -> float:
        judges = {t.native_id for t in threading.enumerate() if t.name.startswith("judge")}
        return sum(
            t.user_time + t.system_time for t in psutil.Process().threads() if t.id in judges
        )

    name = options.get("output", "strip.jpg")
    options = options | ({"output": (), "sprite_width_px": 320} if "output" in options else {})
    model_s, started_s = model_seconds(), time.process_time()
    with _timed(finals, "follow_faces") as faces_s, _timed(Presenter, "present") as outputs_s:
        summary = filmstrip.summarize(video, **options)
    model_s, picked_s = model_seconds() - model_s, time.process_time()
    list(render(summary, name, ExportOptions("", "")))
    decoding_s = picked_s - started_s - model_s - sum(faces_s) - sum(outputs_s)
    return [decoding_s, model_s, sum(faces_s), sum(outputs_s) + time.process_time() - picked_s]


@contextlib.contextmanager
def _timed(owner: object, method_name: str) -> Iterator[list[float]]:
    """Gathers the processor time of each call of a function."""
    method: Callable[..., object] = getattr(owner, method_name)
    durations_s: list[float] = []

    def timed(*arguments: object) -> object:
        started_s = time.thread_time()
        result = method(*arguments)
        durations_s.append(time.thread_time() - started_s)
        return result

    with mock.patch.object(owner, method_name, timed):
        yield durations_s
