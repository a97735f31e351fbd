"""The network that rates the crops of a photo from one look at all of it, and its fitting."""

from collections.abc import Iterable

import numpy as np
import torch
from PIL import Image, ImageOps
from torch import Tensor, nn
from torch.nn import functional

from triage_model.enhance.crop_rating import BAND_COUNT, GEOMETRY_COUNT, describe_boxes
from triage_model.enhance.scenery import see_scenery
from triage_model.pictures import resize_for_model
from triage_model.training.scenery_network import SceneryReader
from triage_model.training.slip_networks import Committee, descend

_PLAIN_COUNT = _SPOTLIGHT_COUNT = 4
_HEAD_COUNT = 3

type _Example = tuple[list[Tensor], Tensor]
"""A head's inputs, and people's ratings."""


class _Head(nn.Module):
    """Reads a few learned maps in bands across, astride and outside each crop."""

    def __init__(self) -> None:
        super().__init__()
        map_count = _PLAIN_COUNT + _SPOTLIGHT_COUNT
        self.scenery = SceneryReader(32)
        self.mix = nn.Conv2d(32, map_count, 3, padding=1)
        self.content = nn.Linear(map_count * BAND_COUNT**2, 96)
        self.geometry = nn.Linear(GEOMETRY_COUNT, 96)
        self.out = nn.Sequential(nn.ReLU(), nn.Linear(96, 64), nn.ReLU(), nn.Linear(64, 1))

    def forward(
        self, fine: Tensor, coarse: Tensor, rows: Tensor, columns: Tensor, geometry: Tensor
    ) -> Tensor:
        plain, spotlights = self.mix(self.scenery(fine, coarse).relu())[0].split(_PLAIN_COUNT)
        # These sum to a constant, so a band's value is its share of something, large or small.
        spotlights = spotlights.exp()
        maps = torch.cat([plain, (spotlights / spotlights.mean((1, 2), keepdim=True) - 1) / 2])
        bands = (rows @ maps.transpose(0, 1).flatten(1)).reshape(
            rows.shape[0], -1, columns.shape[2]
        ) @ columns.transpose(1, 2)
        ratings: Tensor = self.out(self.geometry(4 * geometry) + self.content(bands.flatten(1)))
        return 3 + ratings[:, 0]


def fit_crop_network(photos: Iterable[tuple[Image.Image, np.ndarray, np.ndarray]]) -> Committee:
    """From photos, each with boxes in shares of it and their ratings."""
    torch.manual_seed(0)
    network = Committee(_Head() for _ in range(_HEAD_COUNT))
    examples = [example for rated in photos for example in _views(*rated)]
    for head in network.members:

        def loss(rows: Tensor, head: nn.Module = head) -> Tensor:
            return torch.stack([_loss(head, examples[row]) for row in rows.tolist()]).sum()

        descend(head, loss, len(examples), epoch_count=5, batch_size=4, rate=3e-3, decay=0.4)
    return network.eval()


def _views(photo: Image.Image, boxes: np.ndarray, ratings: np.ndarray) -> Iterable[_Example]:
    mirrored = (ImageOps.mirror(photo), boxes[:, [2, 1, 0, 3]] * (-1, 1, -1, 1) + (1, 0, 1, 0))
    for picture, placed in ((photo, boxes), mirrored):
        fine, coarse, *rest = describe_boxes(
            see_scenery(resize_for_model(picture)), placed
        ).values()
        inputs = (fine.astype(np.float16), coarse.astype(np.float16), *rest)
        yield [*map(torch.tensor, inputs)], torch.tensor(ratings).float()


def _loss(head: nn.Module, example: _Example) -> Tensor:
    """Mostly on how a photo's crops differ, since only that chooses among them."""
    inputs, ratings = example
    guesses = head(*inputs)
    errors = guesses - ratings
    agreement = functional.cosine_similarity(guesses - guesses.mean(), ratings - ratings.mean(), 0)
    return functional.smooth_l1_loss(errors, 0.8 * errors.mean().expand_as(errors)) - agreement / 2
