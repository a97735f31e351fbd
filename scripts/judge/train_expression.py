"""Train the small network that reads eyes, mouth, pose and gaze from a traced face."""

import warnings
from pathlib import Path

import numpy as np
import torch
from scipy.stats import siegelslopes
from torch import Tensor, nn
from torch.nn import functional

from scripts.judge import data as sets
from triage_model.measure.faces import networks
from triage_model.measure.faces.mesh import MOUTH_POINTS, Features

_STEP_COUNT = 2500
_SHAPE_WIDTH = 48
# In widths of the eye.
_EYEBALL_RADIUS = 0.38
# SigLIP's own scale calls nearly every face natural, so its labels are made from cosines.
_TEACHER_TEMPERATURE = 0.006


def _convolutions(widths: tuple[int, ...], output_width: int) -> nn.Module:
    layers: list[nn.Module] = []
    for before, after in zip((1, *widths), widths, strict=False):
        convolution = nn.Conv2d(before, after, 3, stride=2, padding=1, bias=False)
        layers += [convolution, nn.BatchNorm2d(after), nn.ReLU()]
    return nn.Sequential(*layers, nn.Flatten(), nn.Dropout(0.3), nn.LazyLinear(output_width))


class Oddness(nn.Module):
    """How rare a lopsided mouth, a wink or a gape is among posed faces.

    The teacher takes any show of teeth for a smile, and so misses these.
    """

    def __init__(self) -> None:
        super().__init__()
        self.usual = nn.Linear(4, 4).requires_grad_(False)
        self.bounds = nn.Parameter(torch.ones(2), requires_grad=False)
        self.spreads = nn.Parameter(torch.ones(4), requires_grad=False)

    def traits(self, shape: Tensor, openings: Tensor) -> Tensor:
        points = shape.view(len(shape), -1, 3)
        left, right, upper, lower = (points[:, number] for number in MOUTH_POINTS)
        slant, shift = left[:, 1] - right[:, 1], left[:, 0] + right[:, 0]
        gape = functional.relu(lower[:, 1] - upper[:, 1] - 0.12)
        return torch.stack([slant, shift, openings[:, 0] - openings[:, 1], gape], dim=1)

    def distances(self, shape: Tensor, pose: Tensor, openings: Tensor) -> Tensor:
        return ((self.traits(shape, openings) - self.usual(pose)) / self.spreads).norm(dim=1)

    def fit(self, shape: Tensor, pose: Tensor, openings: Tensor) -> None:
        traits, inputs = self.traits(shape, openings), functional.pad(pose, (0, 1), value=1)
        solution = torch.linalg.lstsq(inputs, traits).solution
        self.usual.weight.copy_(solution[:-1].T)
        self.usual.bias.copy_(solution[-1])
        self.spreads.copy_((traits - self.usual(pose)).std(dim=0))
        self.bounds.copy_(self.distances(shape, pose, openings).quantile(torch.tensor([0.8, 0.98])))

    def forward(self, shape: Tensor, pose: Tensor, openings: Tensor) -> Tensor:
        low, high = self.bounds
        return 0.7 * ((self.distances(shape, pose, openings) - low) / (high - low)).clamp(0, 1)


class Expression(nn.Module):
    def __init__(self, shapes: Tensor) -> None:
        super().__init__()
        _, spreads, axes = torch.pca_lowrank(shapes, _SHAPE_WIDTH)
        self.register_buffer("mean_shape", shapes.mean(dim=0))
        self.register_buffer("shape_axes", axes / spreads * len(shapes) ** 0.5)
        self.eye, self.mouth = _convolutions((16, 32, 48), 16), _convolutions((16, 32, 48), 24)
        self.closed = nn.Linear(16 + 1, 1)
        self.looks = nn.Sequential(
            nn.Dropout(0.1), nn.LazyLinear(64), nn.ReLU(), nn.Dropout(0.2), nn.Linear(64, 3)
        )
        self.oddness = Oddness()
        self.angles = nn.Linear(4, 4).requires_grad_(False)

    def log_odds(self, eyes: Tensor, mouth: Tensor, shape: Tensor, openings: Tensor) -> Tensor:
        """Of closed eyes, a smile, talking and a grimace."""
        lids = functional.relu(self.eye(eyes.flatten(0, 1)[:, None])).view(len(eyes), 2, -1)
        gaps = (openings[..., None] - 0.22) * 12
        closed = self.closed(torch.cat([lids, gaps], dim=2)).mean(dim=1)
        outline = (shape - self.mean_shape) @ self.shape_axes
        parts = [functional.relu(self.mouth(mouth)), outline / 2, gaps[..., 0] / 2]
        return torch.cat([closed, self.looks(torch.cat(parts, dim=1))], dim=1)

    def forward(
        self, eyes: Tensor, mouth: Tensor, shape: Tensor, pose: Tensor, openings: Tensor
    ) -> Tensor:
        closed, smiling, talking, grimacing = (
            self.log_odds(eyes, mouth, shape, openings).sigmoid().unbind(1)
        )
        grimacing = torch.maximum(grimacing, self.oddness(shape, pose, openings))
        turn, gaze = self.angles(pose).view(-1, 2, 2).norm(dim=2).unbind(1)
        # Closed eyes look nowhere.
        return torch.stack([closed, smiling, talking, grimacing, turn, gaze * (1 - closed)], dim=1)


def fit_angles(angles: nn.Linear, poses: np.ndarray, turns: np.ndarray) -> None:
    """Head pose from its labels, and gaze from the fact that head shots look at the camera.

    Eyes that stay on the camera turn back by as much as the head turns, and what is left of the
    iris's offset is the gaze. The fit is robust, since some of those people do look away.
    """
    weights, biases = np.zeros((4, 4)), np.zeros(4)
    for axis in range(2):
        weights[axis, axis], biases[axis] = np.polyfit(poses[:, axis], turns[:, axis], 1)
        slope, offset = siegelslopes(poses[:, 2 + axis], poses[:, axis])
        weights[2 + axis, [axis, 2 + axis]] = np.array([-slope, 1]) / _EYEBALL_RADIUS
        biases[2 + axis] = -offset / _EYEBALL_RADIUS
    angles.weight.copy_(torch.tensor(weights))
    angles.bias.copy_(torch.tensor(biases))


def teacher_labels(data: Path, work: Path) -> dict[str, Tensor]:
    """The chances of talking and of a grimace (model-labelled)."""
    faces = functional.normalize(torch.load(work / "siglip.pt"))
    likeness = []
    for prompts in torch.load(work / "looks.pt").values():
        cosines = faces @ functional.normalize(prompts).T
        centred = (cosines - cosines.mean(dim=0)) / _TEACHER_TEMPERATURE
        likeness.append(centred.logsumexp(dim=1) - np.log(len(prompts)))
    natural, *faults = likeness
    leads = torch.stack(faults, dim=1) - natural[:, None]
    # Most head shots are posed, so only the clearest sixth counts as having each fault.
    chances = torch.sigmoid((leads - leads.quantile(5 / 6, dim=0)) / (0.3 * leads.std(dim=0)))
    return {
        row["file"]: one for row, one in zip(sets.faces_for_teacher(data), chances, strict=True)
    }


def jitter(patches: Tensor) -> Tensor:
    count = len(patches)
    matrices = torch.eye(2, 3) + torch.randn(count, 2, 3) * torch.tensor([0.06, 0.06, 0.07])
    grid = functional.affine_grid(matrices, list(patches.shape), align_corners=False)
    moved = functional.grid_sample(patches, grid, padding_mode="border", align_corners=False)
    return moved + torch.randn_like(moved) * torch.rand(count, 1, 1, 1) * 0.15


def main() -> None:
    data, work = sets.parse_folders(__doc__)
    torch.manual_seed(0)
    stored = dict(np.load(work / "faces.npz"))
    faces = Features(*(torch.tensor(stored[name]) for name in Features._fields))
    shots = {row["file"]: row for row in sets.read_rows(data / "faces/smiles.csv", "train")}
    taught, unknown = teacher_labels(data, work), torch.full((2,), torch.nan)
    targets = torch.tensor(
        [
            [0, int(shots[file]["smile"]), *taught.get(file, unknown)]
            if file in shots
            else [1, *[np.nan] * 3]
            for file in stored["files"]
        ]
    )
    network = Expression(faces.shape)
    posed = np.flatnonzero(np.isin(stored["files"], list(shots)) & ~stored["is_mirrored"])
    turns = [[shots[f][f"{a}_radians"] for a in ("yaw", "pitch")] for f in stored["files"][posed]]
    fit_angles(network.angles, stored["pose"][posed], np.array(turns, float))
    network.oddness.fit(faces.shape[posed], faces.pose[posed], faces.openings[posed])
    network(*(part[:2] for part in faces))
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.2, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 4e-3, total_steps=_STEP_COUNT)
    for _ in range(_STEP_COUNT):
        rows = torch.randint(len(targets), (48,))
        eyes, mouth, shape, _, openings = (part[rows] for part in faces)
        losses = functional.binary_cross_entropy_with_logits(
            network.log_odds(jitter(eyes), jitter(mouth), shape, openings),
            targets[rows].nan_to_num() * 0.98 + 0.01,
            ~targets[rows].isnan(),
        )
        losses.backward()
        optimiser.step(), optimiser.zero_grad(), schedule.step()
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            network.eval(),
            tuple(part[:1] for part in faces),
            Path(networks.__file__).with_name("expression.onnx"),
            input_names=Features._fields,
            opset_version=17,
            dynamo=False,
        )


if __name__ == "__main__":
    main()
