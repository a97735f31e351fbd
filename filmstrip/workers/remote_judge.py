"""Lets workers use the one model that their supervisor has loaded."""

import dataclasses
import itertools
import math
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any

import numpy as np

from filmstrip.workers.link import Header, Link
from triage_model.pictures import Floats, Pixels
from triage_model.runtime.judge import Assessment, Judge

QUESTIONS = ("assess", "compare")


class RemoteJudge(Judge):
    """The worker's side."""

    def __init__(self, link: Link, fingerprint: str) -> None:
        self._link, self.fingerprint = link, fingerprint
        self._numbers = itertools.count()
        self._waiting: dict[int, Future[Any]] = {}

    def assess(self, picture: Pixels) -> Future[Assessment]:
        return self._ask("assess", picture=picture)

    def compare(self, first: Floats, second: Floats) -> Floats:
        log_odds: Floats = self._ask("compare", first=first, second=second).result()
        return log_odds

    def take_answer(self, header: Header, payload: bytes) -> None:
        values = _unpack(header, payload)
        answer = Assessment(**values) if header["to"] == "assess" else values["log_odds"]
        self._waiting.pop(header["number"]).set_result(answer)

    def _ask(self, kind: str, **values: np.ndarray) -> Future[Any]:
        number = next(self._numbers)
        future = self._waiting[number] = Future()
        self._link.send(*_pack({"kind": kind, "number": number}, values))
        return future


def answer_question(
    judge: Judge,
    header: Header,
    payload: bytes,
    post: Callable[[Header, bytes], None],
    on_failure: Callable[[BaseException], None],
) -> None:
    """The supervisor's side. `post` is called on the model's own thread, so it must not block."""
    reply = {"kind": "answer", "to": header["kind"], "number": header["number"]}

    def post_assessment(future: Future[Assessment]) -> None:
        try:
            found = future.result()
            post(*_pack(reply, {f.name: getattr(found, f.name) for f in dataclasses.fields(found)}))
        except Exception as error:
            on_failure(error)

    try:
        values = _unpack(header, payload)
        if header["kind"] == "compare":
            post(*_pack(reply, {"log_odds": judge.compare(values["first"], values["second"])}))
        else:
            judge.assess(values["picture"]).add_done_callback(post_assessment)
    except Exception as error:
        on_failure(error)


def _pack(header: Header, values: dict[str, Any]) -> tuple[Header, bytes]:
    """Arrays go in the payload, and whatever JSON can hold in the header."""
    arrays = {name: value for name, value in values.items() if isinstance(value, np.ndarray)}
    plain = {name: np.asarray(v).tolist() for name, v in values.items() if name not in arrays}
    layouts = [(name, array.dtype.str, array.shape) for name, array in arrays.items()]
    payload = b"".join(array.tobytes() for array in arrays.values())
    return header | {"plain": plain, "arrays": layouts}, payload


def _unpack(header: Header, payload: bytes) -> dict[str, Any]:
    values, offset = dict(header["plain"]), 0
    for name, dtype, shape in header["arrays"]:
        array = np.frombuffer(payload, dtype, math.prod(shape), offset).reshape(shape)
        values[name] = np.require(array, requirements="A")
        offset += array.nbytes
    return values
