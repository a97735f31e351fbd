"""The process that decodes a batch's videos. It takes tasks and answers in lines of JSON."""

import gc
import json
import os
import queue
import signal
import sys
import threading
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, NoReturn

from filmstrip.jobs.batch.record import void_record, write_record
from filmstrip.jobs.summarize.delivery import plan_delivery
from filmstrip.jobs.summarize.picking import Picker
from triage_model.errors import FilmstripError
from triage_model.runtime.judge import load_judge

_HEARTBEAT_S = 0.2
_UNWINDING_S = 2


def main() -> NoReturn:
    # Libraries may print, and must not disturb the answers.
    answers = os.dup(sys.stdout.fileno())
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    tasks: queue.SimpleQueue[str] = queue.SimpleQueue()
    signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Thread(target=_listen, args=(tasks,), daemon=True).start()
    beaten_at = 0.0

    def beat(_: float) -> None:
        nonlocal beaten_at
        if time.monotonic() - beaten_at > _HEARTBEAT_S:
            beaten_at = time.monotonic()
            os.write(answers, b"\n")

    gc.freeze()
    try:
        while True:
            answer = _carry_out(json.loads(tasks.get()), beat)
            os.write(answers, json.dumps(answer).encode() + b"\n")
            # PyAV's containers and frames sit in reference cycles, and hold a lot of memory.
            gc.collect()
    finally:
        os._exit(0)


def _listen(tasks: queue.SimpleQueue[str]) -> NoReturn:
    """The end of the input means that the batch has gone, so the task is abandoned."""
    for line in sys.stdin:
        tasks.put(line)
    os.kill(os.getpid(), signal.SIGINT)
    time.sleep(_UNWINDING_S)
    os._exit(0)


def _carry_out(task: dict[str, Any], on_progress: Callable[[float], None]) -> dict[str, Any]:
    video, record = Path(task["video"]), Path(task["record"])
    try:
        judge = load_judge(task["model"], task["device"], long_running=True)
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
