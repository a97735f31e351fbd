"""The supervisor, with this module as its workers' tasks."""

import contextlib
import dataclasses
from concurrent.futures import Future, ThreadPoolExecutor

import numpy as np
import psutil
import pytest

from filmstrip.workers.supervisor import Supervisor, WorkerCrashedError
from tests import media
from tests.serving import wait_for
from triage_model.runtime.judge import Assessment, Judge, load_judge

PICTURE = np.asarray(media.scene())


def carry_out(task, _, supervision):
    print("Libraries print.", flush=True)
    answers = [supervision.judge.assess(PICTURE) for _ in range(task["count"])]
    supervision.respond(b"asked")
    return as_json(answers[-1].result())


def as_json(assessment):
    return {name: np.asarray(v).tolist() for name, v in dataclasses.asdict(assessment).items()}


def result_of(worker):
    while not isinstance(event := worker.next_event(120), dict):
        pass
    return event


class OneThreadJudge(Judge):
    """Answers on one thread, as on a card. Each answer is larger than a pipe holds."""

    fingerprint = "one thread"

    def __init__(self):
        self.thread = ThreadPoolExecutor(1)

    def assess(self, picture):
        return self.thread.submit(Assessment, np.zeros(100_000, np.float32), 0.5, 0.0)

    def compare(self, first, second):
        raise NotImplementedError


def test_a_shared_model_gives_a_worker_its_whole_assessment():
    judge = load_judge()
    with (
        contextlib.closing(Supervisor(__name__, judge)) as supervisor,
        supervisor.running({"count": 1}) as worker,
    ):
        assert result_of(worker) == as_json(judge.assess(PICTURE).result())


def test_a_stalled_worker_does_not_hold_up_the_models_thread():
    judge, others = OneThreadJudge(), set(psutil.Process().children())
    gate = Future()
    judge.thread.submit(gate.result)
    with contextlib.closing(Supervisor(__name__, judge)) as supervisor:
        with supervisor.running({"count": 4}) as worker:
            assert worker.next_event(120) == b"asked"
            [process] = set(psutil.Process().children()) - others
            process.suspend()
            wait_for(lambda: process.status() == psutil.STATUS_STOPPED)
            gate.set_result(None)
            assert judge.assess(PICTURE).result(30).score == 0.5
            process.kill()
            with pytest.raises(WorkerCrashedError):
                result_of(worker)
        assert supervisor.restart_count == 1
