"""The encoder's second tower, which sees what is where: the subject, its framing, and overlays."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from triage_model.runtime.encoders import load_backbone
from triage_model.runtime.model_folder import LAYOUT_WIDTH

SUBJECT_SIDE = 24
CONTENT_WIDTH = 128

_GRID_SIDE = 6
_MAP_WIDTH = 64
_CELL_WIDTH = 16
_MIDDLE_WIDTH, _LAST_WIDTH = 112, 960


class Layout(NamedTuple):
    features: Tensor
    framing: Tensor
    """In log-odds: the difference for two pictures is how much better one is framed."""
    subject: Tensor
    """Log-odds on a square grid that is stretched over the picture."""
    lettering: Tensor
    """Log-odds, on a coarser grid, of text that was laid over the picture."""
    dissolve: Tensor
    """Log-odds that two pictures are mixed."""
    content: Tensor


class LayoutTower(nn.Module):
    """MobileNetV3-Large, read on a grid: an average over the picture would lose position."""

    def __init__(self, *, pretrained: bool) -> None:
        super().__init__()
        source = load_backbone("mobilenetv3_large_100.ra_in1k", pretrained=pretrained)
        blocks = list(source.get_submodule("blocks").children())
        stem = (source.get_submodule("conv_stem"), source.get_submodule("bn1"))
        self.early = nn.Sequential(*stem, *blocks[:3])
        self.middle, self.last = nn.Sequential(*blocks[3:5]), nn.Sequential(*blocks[5:])
        self.from_middle = nn.Conv2d(_MIDDLE_WIDTH, _MAP_WIDTH, 1)
        self.from_last = nn.Conv2d(_LAST_WIDTH, _MAP_WIDTH, 1)
        self.from_whole = nn.Linear(_LAST_WIDTH, _MAP_WIDTH)
        self.mix = nn.Conv2d(_MAP_WIDTH, _MAP_WIDTH, 3, padding=1)
        self.subject = nn.Conv2d(_MAP_WIDTH, 4, 1)
        self.overlays = nn.Conv2d(_MAP_WIDTH, 2, 1)
        self.cells = nn.Conv2d(_MAP_WIDTH, _CELL_WIDTH - 1, 1)
        self.features = nn.Linear(_CELL_WIDTH * _GRID_SIDE**2 + _LAST_WIDTH, LAYOUT_WIDTH)
        self.framing = nn.Linear(LAYOUT_WIDTH, 1)
        self.content = nn.Linear(_LAST_WIDTH, CONTENT_WIDTH)

    def forward(self, planes: Tensor) -> Layout:
        """`planes` are normalised, and half the size of those that the first tower sees."""
        middle = self.middle(self.early(planes))
        last = self.last(middle)
        whole = functional.dropout(last.mean(dim=(2, 3)), 0.1, self.training)
        coarse = self.from_last(last) + self.from_whole(whole)[:, :, None, None]
        maps = functional.relu(self.from_middle(middle) / 8 + _resize(coarse, middle.shape[2:]))
        maps = functional.relu(maps + self.mix(maps))
        subject = _resize(functional.pixel_shuffle(self.subject(maps), 2), (SUBJECT_SIDE,) * 2)
        cells = functional.relu(_resize(self.cells(maps), (2 * _GRID_SIDE,) * 2))
        grid = [functional.avg_pool2d(cells, 2), 2 * functional.avg_pool2d(subject.sigmoid(), 4)]
        features = functional.gelu(
            self.features(torch.cat([torch.cat(grid, dim=1).flatten(1), whole], dim=1))
        )
        lettering, dissolve = self.overlays(maps).unbind(1)
        return Layout(
            features,
            self.framing(features)[:, 0],
            subject[:, 0],
            lettering,
            dissolve.mean(dim=(1, 2)),
            functional.normalize(self.content(whole)),
        )


def _resize(maps: Tensor, size: tuple[int, ...]) -> Tensor:
    resized: Tensor = functional.interpolate(maps, size, mode="bilinear")
    return resized
