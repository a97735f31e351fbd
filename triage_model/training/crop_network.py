"""The network that rates the crops of a photo from one look at all of it, and its fitting."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import timm
import torch
from PIL import Image, ImageOps
from torch import Tensor, nn
from torch.nn import functional

from triage_model.enhance.crop_rating import BAND_COUNT, GEOMETRY_COUNT, describe_boxes
from triage_model.pictures import COLOUR_DEVIATION, MEAN_COLOUR, resize_for_model
from triage_model.training.slip_networks import descend

_BACKBONE = "mobilenetv3_large_100.ra_in1k"
_MAP_WIDTHS, _MAP_DEVIATIONS = (112, 960), (5.4, 1.7)
_PLAIN_COUNT = _SPOTLIGHT_COUNT = 4
# With a thousand photos, each head learns some noise, and their mean cancels it.
_HEAD_COUNT = 3


@dataclass(frozen=True)
class _Example:
    maps: list[Tensor]
    boxes: list[Tensor]
    ratings: Tensor


class _Head(nn.Module):
    """Reads a few learned maps in bands across, astride and outside each crop."""

    def __init__(self) -> None:
        super().__init__()
        map_count = _PLAIN_COUNT + _SPOTLIGHT_COUNT
        self.fine, self.coarse = (nn.Conv2d(width, 32, 1) for width in _MAP_WIDTHS)
        self.mix = nn.Conv2d(32, map_count, 3, padding=1)
        self.content = nn.Linear(map_count * BAND_COUNT**2, 96)
        self.geometry = nn.Linear(GEOMETRY_COUNT, 96)
        self.out = nn.Sequential(nn.ReLU(), nn.Linear(96, 64), nn.ReLU(), nn.Linear(64, 1))

    def forward(
        self, fine: Tensor, coarse: Tensor, rows: Tensor, columns: Tensor, geometry: Tensor
    ) -> Tensor:
        fine = self.fine(functional.dropout2d(fine.float(), 0.2, self.training))
        coarse = self.coarse(functional.dropout2d(coarse.float(), 0.4, self.training))
        coarse = functional.interpolate(coarse, scale_factor=2, mode="bilinear")
        plain, spotlights = self.mix((fine + coarse).relu())[0].split(_PLAIN_COUNT)
        # These sum to a constant, so a band's value is its share of something, large or small.
        spotlights = spotlights.exp()
        maps = torch.cat([plain, (spotlights / spotlights.mean((1, 2), keepdim=True) - 1) / 2])
        bands = (rows @ maps.transpose(0, 1).flatten(1)).reshape(
            rows.shape[0], -1, columns.shape[2]
        ) @ columns.transpose(1, 2)
        ratings: Tensor = self.out(self.geometry(4 * geometry) + self.content(bands.flatten(1)))
        return 3 + ratings[:, 0]


class CropNetwork(nn.Module):
    """An ImageNet backbone, left as it is, under a few heads."""

    def __init__(self) -> None:
        super().__init__()
        self.backbone = timm.create_model(
            _BACKBONE, pretrained=True, features_only=True, out_indices=(3, 4)
        ).eval()
        self.heads = nn.ModuleList(_Head() for _ in range(_HEAD_COUNT))

    def look(self, picture: Tensor) -> list[Tensor]:
        planes = (picture.float() - torch.tensor(MEAN_COLOUR)) / torch.tensor(COLOUR_DEVIATION)
        maps = self.backbone(planes.permute(0, 3, 1, 2))
        return [one / deviation for one, deviation in zip(maps, _MAP_DEVIATIONS, strict=True)]

    def forward(self, picture: Tensor, rows: Tensor, columns: Tensor, geometry: Tensor) -> Tensor:
        maps = self.look(picture)
        return torch.stack([head(*maps, rows, columns, geometry) for head in self.heads]).mean(0)


def fit_crop_network(photos: Iterable[tuple[Image.Image, np.ndarray, np.ndarray]]) -> CropNetwork:
    """From photos, each with boxes in shares of it and their ratings."""
    torch.manual_seed(0)
    network = CropNetwork()
    examples = [example for rated in photos for example in _views(network, *rated)]
    for head in network.heads:

        def loss(rows: Tensor, head: nn.Module = head) -> Tensor:
            return torch.stack([_loss(head, examples[row]) for row in rows.tolist()]).sum()

        descend(head, loss, len(examples), epoch_count=5, batch_size=4, rate=3e-3, decay=0.4)
    return network.eval()


def _views(
    network: CropNetwork, photo: Image.Image, boxes: np.ndarray, ratings: np.ndarray
) -> Iterable[_Example]:
    mirrored = (ImageOps.mirror(photo), boxes[:, [2, 1, 0, 3]] * (-1, 1, -1, 1) + (1, 0, 1, 0))
    for picture, placed in ((photo, boxes), mirrored):
        pixels = resize_for_model(picture)
        with torch.no_grad():
            maps = [one.half() for one in network.look(torch.tensor(pixels[None]))]
        described = describe_boxes(placed, pixels.shape[1::-1]).values()
        yield _Example(maps, [*map(torch.tensor, described)], torch.tensor(ratings).float())


def _loss(head: nn.Module, example: _Example) -> Tensor:
    """Mostly on how a photo's crops differ, since only that chooses among them."""
    guesses, ratings = head(*example.maps, *example.boxes), example.ratings
    errors = guesses - ratings
    agreement = functional.cosine_similarity(guesses - guesses.mean(), ratings - ratings.mean(), 0)
    return functional.smooth_l1_loss(errors, 0.8 * errors.mean().expand_as(errors)) - agreement / 2
