"""Fit a rater of crops that sees the whole photo, so that any crop of any photo has a label.

It is a sum of few terms with fixed signs. So it stays sensible for crops far smaller than those
that people rated.
"""

from pathlib import Path

import numpy as np
import torch
from PIL import Image
from torch import Tensor, nn
from torch.nn import functional

from scripts.judge import data as sets
from triage_model.runtime.layout import CONTENT_WIDTH

_GRID = 16
_MAP_SIDE = 32
_TOKEN_WIDTH = 384


class PatchReader(nn.Module):
    """DINOv2's tokens to maps at twice their resolution."""

    def __init__(self, map_count: int) -> None:
        super().__init__()
        self.patch, self.whole = nn.Linear(_TOKEN_WIDTH, 48), nn.Linear(_TOKEN_WIDTH, 48)
        self.maps = nn.Sequential(
            nn.GELU(), nn.Conv2d(48, 32, 3, padding=1), nn.GELU(), nn.Conv2d(32, 4 * map_count, 1)
        )

    def forward(self, tokens: Tensor) -> Tensor:
        tokens = tokens.float() / 2
        whole, patches = tokens[:, :1], tokens[:, 1:]
        likeness = functional.cosine_similarity(patches, whole, dim=2)[..., None]
        hidden = self.patch(patches) + 0.2 * self.whole(whole) + likeness
        hidden = functional.dropout(hidden, 0.15, self.training)
        grid = hidden.transpose(1, 2).unflatten(2, (_GRID, _GRID))
        return functional.pixel_shuffle(self.maps(grid), 2)


def crop_terms(maps: Tensor, boxes: Tensor) -> Tensor:
    """For one photo's maps (subject, importance, cost of a cut), a row of terms for each box."""
    edges = torch.linspace(0, 1, _MAP_SIDE + 1)
    centres = (edges[1:] + edges[:-1]) / 2
    left, top, right, bottom = boxes[:, :4, None].unbind(1)

    def inside(low: Tensor, high: Tensor) -> Tensor:
        return (edges[1:].clamp(low, high) - edges[:-1].clamp(low, high)) * _MAP_SIDE

    def along(line: Tensor) -> Tensor:
        """Only where the crop really cuts: the photo's own edge costs nothing."""
        is_cut = (torch.minimum(line, 1 - line) / 0.04).clamp(max=1)
        return is_cut * (1 - (centres - line).abs() * _MAP_SIDE).clamp(min=0)

    def total(values: Tensor, rows: Tensor, columns: Tensor) -> Tensor:
        return ((rows @ values) * columns).sum(dim=1)

    across, down = inside(left, right), inside(top, bottom)
    subject, importance, cut_cost = maps
    width, height = right - left, bottom - top
    weight = importance + subject / (subject.sum() + 4)
    kept = total(weight, down, across) + 0.02
    x = total(weight, down, across * ((centres - left) / width - 0.5)) / kept
    y = total(weight, down * ((centres - top) / height - 0.5), across) / kept
    cuts = total(cut_cost, down, along(left) + along(right))
    cuts = cuts + total(cut_cost, along(top) + along(bottom), across)
    terms = (
        total(subject, down, across) / (subject.sum() + 4),
        total(importance, down, across),
        -cuts / _MAP_SIDE,
        -8 * x**2,
        -8 * y**2,
        0.3 * (width * height).log()[:, 0],
    )
    return torch.stack(terms, dim=1)


def fit_subject_reader(data: Path, tokens: dict[str, Tensor]) -> PatchReader:
    def examples(split: str) -> tuple[Tensor, Tensor]:
        photos = sets.masked_photos(data, split)
        masks = [read_mask(mask) for mask in photos.values()]
        return torch.stack([tokens[path.name] for path in photos]), torch.stack(masks)[:, None]

    reader, (inputs, masks) = PatchReader(1), examples("train")
    optimiser = torch.optim.AdamW(reader.parameters(), weight_decay=0.2)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 4e-3, total_steps=500)
    for _ in range(schedule.total_steps):
        rows = torch.randint(len(inputs), (12,))
        functional.binary_cross_entropy_with_logits(reader(inputs[rows]), masks[rows]).backward()
        optimiser.step(), optimiser.zero_grad(), schedule.step()
    inputs, masks = examples("val")
    found = reader.eval().requires_grad_(False)(inputs).sigmoid()
    print(f"mask error on held-out photos: {(found - masks).abs().mean():.3f}")
    return reader


def read_mask(path: Path) -> Tensor:
    with Image.open(path) as mask:
        small = mask.convert("L").resize((_MAP_SIDE, _MAP_SIDE), Image.Resampling.BOX)
    return torch.tensor(np.asarray(small)) / 255


def photo_maps(reader: PatchReader, tokens: Tensor, subjects: Tensor) -> Tensor:
    importance, cut_cost = reader(tokens).unbind(1)
    shares = importance.flatten(1).softmax(dim=1).view_as(importance)
    return torch.stack([subjects, shares, functional.softplus(cut_cost - 2 + 2 * subjects)], dim=1)


def fit_crop_reader(
    data: Path, tokens: dict[str, Tensor], subjects: dict[str, Tensor]
) -> tuple[PatchReader, Tensor]:
    """The reader, and each term's weight in points of rating."""
    crops = {p.name: torch.tensor(rows) for p, rows in sets.rated_crops(data, "train").items()}
    names, reader = list(crops), PatchReader(2)
    log_weights, shape_weights = nn.Parameter(torch.zeros(6)), nn.Parameter(torch.zeros(3))

    def ratings(some: list[str]) -> list[Tensor]:
        stacks = (torch.stack([table[name] for name in some]) for table in (tokens, subjects))
        predicted = []
        for name, maps in zip(some, photo_maps(reader, *stacks), strict=True):
            boxes = crops[name]
            # Raters have a taste in shapes, which is kept out of the terms that are passed on.
            slant = ((boxes[:, 2] - boxes[:, 0]) / (boxes[:, 3] - boxes[:, 1])).log()
            taste = torch.stack([slant, slant**2, slant**3], dim=1) @ shape_weights
            predicted.append(crop_terms(maps, boxes) @ log_weights.exp() + taste)
        return predicted

    groups = [
        {"params": reader.parameters(), "weight_decay": 0.3},
        {"params": [log_weights, shape_weights], "weight_decay": 0},
    ]
    optimiser = torch.optim.AdamW(groups)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, [2e-3, 2e-2], total_steps=700)
    held, fitted = names[:60], names[60:]
    for _ in range(schedule.total_steps):
        some = [fitted[row] for row in torch.randint(len(fitted), (8,))]
        errors = [one - crops[name][:, 4] for name, one in zip(some, ratings(some), strict=True)]
        torch.stack([error.var() for error in errors]).mean().backward()
        optimiser.step(), optimiser.zero_grad(), schedule.step()
    reader.eval().requires_grad_(False)
    correlations = [
        np.corrcoef(one.detach(), crops[name][:, 4])[0, 1]
        for name, one in zip(held, ratings(held), strict=True)
    ]
    print(f"correlation with people on held-out photos: {np.mean(correlations):.3f}")
    return reader, log_weights.detach().exp()


def main() -> None:
    data, work = sets.parse_folders(__doc__)
    torch.manual_seed(0)
    tokens = torch.load(work / "tokens.pt")
    subject_reader = fit_subject_reader(data, tokens)
    subjects = {name: subject_reader(one[None])[0, 0].sigmoid() for name, one in tokens.items()}
    subjects |= {p.name: read_mask(mask) for p, mask in sets.masked_photos(data, "train").items()}
    crop_reader, weights = fit_crop_reader(data, tokens, subjects)
    print("weights of the terms:", weights)
    wholes = functional.normalize(torch.stack([one[0].float() for one in tokens.values()]))
    wholes -= wholes.mean(dim=0)
    contents = wholes @ torch.linalg.svd(wholes, full_matrices=False).Vh[:CONTENT_WIDTH].T
    labels = {
        "weights": weights,
        "contents": dict(zip(tokens, functional.normalize(contents), strict=True)),
        "maps": {
            name: photo_maps(crop_reader, one[None], subjects[name][None])[0]
            for name, one in tokens.items()
        },
    }
    torch.save(labels, work / "labels.pt")


if __name__ == "__main__":
    main()
