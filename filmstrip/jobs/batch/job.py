"""The batch job."""

import contextlib
import hashlib
import json
import numbers
import os
import queue
import threading
from collections.abc import Callable, Iterable
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from pathlib import Path
from typing import Any, Unpack

import msgspec

from filmstrip.disk.files import StrPath, read_bytes, refuse_url
from filmstrip.disk.outputs import remove_unfinished
from filmstrip.jobs.batch.executors import Submit, Task, cluster, local_processes
from filmstrip.jobs.batch.library import Video, find_videos
from filmstrip.jobs.batch.record import Stamp
from filmstrip.jobs.batch.shelves import check_output, shelf_for, store_url
from filmstrip.jobs.summarize.delivery import plan_delivery
from filmstrip.options import DEFAULT_STALL_S, SummaryKeywords, check_count
from filmstrip.results.library import BatchReport, Failure
from filmstrip.sources.given import as_source
from filmstrip.sources.url import Url, is_url
from filmstrip.video.lut import parse_cube
from triage_model.enhance.bank import read_bank
from triage_model.errors import FilmstripError, InputError, OptionError
from triage_model.runtime.devices import default_worker_count
from triage_model.runtime.judge import Device, check_device
from triage_model.runtime.model_folder import open_model_folder

type Answer = dict[str, Any]

_LOOKUP_THREAD_COUNT = 16
_CANCEL_POLL_S = 0.1


def batch(
    folders: StrPath | Iterable[StrPath],
    output: StrPath,
    *,
    n: int | None = None,
    formats: Iterable[str] = ("jpg",),
    frames: bool = False,
    force: bool = False,
    workers: int | None = None,
    scheduler: str | None = None,
    stall_s: float = DEFAULT_STALL_S,
    bank: StrPath | None = None,
    model: StrPath | None = None,
    device: Device = "auto",
    on_progress: Callable[[float], None] | None = None,
    cancel: threading.Event | None = None,
    **settings: Unpack[SummaryKeywords],
) -> BatchReport:
    """Summarize every video under some folders, skipping those that are finished.

    Args:
        folders: One or several, with their subfolders. Or prefixes in an object store, or the
            web URLs of single videos.
        output: A folder or a prefix. It gets `NAME.EXT.filmstrip.jpg` and a JSON record for each
            video, in the same layout.
        n: How many equal windows. The default is 5.
        formats: The endings to write for each video.
        frames: Also write each pick as a still.
        force: Replace files that are not Filmstrip's own, or that were edited.
        workers: Videos at once on this machine. The default is half the cores, at least 2.
        scheduler: The address of a Dask scheduler whose workers see the same paths.
        stall_s: Give up on a video that makes no progress for this long.
        bank: For `enhance`, a bank to use in place of the shipped bank.
        model: A model folder to use in place of the shipped model.
        device: Where the model runs.
        on_progress: Called with the share done, 0 to 1.
        cancel: Once it is set, the batch raises `concurrent.futures.CancelledError`.
        settings: As for `summarize`, such as `every_s` and `effort`.

    Raises:
        FilmstripError: If the batch cannot start. A video that fails is listed in the result.
    """
    roots = [folders] if isinstance(folders, str | os.PathLike) else list(folders)
    _check_options(roots, workers, scheduler, stall_s)
    names = [formats] if isinstance(formats, str) else formats
    chosen = {"n": n, **settings, "lut": _absolute(settings.get("lut"))}
    common: Task = {
        "output": str(store_url(str(output))) if is_url(output) else _absolute(output),
        "settings": json.loads(json.dumps(chosen, default=_plain)),
        "endings": sorted({f".{name.lower().lstrip('.')}" for name in names} - {".json"}),
        "frames": bool(frames),
        "force": bool(force),
        "stall_s": float(stall_s),
        "bank": _absolute(bank),
        "model": _absolute(model),
        "device": device,
    }
    recipe = _recipe(common)
    if not scheduler:
        check_device(device)
    check_output(common["output"])
    unreadable: dict[Path, str] = {}
    videos = find_videos(roots, unreadable)
    if not videos and not unreadable:
        labels = (str(Url.parse(str(root)) if is_url(root) else root) for root in roots)
        raise InputError(f"{', '.join(labels)}: holds no videos")

    with contextlib.ExitStack() as stack:
        if not is_url(output):
            for folder in {video.steps[:-1] for video in videos}:
                stack.callback(remove_unfinished, Path(common["output"], *folder))
        answers = _look_up(videos, common, recipe, cancel)
        if tasks := {video: one["task"] for video, one in answers.items() if "task" in one}:
            count = workers or default_worker_count()
            place = (
                cluster(scheduler) if scheduler else local_processes(count, common["model"], device)
            )
            answers |= _run(tasks, stack.enter_context(place), on_progress, cancel)
    return _report(answers, unreadable)


def _check_options(
    roots: list[StrPath], workers: int | None, scheduler: str | None, stall_s: float
) -> None:
    if not roots:
        raise OptionError("there must be at least one folder")
    if workers is not None:
        check_count("workers", workers)
        if scheduler:
            raise OptionError("workers is for a local run; a cluster has its own")
    if not 0 < stall_s < 1e9:
        raise OptionError(f"the stall limit is {stall_s}; it must be over 0 seconds")


def _recipe(common: Task) -> dict[str, Any]:
    """All besides the video that decides its outputs. Bad settings are refused here, once."""
    outputs = [f"NAME{ending}" for ending in common["endings"]]
    frames_dir = "." if common["frames"] else None
    plan = plan_delivery(Path(), output=outputs, frames_dir=frames_dir, **common["settings"])
    options = plan.options
    if options.lut:
        parse_cube(options.lut.data, options.lut.name)
    if options.enhance:
        read_bank(common["bank"])
    extras = {
        "bank": common["bank"] and hashlib.sha256(read_bytes(Path(common["bank"]))).hexdigest(),
        "formats": common["endings"],
    }
    return {
        "settings": options.as_record() | {name: value for name, value in extras.items() if value},
        "model": open_model_folder(common["model"]).fingerprint,
    }


def _look_up(
    videos: list[Video], common: Task, recipe: dict[str, Any], cancel: threading.Event | None
) -> dict[Video, Answer]:
    """For each video, that it is finished, why it cannot be done, or its task."""

    def look_up(video: Video) -> Answer:
        try:
            with as_source(video.place, cancel=cancel) as source:
                source.check()
                stamp = Stamp(video.version(), **recipe)
                shelf = shelf_for(common["output"], video.steps, source.path)
                record = shelf.read_record()
                if record and shelf.is_finished(record, stamp) and record.is_of(source, stamp.file):
                    return {"is_skipped": True}
        except FilmstripError as error:
            return {"cause": str(error).removeprefix(f"{video.identity}: ")}
        own = {"video": video.place, "steps": video.steps, "stamp": msgspec.to_builtins(stamp)}
        return {"task": common | own}

    with ThreadPoolExecutor(_LOOKUP_THREAD_COUNT, "batch") as pool:
        found = pool.map(look_up, videos, buffersize=2 * _LOOKUP_THREAD_COUNT)
        return dict(zip(videos, found, strict=True))


def _run(
    tasks: dict[Video, Task],
    submit: Submit,
    on_progress: Callable[[float], None] | None,
    cancel: threading.Event | None,
) -> dict[Video, Answer]:
    answers: dict[Video, Answer] = {}
    ended: queue.SimpleQueue[Future[Answer]] = queue.SimpleQueue()
    # The largest go first, so that the workers finish together.
    order = sorted(tasks, key=lambda video: -tasks[video]["stamp"]["file"][0])
    videos = {submit(tasks[video]): video for video in order}
    for future in videos:
        future.add_done_callback(ended.put)
    while len(answers) < len(tasks):
        if cancel and cancel.is_set():
            raise CancelledError
        try:
            future = ended.get(timeout=_CANCEL_POLL_S)
        except queue.Empty:
            continue
        try:
            answers[videos[future]] = future.result()
        except Exception as error:  # A cluster can fail a task in any way.
            answers[videos[future]] = {"cause": f"its worker failed: {error!r}"}
        if on_progress:
            on_progress(len(answers) / len(tasks))
    return answers


def _report(answers: dict[Video, Answer], unreadable: dict[Path, str]) -> BatchReport:
    named = [(video.identity, answer) for video, answer in answers.items()]
    causes = [*unreadable.items(), *((name, one["cause"]) for name, one in named if "cause" in one)]
    return BatchReport(
        done=tuple(name for name, one in named if not one.keys() & {"cause", "is_skipped"}),
        skipped=tuple(name for name, one in named if "is_skipped" in one),
        failures=tuple(Failure(*failure) for failure in sorted(causes)),
        warnings=tuple(
            f"{name}: {text}" for name, one in named for text in one.get("warnings", ())
        ),
    )


def _plain(value: Any) -> object:
    """An option as JSON holds it: NumPy's numbers and arrays, fractions and iterators."""
    if hasattr(value, "tolist"):
        return value.tolist()
    if isinstance(value, numbers.Real):
        return float(value)
    if isinstance(value, Iterable):
        return list(value)
    raise OptionError(f"an option is {value!r}, which a batch cannot pass on to its workers")


def _absolute(path: StrPath | None) -> str | None:
    """A cluster's workers have their own current folders."""
    if path is None:
        return None
    refuse_url(Path(path))
    return str(Path(path).absolute())
