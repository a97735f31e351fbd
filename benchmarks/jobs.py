"""Every job through every interface, on inputs other than the references."""

import contextlib
import functools
import os
import statistics
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from unittest import mock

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
    run,
    thumbnail_filter,
)
from benchmarks.inputs import VARIED, WINDOW_COUNT, Inputs
from benchmarks.shots import scene_detect
from filmstrip.jobs.summarize import finals, unfolding
from filmstrip.jobs.summarize.presentation import Presenter
from tests import media
from tests.serving import running_server

type _Peer = tuple[str, list[Command]]

_BATCH_CLIP_COUNT = 17
# The interfaces differ by a fixed cost, so a long job is timed on the command line alone.
_BRIEF_JOB_S, _LONG_JOB_S = 1, 8
_TO_GIF = "fps=15,split[a][b];[a]palettegen[palette];[b][palette]paletteuse"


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
    cases = (*_video_cases(inputs), *_still_cases(inputs), *_other_cases(inputs))
    seconds = functools.cache(functools.partial(_process_seconds, repeat_count=repeat_count))
    with (
        tempfile.TemporaryDirectory() as folder,
        running_server(Path(folder), "--media-root", inputs.cache) as server,
        filmstrip.Client(server.address) as client,
    ):
        tiny = media.write_video(Path(folder, "tiny.mp4"), media.numbered_frames(1, (64, 36)))
        filmstrip.summarize(tiny)  # Loads the model.
        for case in cases:
            ours_s = seconds((FILMSTRIP, *map(str, case.arguments)))
            peer_s, cells = seconds(*map(tuple, case.peer)), ["", ""]
            if ours_s < _LONG_JOB_S:
                with _split_up() as parts_s:
                    cells[0] = _call(getattr(filmstrip, case.function_name), case, case.subject)
                if case.function_name == "summarize":
                    splits.append([case.title, *(f"{part_s:.2f}" for part_s in parts_s)])
                if method := getattr(client, case.function_name, None):
                    named = _relative(case.subject, inputs.cache)
                    cells[1] = _call(functools.partial(method, on_server=True), case, named)
            peer = f"{case.peer_name}: {peer_s:.2f}"
            rows.append([case.title, f"{ours_s:.2f}", *cells, peer, f"{peer_s / ours_s:.1f}x"])
            print(*rows[-1], sep=" | ", file=sys.stderr)
        fixed = race({"start-up": [[FILMSTRIP, tiny]], "`--help`": [[FILMSTRIP, "--help"]]}, 5)
    print_table("Seconds. Python and the server have the model loaded", rows)
    print_table("Seconds of one core", splits)
    print_table("Fixed costs", [list(fixed), [f"{t.seconds:.2f} s" for t in fixed.values()]])


def _video_case(video: Path, flags: str, peer: _Peer | None = None, **options: Any) -> _Case:
    """The peer is the quickest form of the `thumbnail` filter, unless another is given."""
    if peer is None:
        count = options.get("n", options.get("best", WINDOW_COUNT))
        # With fewer keyframes than picks, the quicker form of the filter cannot do the job.
        by_keyframes = sum("K" in flags for flags in packet_flags(video)) >= 2 * count
        name = "`thumbnail` on keyframes" if by_keyframes else "`thumbnail`"
        peer = name, [thumbnail_filter(video, count, keyframes_only=by_keyframes)]
    title = f"{video.stem} `{flags}`" if flags else video.stem
    options = {"output": "strip.jpg"} | options
    return _Case(title, [video, *flags.split()], "summarize", video, *peer, options)


def _video_cases(inputs: Inputs) -> Iterator[_Case]:
    vp9, stream, long = map(inputs.varied, ("VP9", "MPEG-TS", "12 minutes"))
    yield from (_video_case(inputs.varied(name), "") for name in VARIED)
    yield _video_case(long, "-n 1", n=1)
    yield _video_case(inputs.varied("2 hours"), "-n 500", n=500)
    yield _video_case(vp9, "--effort fast", effort="fast")
    peer: _Peer = "`thumbnail`", [thumbnail_filter(vp9)]
    yield _video_case(vp9, "--effort thorough", peer, effort="thorough")
    yield _video_case(stream, "--shots", ("PySceneDetect", [scene_detect(stream)]), shots=True)
    tiles = "fps=1/10,scale=320:-2,tile=10x10"
    peer = "`fps` and `tile`", [["ffmpeg", "-i", long, "-vf", tiles, "%d.jpg"]]
    yield _video_case(long, "--every 10s -o s.vtt", peer, every_s=10, output="s.vtt")


def _still_cases(inputs: Inputs) -> Iterator[_Case]:
    for name, times_s in (("2 s clip", [0.5]), ("12 minutes", [71.5, 215, 361.2, 505, 647.7])):
        video, at = inputs.varied(name), f"--at {' '.join(map(str, times_s))}"
        yield _video_case(video, "--best 8", best=8)
        yield _video_case(video, "--aspect 9:16", aspect="9:16")
        seeks = [
            ["ffmpeg", "-ss", f"{t}", "-i", video, "-vframes", "1", f"{t}.jpg"] for t in times_s
        ]
        yield _video_case(video, f"{at} --frames f", ("`-ss`", seeks), at_s=times_s, frames_dir="f")
        clips = [word for t in times_s for word in ("-ss", f"{t}", "-t", "1", "-i", str(video))]
        joined = f"concat=n={len(times_s)},scale=480:-2"
        for output, graph in (("p.mp4", joined), ("p.gif", f"{joined},{_TO_GIF}")):
            command = ["ffmpeg", *clips, "-filter_complex", graph, "-preset", "veryfast", output]
            peer: _Peer = "`-ss` and `concat`", [command]
            yield _video_case(video, f"{at} -o {output}", peer, at_s=times_s, output=output)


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


def _process_seconds(*commands: Command, repeat_count: int) -> float:
    """Only a brief job is noisy enough to need a median."""
    times_s = [run(*commands).seconds]
    if times_s[0] < _BRIEF_JOB_S:
        times_s += (run(*commands).seconds for _ in range(repeat_count - 1))
    return statistics.median(times_s)


def _call(job: Callable[..., object], case: _Case, subject: object) -> str:
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        return f"{median_seconds(lambda: job(subject, **case.options), 1):.2f}"


def _relative(subject: Path | list[Path], root: Path) -> str | list[str]:
    if isinstance(subject, list):
        return [os.path.relpath(path, root) for path in subject]
    return os.path.relpath(subject, root)


@contextlib.contextmanager
def _split_up() -> Iterator[list[float]]:
    """Decoding is what the other parts leave, so it includes the index, the sieve and scaling."""

    def model_seconds() -> float:
        judges = {t.native_id for t in threading.enumerate() if t.name.startswith("judge")}
        threads = psutil.Process().threads()
        return sum(t.user_time + t.system_time for t in threads if t.id in judges)

    parts_s: list[float] = []
    model_s, started_s = model_seconds(), time.process_time()
    with (
        _timed(finals, "follow_faces") as faces_s,
        _timed(Presenter, "present") as pictures_s,
        _timed(unfolding, "render") as files_s,
    ):
        yield parts_s
    others_s = [model_seconds() - model_s, sum(faces_s), sum(pictures_s) + sum(files_s)]
    parts_s += [time.process_time() - started_s - sum(others_s), *others_s]


@contextlib.contextmanager
def _timed(owner: object, method_name: str) -> Iterator[list[float]]:
    """Gathers the processor time of each call of a function."""
    method: Callable[..., object] = getattr(owner, method_name)
    durations_s: list[float] = []

    def timed(*arguments: object) -> object:
        started_s = time.thread_time()
        result = method(*arguments)
        result = list(result) if isinstance(result, Iterator) else result
        durations_s.append(time.thread_time() - started_s)
        return result

    with mock.patch.object(owner, method_name, timed):
        yield durations_s
