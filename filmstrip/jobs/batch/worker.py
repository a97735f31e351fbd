"""One video of a batch, as the supervisor's workers take it."""

import contextlib
import hashlib
import json
import os
from collections.abc import Iterator
from concurrent.futures import CancelledError
from pathlib import Path
from typing import Any

import filelock
import msgspec
import platformdirs
from msgspec.structs import replace

from filmstrip.disk.files import real_path
from filmstrip.export.json_report import summary_json
from filmstrip.jobs.batch.record import FORMAT_VERSION, Record, Stamp, content_mark
from filmstrip.jobs.batch.shelves import Shelf, shelf_for
from filmstrip.jobs.summarize.delivery import plan_delivery
from filmstrip.jobs.summarize.picking import Picker
from filmstrip.results.summary import Summary
from filmstrip.sources.source import Source
from filmstrip.workers.child import Supervision
from filmstrip.workers.link import Header
from triage_model.errors import FilmstripError, OutputError, SetupError
from triage_model.runtime.judge import load_judge

_LOCK_POLL_S = 0.1


def carry_out(task: Header, _: bytes, supervision: Supervision) -> Header:
    answer: Header = {"warnings": []}
    video = supervision.source(task["video"])
    task = task | {"stamp": msgspec.convert(task["stamp"], Stamp)}
    try:
        shelf = shelf_for(task["output"], task["steps"], video.path)
        with video, _alone_on(shelf, supervision):
            earlier = _own_record(shelf, video, task, answer["warnings"])
            if earlier and shelf.is_finished(earlier, task["stamp"]):
                return {"is_skipped": True}
            answer["warnings"] += _summarize(video, shelf, earlier, task, supervision).warnings
    except FilmstripError as error:
        answer["cause"] = str(error).removeprefix(f"{video}: ")
    except Exception as error:
        answer["cause"] = f"unexpected {type(error).__name__}: {error}"
    return answer


def _own_record(shelf: Shelf, video: Source, task: Header, warnings: list[str]) -> Record | None:
    """The video's record, if it has one. Another video's outputs are never replaced."""
    if not (record := shelf.read_record()):
        return None
    version = task["stamp"].file
    if record.is_of(video, version):
        if not record.content:
            shelf.adopt(record)
            shelf.write_record(record := replace(record, content=content_mark(video, version[0])))
        return record
    if not (record.is_at(video) or task["force"]):
        raise OutputError(
            f"{shelf.place_of(shelf.record_name)} belongs to {record.source}; "
            "use another output folder, or --force to set its files aside"
        )
    warnings.append(f"another video had this name; its files are now in {shelf.set_aside(record)}")
    return None


def _summarize(
    video: Source, shelf: Shelf, earlier: Record | None, task: Header, supervision: Supervision
) -> Summary:
    judge, stamp = supervision.judge or load_judge(task["model"], "cpu"), task["stamp"]
    if judge.fingerprint != stamp.model:
        raise SetupError("the worker has another model than the machine that started the batch")

    def summarize(**destinations: Any) -> Summary:
        delivery = plan_delivery(video, **destinations, **task["settings"])
        picker = Picker(
            video, delivery.options, judge, bank=task["bank"], on_progress=supervision.note_progress
        )
        return delivery.carry_out(picker, still_stem=shelf.name)

    unfinished = Record(
        FORMAT_VERSION,
        video.label,
        replace(stamp, settings=None),
        files=[],
        content=content_mark(video, stamp.file[0]),
        other_files=earlier.all_files if earlier else [],
        digests=earlier.digests if earlier else [],
    )
    names = [f"{shelf.name}.filmstrip{ending}" for ending in task["endings"]]
    summary, record = shelf.fill(summarize, names, task["frames"], task["force"], unfinished)
    left = [name for name in record.other_files if name not in record.files and shelf.has(name)]
    picks = json.loads(summary_json(summary))
    shelf.write_record(replace(record, stamp=stamp, other_files=left, **picks))
    return summary


@contextlib.contextmanager
def _alone_on(shelf: Shelf, supervision: Supervision) -> Iterator[None]:
    """Another batch on this machine may have a video of the same name for the same folder."""
    place = shelf.place_of(shelf.record_name)
    name = str(real_path(place) if isinstance(place, Path) else place).lower()
    # Few enough names that the locks, which are never removed, do not pile up.
    slot = hashlib.sha256(os.fsencode(name)).hexdigest()[:3]
    lock = filelock.FileLock(platformdirs.user_cache_path("filmstrip") / "locks" / slot)
    while not lock.is_locked:
        try:
            lock.acquire(_LOCK_POLL_S)
        except filelock.Timeout:
            supervision.note_progress()
            if supervision.dismissed.is_set():
                raise CancelledError from None
        except OSError:  # There is no cache folder to hold it.
            break
    try:
        yield
    finally:
        lock.release()
