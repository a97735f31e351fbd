"""The networks that find a tilt and a colour cast, and their fitting."""

from collections.abc import Callable, Iterable, Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from triage_model.enhance.cast import DESCRIPTOR_WIDTH
from triage_model.enhance.scenery import Scenery
from triage_model.enhance.tilt import CELL_COUNT, KIND_COUNT, LEANS_DEGREES
from triage_model.pictures import Floats
from triage_model.training.scenery_network import SceneryReader

# The photos are taken to be level, which most are only roughly.
_TILT_DOUBT_DEGREES = 0.4


class _TiltReader(nn.Module):
    """Weighs the lines of each cell by what is there, since a horizon says more than a hillside.

    It is convolved over the leans, so it favours none.
    """

    places: Tensor

    def __init__(self, cell_width: int = 16, weighing_count: int = 3, width: int = 24) -> None:
        super().__init__()
        steps = (2 * torch.arange(CELL_COUNT) + 1) / CELL_COUNT - 1
        down, across = torch.cartesian_prod(steps, steps).T
        self.register_buffer("places", torch.stack([down, down.abs(), across.abs()], 1))
        self.scenery, self.place = SceneryReader(cell_width), nn.Linear(3, cell_width)
        self.weights = nn.Linear(cell_width, 2 * weighing_count)
        row_count = 2 * KIND_COUNT * weighing_count
        self.near = nn.Conv1d(2 * row_count, width, 5, padding=2, padding_mode="replicate")
        self.rivals = nn.Conv1d(2 * width + row_count, width, 1)
        self.wide = nn.Conv1d(width, width, 7, padding=6, dilation=2, padding_mode="replicate")
        self.out = nn.Conv1d(width, 1, 3, padding=1, padding_mode="replicate")

    def forward(self, lines: Tensor, fine: Tensor, coarse: Tensor) -> Tensor:
        cells = 0.6 * self.scenery(fine, coarse).flatten(2).transpose(1, 2)
        weights = 2 * self.weights(functional.gelu(cells + self.place(self.places))).sigmoid()
        weights = weights.transpose(1, 2).reshape(lines.shape[0], 2, 1, -1, CELL_COUNT**2)
        rows = torch.log(1 + (weights @ lines.float().flatten(3, 4)).flatten(1, 3) / 5)
        return self._one_way(rows) + self._one_way(rows.flip(2)).flip(1)

    def _one_way(self, rows: Tensor) -> Tensor:
        highest = rows.amax(2, keepdim=True)
        near = self.near(torch.cat([rows - rows.mean(2, keepdim=True), rows - highest], 1)).relu()
        rivals = torch.cat([near.mean(2, keepdim=True), near.amax(2, keepdim=True), highest], 1)
        scores: Tensor = self.out((near + self.wide(near) + self.rivals(rivals)).relu())
        return scores[:, 0]


class Committee(nn.Module):
    """With so few photos each member learns some noise, and their mean cancels it."""

    def __init__(self, members: Iterable[nn.Module]) -> None:
        super().__init__()
        self.members = nn.ModuleList(members)

    def forward(self, *inputs: Tensor) -> Tensor:
        return torch.stack([member(*inputs) for member in self.members]).mean(0)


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


def fit_tilt(examples: Iterable[tuple[Floats, Scenery, float]]) -> Committee:
    """It gives a log-likelihood for each lean."""
    *inputs, degrees = _stack_halved(
        (lines, *(m[0] for m in seen), d) for lines, seen, d in examples
    )
    misfits = (torch.tensor(LEANS_DEGREES).float() - degrees[:, None]) / _TILT_DOUBT_DEGREES
    wanted = functional.softmax(-0.5 * misfits**2, dim=1)
    torch.manual_seed(0)

    def fitted(reader: nn.Module) -> nn.Module:
        def loss(rows: Tensor) -> Tensor:
            return functional.cross_entropy(reader(*(one[rows] for one in inputs)), wanted[rows])

        descend(reader, loss, len(wanted), epoch_count=6, batch_size=32, rate=5e-3)
        return reader

    return Committee(fitted(_TiltReader()) for _ in range(3)).eval()


def fit_cast(examples: Sequence[tuple[Floats, np.ndarray]]) -> CastNetwork:
    features, casts = (
        torch.tensor(np.array(part, np.float32)) for part in zip(*examples, strict=True)
    )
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


def _stack_halved(examples: Iterable[Iterable[object]]) -> list[Tensor]:
    """Each part of the examples as one tensor, at half precision to spare memory."""
    halved = [[np.asarray(part, np.float16) for part in example] for example in examples]
    return [torch.from_numpy(np.stack(parts)) for parts in zip(*halved, strict=True)]
