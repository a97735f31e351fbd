"""One video of a batch, as the supervisor's workers take it."""

from concurrent.futures import CancelledError
from pathlib import Path

from filmstrip.jobs.batch.record import void_record, write_record
from filmstrip.jobs.summarize.delivery import plan_delivery
from filmstrip.jobs.summarize.picking import Picker
from filmstrip.workers.child import Supervision
from filmstrip.workers.link import Header
from triage_model.errors import FilmstripError
from triage_model.runtime.judge import load_judge


def carry_out(task: Header, _: bytes, supervision: Supervision) -> Header:
    video, record = Path(task["video"]), Path(task["record"])

    def on_progress(share: float) -> None:
        if supervision.dismissed.is_set():
            raise CancelledError
        supervision.note_progress(share)

    try:
        judge = supervision.judge or load_judge(task["model"], "cpu")
        if judge.fingerprint != task["stamp"]["model"]:
            return {"cause": "the worker has another model than the machine that started the batch"}
        delivery = plan_delivery(
            video,
            output=[record.with_suffix(extension) for extension in task["extensions"]],
            frames_dir=record.parent if task["frames"] else None,
            **task["settings"],
        )
        picker = Picker(video, delivery.options, judge, bank=task["bank"], on_progress=on_progress)
        void_record(record)
        summary = delivery.carry_out(picker, still_stem=video.name)
        write_record(record, video, task["stamp"], summary)
    except FilmstripError as error:
        return {"cause": str(error).removeprefix(f"{video}: ")}
    except Exception as error:
        return {"cause": f"unexpected {type(error).__name__}: {error}"}
    return {"warnings": summary.warnings}
