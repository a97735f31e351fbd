"""The Siamese network. This one definition is trained, run in torch, and exported to ONNX."""

import safetensors.torch
import torch
from torch import Tensor, nn

from triage_model.errors import InputError
from triage_model.pictures import COLOUR_DEVIATION, MEAN_COLOUR
from triage_model.runtime.encoders import build_features
from triage_model.runtime.layout import Layout, LayoutTower
from triage_model.runtime.model_folder import LAYOUT_WIDTH, WEIGHTS_FILE, EncoderName, ModelFolder

_HEAD_WIDTH = 128
# Lets the head be confident without driving its tanh layers into saturation.
_LOG_ODDS_GAIN = 4
# Brings the layout features to about the spread of the first tower's.
_LAYOUT_GAIN = 0.25


class Encoder(nn.Module):
    """Pictures shaped (count, height, width, 3), 0 to 255, to the parts of an `Assessment`."""

    pixel_mean: Tensor
    pixel_deviation: Tensor
    feature_mean: Tensor
    feature_deviation: Tensor

    def __init__(self, name: EncoderName, *, pretrained: bool, has_layout: bool) -> None:
        super().__init__()
        self.features, self.width = build_features(name, pretrained=pretrained)
        self.register_buffer("pixel_mean", torch.tensor(MEAN_COLOUR).view(3, 1, 1))
        self.register_buffer("pixel_deviation", torch.tensor(COLOUR_DEVIATION).view(3, 1, 1))
        self.register_buffer("feature_mean", torch.zeros(self.width))
        self.register_buffer("feature_deviation", torch.ones(self.width))
        self.score_head = nn.Sequential(
            nn.Linear(self.width, _HEAD_WIDTH), nn.ReLU(), nn.Linear(_HEAD_WIDTH, 2), nn.Sigmoid()
        )
        self.layout = LayoutTower(pretrained=pretrained) if has_layout else None

    def describe(self, pictures: Tensor) -> Tensor:
        features: Tensor = self.features(self._planes(pictures))
        return (features - self.feature_mean) / self.feature_deviation

    def forward(self, pictures: Tensor, kept: Tensor | None = None) -> tuple[Tensor, ...]:
        """Embeddings and scores, then any subject masks and contents. `kept` is for dropout."""
        descriptors = self.describe(pictures)
        descriptors = descriptors if kept is None else descriptors * kept
        with torch.autocast(pictures.device.type, enabled=False):
            scores = self.score_head(descriptors.float())
        if self.layout is None:
            return descriptors, scores
        seen: Layout = self.layout(nn.functional.avg_pool2d(self._planes(pictures), 2))
        # Titles and subtitles reach the middle. Text at the side is a logo, a clock or a watermark.
        margin = seen.lettering.shape[2] // 4
        lettering = seen.lettering[:, :, margin : seen.lettering.shape[2] - margin].amax(dim=(1, 2))
        overlays = torch.stack([lettering, seen.dissolve], dim=1)
        return (
            torch.cat([descriptors, _LAYOUT_GAIN * seen.features], dim=1),
            torch.cat([scores, seen.framing[:, None], overlays.sigmoid()], dim=1),
            seen.subject.sigmoid(),
            seen.content,
        )

    def _planes(self, pictures: Tensor) -> Tensor:
        return (pictures.permute(0, 3, 1, 2).float() - self.pixel_mean) / self.pixel_deviation


class PreferenceHead(nn.Module):
    """The difference of two embeddings to the log-odds that the first picture is preferred.

    With tanh and no biases the function is odd, so P(a>b) + P(b>a) = 1 and P(a>a) = 0.5.
    """

    def __init__(self, embedding_width: int) -> None:
        super().__init__()
        self.layers = nn.Sequential(
            nn.Linear(embedding_width, _HEAD_WIDTH, bias=False),
            nn.Tanh(),
            nn.Linear(_HEAD_WIDTH, _HEAD_WIDTH, bias=False),
            nn.Tanh(),
            nn.Linear(_HEAD_WIDTH, 1, bias=False),
        )

    def forward(self, differences: Tensor) -> Tensor:
        log_odds: Tensor = self.layers(differences)
        return _LOG_ODDS_GAIN * log_odds.squeeze(-1)


class TriageNetwork(nn.Module):
    """The shared encoder and the head that compares its embeddings."""

    def __init__(
        self,
        encoder_name: EncoderName = "mobilenet",
        *,
        pretrained: bool = False,
        has_layout: bool = False,
    ) -> None:
        super().__init__()
        self.encoder_name: EncoderName = encoder_name
        self.encoder = Encoder(encoder_name, pretrained=pretrained, has_layout=has_layout)
        self.head = PreferenceHead(self.encoder.width + LAYOUT_WIDTH * has_layout)
        # Batches are a few look-alike pictures, too alike to estimate batch statistics from.
        self.eval()


def load_network(folder: ModelFolder) -> TriageNetwork:
    network = TriageNetwork(folder.encoder_name, has_layout=folder.has_layout)
    try:
        network.load_state_dict(safetensors.torch.load_file(folder.path / WEIGHTS_FILE))
    except (safetensors.SafetensorError, RuntimeError) as error:
        raise InputError(
            f"{folder.path / WEIGHTS_FILE} does not hold this network's weights"
        ) from error
    return network
