"""The feature extractors that the Siamese network can be built on."""

import timm
import torch
import torchvision
from torch import Tensor, nn

from triage_model.errors import SetupError
from triage_model.runtime.model_folder import EncoderName

_PAPER_WIDTH = 4096


class StageStatistics(nn.Module):
    """Mean and log deviation of every stage's feature maps in MobileNetV3-Small.

    The last stage alone is nearly blind to blur and noise; the early ones speak for them.
    """

    WIDTH = 2 * (16 + 16 + 24 + 40 + 48 + 96 + 576)

    def __init__(self, source: nn.Module) -> None:
        super().__init__()
        stem = nn.Sequential(source.get_submodule("conv_stem"), source.get_submodule("bn1"))
        self.stages = nn.ModuleList([stem, *source.get_submodule("blocks").children()])

    def forward(self, maps: Tensor) -> Tensor:
        statistics = []
        for stage in self.stages:
            maps = stage(maps)
            # Squares overflow and cancel in half precision.
            exact = maps.float()
            mean = nn.functional.adaptive_avg_pool2d(exact, 1).flatten(1)
            mean_square = nn.functional.adaptive_avg_pool2d(exact * exact, 1).flatten(1)
            statistics += [mean, torch.log((mean_square - mean * mean).clamp(min=0) + 1e-2)]
        return torch.cat(statistics, dim=1)


def build_features(name: EncoderName, *, pretrained: bool) -> tuple[nn.Module, int]:
    """A module from normalised planes to features, and how many features it gives.

    Chang et al.'s two lose their last layer and their dropout. No model hub carries AlexNet's
    ImageNet weights, so it always starts from random ones.
    """
    if name == "alexnet":
        alexnet = torchvision.models.alexnet(dropout=0)
        return nn.Sequential(alexnet.features, nn.Flatten(), alexnet.classifier[:-1]), _PAPER_WIDTH
    if name == "vgg16":
        return load_backbone("vgg16.tv_in1k", pretrained=pretrained), _PAPER_WIDTH
    source = load_backbone("mobilenetv3_small_100.lamb_in1k", pretrained=pretrained)
    return StageStatistics(source), StageStatistics.WIDTH


def load_backbone(hub_name: str, *, pretrained: bool) -> nn.Module:
    try:
        return timm.create_model(hub_name, pretrained=pretrained, num_classes=0)
    except (OSError, RuntimeError) as error:
        raise SetupError(f"timm/{hub_name} cannot be fetched from the Hugging Face hub") from error
