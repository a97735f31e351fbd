"""The networks that find a tilt and a colour cast, and their fitting."""

from collections.abc import Callable, Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from triage_model.enhance.cast import DESCRIPTOR_WIDTH
from triage_model.enhance.tilt import LEANS_DEGREES
from triage_model.pictures import Floats

# The photos are taken to be level, which most are only roughly.
_TILT_DOUBT_DEGREES = 0.4


class TiltNetwork(nn.Module):
    """Line evidence to a log-likelihood for each lean. It is convolved, so it favours none."""

    def __init__(self, kind_count: int, width: int = 24) -> None:
        super().__init__()
        self.near = nn.Conv1d(2 * kind_count, width, 5, padding=2, padding_mode="replicate")
        self.rivals = nn.Conv1d(2 * width, width, 1)
        self.wide = nn.Conv1d(width, width, 7, padding=6, dilation=2, padding_mode="replicate")
        self.out = nn.Conv1d(width, 1, 3, padding=1, padding_mode="replicate")

    def forward(self, lines: Tensor) -> Tensor:
        mirrored = self._one_way(lines.flip(2)).flip(1)
        return self._one_way(lines) + mirrored

    def _one_way(self, lines: Tensor) -> Tensor:
        contrasts = [lines - lines.mean(2, keepdim=True), lines - lines.amax(2, keepdim=True)]
        near = self.near(torch.cat(contrasts, 1)).relu()
        rivals = torch.cat([near.mean(2, keepdim=True), near.amax(2, keepdim=True)], 1)
        scores: Tensor = self.out((near + self.wide(near) + self.rivals(rivals)).relu())
        return scores[:, 0]


class CastNetwork(nn.Module):
    """Features to the log-odds of a cast, and to its warmth and greenness if there is one."""

    mean: Tensor
    deviation: Tensor

    def __init__(self, features: Tensor, width: int = 96) -> None:
        super().__init__()
        self.register_buffer("mean", features.mean(0))
        self.register_buffer("deviation", features.std(0) + 1e-3)
        self.colours = nn.Linear(features.shape[1] - DESCRIPTOR_WIDTH, width)
        self.content = nn.Sequential(nn.Dropout(0.3), nn.Linear(DESCRIPTOR_WIDTH, width))
        self.out = nn.Sequential(nn.ReLU(), nn.Linear(width, width), nn.ReLU(), nn.Linear(width, 3))

    def forward(self, features: Tensor) -> Tensor:
        scaled = (features - self.mean) / self.deviation
        colours, content = scaled[:, :-DESCRIPTOR_WIDTH], scaled[:, -DESCRIPTOR_WIDTH:]
        verdicts: Tensor = self.out(self.colours(colours) + 0.15 * self.content(content))
        return verdicts


def fit_tilt(examples: Sequence[tuple[Floats, float]]) -> TiltNetwork:
    lines, degrees = _tensors(examples)
    misfits = (torch.tensor(LEANS_DEGREES).float() - degrees[:, None]) / _TILT_DOUBT_DEGREES
    wanted = functional.softmax(-0.5 * misfits**2, dim=1)
    torch.manual_seed(0)
    network = TiltNetwork(lines.shape[1])

    def loss(rows: Tensor) -> Tensor:
        return functional.cross_entropy(network(lines[rows]), wanted[rows])

    descend(network, loss, len(lines), epoch_count=14, batch_size=64, rate=5e-3)
    return network


def fit_cast(examples: Sequence[tuple[Floats, np.ndarray]]) -> CastNetwork:
    features, casts = _tensors(examples)
    has_cast = casts.any(1).float()
    torch.manual_seed(0)
    network = CastNetwork(features)

    def loss(rows: Tensor) -> Tensor:
        verdicts = network(features[rows])
        errors = functional.smooth_l1_loss(
            verdicts[:, 1:], casts[rows], reduction="none", beta=0.05
        )
        surprise = functional.binary_cross_entropy_with_logits(verdicts[:, 0], has_cast[rows])
        return 0.3 * surprise + 2 * (errors.sum(1) * has_cast[rows]).mean()

    descend(network, loss, len(features), epoch_count=8, batch_size=64, rate=2e-3)
    return network


def descend(
    network: nn.Module,
    loss: Callable[[Tensor], Tensor],
    row_count: int,
    *,
    epoch_count: int,
    batch_size: int,
    rate: float,
    decay: float = 0.1,
) -> None:
    """Minimise the `loss` of shuffled batches of rows."""
    batches = [b for _ in range(epoch_count) for b in torch.randperm(row_count).split(batch_size)]
    optimiser = torch.optim.AdamW(network.parameters(), rate, weight_decay=decay, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, rate, len(batches), pct_start=0.15)
    network.train()
    for rows in batches:
        loss(rows).backward()
        optimiser.step()
        optimiser.zero_grad()
        schedule.step()
    network.eval()


def _tensors(examples: Sequence[tuple[Floats, object]]) -> tuple[Tensor, ...]:
    return tuple(torch.tensor(np.array(part, np.float32)) for part in zip(*examples, strict=True))
