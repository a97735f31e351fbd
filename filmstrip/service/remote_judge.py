"""Lets workers use the one model that the server has loaded."""

import contextlib
import itertools
from concurrent.futures import Future
from typing import Any

import numpy as np

from filmstrip.service.link import Header, Link
from triage_model.pictures import Floats, Pixels
from triage_model.runtime.judge import Assessment, Judge


class RemoteJudge(Judge):
    """The worker's side."""

    def __init__(self, link: Link, fingerprint: str) -> None:
        self._link, self.fingerprint = link, fingerprint
        self._numbers = itertools.count()
        self._waiting: dict[int, Future[Any]] = {}

    def assess(self, picture: Pixels) -> Future[Assessment]:
        return self._ask("assess", picture)

    def compare(self, first: Floats, second: Floats) -> Floats:
        log_odds: Floats = self._ask("compare", first - second).result()
        return log_odds

    def take_answer(self, header: Header, payload: bytes) -> None:
        values = np.frombuffer(payload, np.float32)
        answer = Assessment(values, *header["scores"]) if "scores" in header else values
        self._waiting.pop(header["number"]).set_result(answer)

    def _ask(self, kind: str, values: np.ndarray) -> Future[Any]:
        number = next(self._numbers)
        future = self._waiting[number] = Future()
        self._link.send(kind, values.tobytes(), number=number, shape=values.shape)
        return future


def answer_question(
    judge: Judge, link: Link, header: Header, payload: bytes
) -> Future[Assessment] | None:
    """The server's side. An assessment is answered later, when the future returned is done."""

    def send(values: Floats, **fields: object) -> None:
        with contextlib.suppress(OSError):  # The call was cancelled and its worker stopped.
            link.send("answer", values.tobytes(), number=header["number"], **fields)

    def send_assessment(future: Future[Assessment]) -> None:
        if future.exception() is None:
            send(future.result().embedding, scores=(future.result().score, future.result().damage))

    if header["kind"] == "compare":
        differences = np.frombuffer(payload, np.float32).reshape(header["shape"])
        send(judge.compare(differences, np.zeros_like(differences)))
        return None
    future = judge.assess(np.frombuffer(payload, np.uint8).reshape(header["shape"]))
    future.add_done_callback(send_assessment)
    return future
