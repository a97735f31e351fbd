"""The backbone that tells the networks for crops and tilts what is where, and its reader."""

import timm
import torch
from torch import Tensor, nn
from torch.nn import functional

from triage_model.pictures import COLOUR_DEVIATION, MEAN_COLOUR

_BACKBONE = "mobilenetv3_large_100.ra_in1k"
_MAP_WIDTHS, _MAP_DEVIATIONS = (112, 960), (5.4, 1.7)


class SceneryNetwork(nn.Module):
    """An ImageNet backbone, left as it is. It gives fine and coarse maps, channels last."""

    def __init__(self) -> None:
        super().__init__()
        self.backbone = timm.create_model(
            _BACKBONE, pretrained=True, features_only=True, out_indices=(3, 4)
        )

    def forward(self, picture: Tensor) -> list[Tensor]:
        planes = (picture.float() - torch.tensor(MEAN_COLOUR)) / torch.tensor(COLOUR_DEVIATION)
        maps = self.backbone(planes.permute(0, 3, 1, 2))
        scaled = (one / deviation for one, deviation in zip(maps, _MAP_DEVIATIONS, strict=True))
        return [one.permute(0, 2, 3, 1) for one in scaled]


class SceneryReader(nn.Module):
    """Both maps to a few on the fine grid, channels first."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.fine, self.coarse = (nn.Linear(count, width) for count in _MAP_WIDTHS)

    def forward(self, fine: Tensor, coarse: Tensor) -> Tensor:
        fine = self.fine(self._drop(fine, 0.2)).permute(0, 3, 1, 2)
        coarse = self.coarse(self._drop(coarse, 0.4)).permute(0, 3, 1, 2)
        maps: Tensor = fine + functional.interpolate(coarse, scale_factor=2, mode="bilinear")
        return maps

    def _drop(self, maps: Tensor, share: float) -> Tensor:
        """Whole maps."""
        if not self.training:
            return maps.float()
        return maps.float() * functional.dropout(torch.ones_like(maps[:, :1, :1]).float(), share)
