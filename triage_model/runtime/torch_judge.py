"""The model in torch, batched. It exists for the GPU, and runs unchanged on the CPU."""

import queue
import threading
from collections import defaultdict
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any

import numpy as np
import torch
from torch import Tensor

from triage_model.errors import SetupError
from triage_model.pictures import (
    PADDED_SIDES_PX,
    Floats,
    Pixels,
    is_model_size,
    model_size,
    pad_for_encoder,
)
from triage_model.runtime.devices import card_problem
from triage_model.runtime.judge import Assessment, Judge
from triage_model.runtime.model_folder import ModelFolder
from triage_model.runtime.network import load_network

_MAX_BATCH_SIZE = 128

type _Request = tuple[np.ndarray, Future[Any]]


def choose_device(device: str) -> str:
    """`cpu` or `cuda`; `auto` takes a card if torch can use it."""
    problem = None if device == "cpu" else card_problem()
    if problem and device == "cuda":
        raise SetupError(f"device cuda was asked for, but {problem}")
    return "cpu" if problem or device == "cpu" else "cuda"


class TorchJudge(Judge):
    """One thread owns the device. Whatever callers queue while it works forms its next batch."""

    def __init__(self, folder: ModelFolder, device: str, *, half: bool | None = None) -> None:
        """`half` asks for half-precision convolutions, which is the default on a GPU."""
        self.device = device = choose_device(device)
        self.fingerprint = folder.fingerprint
        self._half = device == "cuda" if half is None else half
        self._network = load_network(folder).to(device)
        self._requests: queue.SimpleQueue[_Request] = queue.SimpleQueue()
        threading.Thread(target=self._serve, name="judge", daemon=True).start()

    def assess(self, picture: Pixels) -> Future[Assessment]:
        future: Future[Assessment] = Future()
        self._requests.put((picture, future))
        return future

    def compare(self, first: Floats, second: Floats) -> Floats:
        future: Future[Floats] = Future()
        self._requests.put((first - second, future))
        return future.result()

    def _serve(self) -> None:
        while True:
            requests = [self._requests.get()]
            while len(requests) < _MAX_BATCH_SIZE and not self._requests.empty():
                requests.append(self._requests.get())
            pictures_by_size: dict[tuple[int, int], list[_Request]] = defaultdict(list)
            matches = []
            for values, future in requests:
                if not future.set_running_or_notify_cancel():
                    continue
                if values.ndim == 2:
                    matches.append((values, future))
                else:
                    pictures_by_size[_input_size(values)].append((values, future))
            for pictures in pictures_by_size.values():
                _answer(pictures, self._assess_batch)
            if matches:
                _answer(matches, self._compare_batch)

    @torch.inference_mode()
    def _assess_batch(self, pictures: list[np.ndarray]) -> list[Assessment]:
        batch = torch.stack([self._upload(picture) for picture in pictures])
        with torch.autocast(self.device, torch.float16, enabled=self._half):
            outputs = [output.float().cpu().numpy() for output in self._network.encoder(batch)]
        return [Assessment.from_outputs(outputs, *numbered) for numbered in enumerate(pictures)]

    def _upload(self, picture: Pixels) -> Tensor:
        picture = pad_for_encoder(picture, self._network.encoder_name)
        pixels = torch.tensor(np.ascontiguousarray(picture), device=self.device).float()
        if is_model_size(picture) or self._network.encoder_name in PADDED_SIDES_PX:
            return pixels
        planes = pixels.permute(2, 0, 1)[None]
        resized: Tensor = torch.nn.functional.interpolate(
            planes, _input_size(picture), mode="bilinear", antialias=True
        )
        return resized[0].permute(1, 2, 0).round()

    @torch.inference_mode()
    def _compare_batch(self, differences: list[np.ndarray]) -> list[Floats]:
        log_odds = self._network.head(torch.tensor(np.concatenate(differences), device=self.device))
        return [part.numpy() for part in log_odds.cpu().split([len(rows) for rows in differences])]


def _input_size(picture: Pixels) -> tuple[int, int]:
    height, width = picture.shape[:2]
    return (height, width) if is_model_size(picture) else model_size(width / height)[::-1]


def _answer(requests: list[_Request], compute: Callable[[list[np.ndarray]], list[Any]]) -> None:
    try:
        answers = compute([values for values, _ in requests])
    except Exception as error:  # Raised again in each caller; this thread must live on.
        for _, future in requests:
            future.set_exception(error)
    else:
        for (_, future), answer in zip(requests, answers, strict=True):
            future.set_result(answer)
