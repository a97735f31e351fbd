"""The batch job."""

import hashlib
import json
import numbers
import os
from collections.abc import Callable, Iterable
from concurrent.futures import as_completed
from pathlib import Path
from typing import Any

from filmstrip.files import StrPath, output_paths, read_bytes
from filmstrip.jobs.batch.executors import cluster, local_processes
from filmstrip.jobs.batch.library import find_videos
from filmstrip.jobs.batch.record import is_finished
from filmstrip.jobs.summarize.delivery import plan_delivery
from filmstrip.options import DEFAULT_STALL_S, check_count
from filmstrip.outputs import check_can_fill, remove_unfinished
from filmstrip.results.library import BatchReport, Failure
from filmstrip.video.lut import parse_cube
from triage_model.enhance.bank import read_bank
from triage_model.errors import InputError, OptionError, OutputError
from triage_model.runtime.judge import Device, check_device, default_worker_count
from triage_model.runtime.model_folder import open_model_folder


def batch(
    folders: StrPath | Iterable[StrPath],
    output: StrPath,
    *,
    formats: Iterable[str] = ("jpg",),
    frames: bool = False,
    workers: int | None = None,
    scheduler: str | None = None,
    stall_s: float = DEFAULT_STALL_S,
    bank: StrPath | None = None,
    model: StrPath | None = None,
    device: Device = "auto",
    on_progress: Callable[[float], None] | None = None,
    **settings: Any,
) -> BatchReport:
    """Summarize every video under some folders, skipping those that are finished.

    Args:
        folders: One or several. Subfolders are included.
        output: Gets `NAME.EXT.filmstrip.jpg` and a JSON record for each video, in the same layout.
        formats: The extensions to write for each video.
        frames: Also write each pick as a full-size still.
        workers: Videos at once on this machine. The default is half the cores, at least 2.
        scheduler: The address of a Dask scheduler whose workers see the same paths.
        stall_s: Give up on a video that makes no progress for this long.
        bank: For `enhance`, a bank to use in place of the shipped bank.
        model: A model folder to use in place of the shipped model.
        device: Where the model runs.
        on_progress: Called with the share done, 0 to 1.
        settings: As for `summarize`, such as `n`, `every_s` and `effort`.

    Raises:
        FilmstripError: If the batch cannot start. A video that fails is listed in the result.
    """
    roots, output = output_paths(folders), Path(output).absolute()
    _check_options(roots, workers, scheduler, stall_s)
    names = [formats] if isinstance(formats, str) else formats
    extensions = sorted({f".{name.lower().lstrip('.')}" for name in names} - {".json"})
    settings = {name: _absolute(v) if name == "lut" else v for name, v in settings.items()}
    settings, stall_s = json.loads(json.dumps([settings, stall_s], default=_plain))
    common = {
        "settings": settings,
        "extensions": extensions,
        "frames": bool(frames),
        "stall_s": stall_s,
        "bank": _absolute(bank),
        "model": _absolute(model),
        "device": device,
    }
    recipe = _recipe(common)
    if not scheduler:
        check_device(device)
    check_can_fill(output)
    causes: dict[Path, str] = {}
    videos = dict(find_videos(roots, output, causes))
    if not videos and not causes:
        raise InputError(f"{', '.join(map(str, roots))}: holds no videos")

    tasks, skipped = {}, []
    for video, record in videos.items():
        try:
            status = video.stat()
            stamp = {"file": [status.st_size, status.st_mtime_ns], **recipe}
            if is_finished(record, video, stamp):
                skipped.append(video)
            else:
                tasks[video] = common | {
                    "video": _absolute(video),
                    "record": str(record),
                    "stamp": stamp,
                }
        except OSError as error:
            causes[video] = f"cannot be read: {error.strerror}"
        except OutputError as error:
            causes[video] = str(error)

    answers = _run(tasks, workers, scheduler, on_progress) if tasks else {}
    for folder in {record.parent for record in videos.values()}:
        remove_unfinished(folder)
    causes |= {video: answer["cause"] for video, answer in answers.items() if "cause" in answer}
    return BatchReport(
        done=tuple(video for video in tasks if video not in causes),
        skipped=tuple(skipped),
        failures=tuple(Failure(*failure) for failure in sorted(causes.items())),
        warnings=tuple(f"{v}: {text}" for v in tasks for text in answers[v].get("warnings", ())),
    )


def _check_options(
    roots: list[Path], workers: int | None, scheduler: str | None, stall_s: float
) -> None:
    if not roots:
        raise OptionError("there must be at least one folder")
    if workers is not None:
        check_count("workers", workers)
        if scheduler:
            raise OptionError("workers is for a local run; a cluster has its own")
    if not 0 < stall_s < 1e9:
        raise OptionError(f"the stall limit is {stall_s}; it must be over 0 seconds")


def _recipe(common: dict[str, Any]) -> dict[str, Any]:
    """All besides the video that decides its outputs. Bad settings are refused here, once."""
    outputs = [f"NAME{extension}" for extension in common["extensions"]]
    frames_dir = "." if common["frames"] else None
    plan = plan_delivery(Path(), output=outputs, frames_dir=frames_dir, **common["settings"])
    options = plan.options
    if options.lut:
        parse_cube(options.lut.data, options.lut.name)
    if options.enhance:
        read_bank(common["bank"])
    chosen = vars(options) | {
        "frame_count": options.window_count,
        "lut": options.lut and hashlib.sha256(options.lut.data).hexdigest(),
        "bank": common["bank"] and hashlib.sha256(read_bytes(Path(common["bank"]))).hexdigest(),
        "formats": common["extensions"],
        "edl_dialect": plan.export.edl_dialect,
        "timeline_start": plan.export.timeline_start,
    }
    # Unset options are left out, so that a release that adds one redoes nothing.
    return {
        "settings": {name: value for name, value in chosen.items() if value},
        "model": open_model_folder(common["model"]).fingerprint,
    }


def _run(
    tasks: dict[Path, dict[str, Any]],
    workers: int | None,
    scheduler: str | None,
    on_progress: Callable[[float], None] | None,
) -> dict[Path, dict[str, Any]]:
    answers = {}
    count, some = workers or default_worker_count(), next(iter(tasks.values()))
    place = (
        cluster(scheduler) if scheduler else local_processes(count, some["model"], some["device"])
    )
    with place as submit:
        # The largest go first, so that the workers finish together.
        order = sorted(tasks, key=lambda video: -tasks[video]["stamp"]["file"][0])
        futures = {submit(tasks[video]): video for video in order}
        for future in as_completed(futures):
            try:
                answers[futures[future]] = future.result()
            except Exception as error:  # A cluster can fail a task in any way.
                answers[futures[future]] = {"cause": f"its worker failed: {error!r}"}
            if on_progress:
                on_progress(len(answers) / len(tasks))
    return answers


def _plain(value: Any) -> object:
    """An option as JSON holds it: NumPy's numbers and arrays, fractions and paths."""
    if isinstance(value, os.PathLike):
        return _absolute(value)
    if isinstance(value, numbers.Real) and not hasattr(value, "tolist"):
        return float(value)
    if hasattr(value, "tolist"):
        return value.tolist()
    if isinstance(value, Iterable):
        return list(value)
    raise OptionError(f"an option is {value!r}, which a batch cannot pass on to its workers")


def _absolute(path: StrPath | None) -> str | None:
    """A cluster's workers have their own current folders."""
    return None if path is None else str(Path(path).absolute())
