"""The training loop."""

import logging
import math
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.optim.swa_utils import AveragedModel, get_ema_multi_avg_fn

from triage_model.runtime.network import TriageNetwork
from triage_model.training.batches import Batch, BatchMaker

_log = logging.getLogger(__name__)

_CHECKPOINT_STEPS = 250
# Embeddings are kept small so that the heads' tanh layers start in their linear range.
_EMBEDDING_DEVIATION = 0.25
_RATING_LOSS_WEIGHT = 25
_DAMAGE_LOSS_WEIGHT = 12
_FEATURE_DROPOUT = 0.15


@dataclass(frozen=True)
class Schedule:
    """How long and how fast to train."""

    step_count: int
    encoder_rate: float = 7e-5
    head_rate: float = 3e-4
    frozen_share: float = 0.03
    """The first share of the steps trains the heads alone, lest they wreck the encoder."""


def standardise_features(network: TriageNetwork, batches: BatchMaker, batch_count: int) -> None:
    """Centre and scale a fresh network's embedding on the training pictures."""
    encoder = network.encoder
    with torch.no_grad():
        samples = [torch.from_numpy(batches[i].pictures) for i in range(batch_count)]
        features = torch.cat([encoder.describe(pictures) for pictures in samples])
        deviation = features.std(dim=0)
        encoder.feature_mean.copy_(features.mean(dim=0))
        encoder.feature_deviation.copy_(
            (deviation + 0.1 * deviation.median()) / _EMBEDDING_DEVIATION
        )


def fit(
    network: TriageNetwork,
    batches: BatchMaker,
    schedule: Schedule,
    *,
    device: str,
    checkpoint_path: Path,
) -> TriageNetwork:
    """Train, resuming from `checkpoint_path` if it exists. Returns the weights' moving average."""
    network.to(device, memory_format=torch.channels_last)  # type: ignore[call-overload]
    if network.encoder.layout is not None:
        # Ratings and votes alone would make it forget subjects. The head still learns from it.
        network.encoder.layout.requires_grad_(False)
    optimiser = _optimiser(network, schedule)
    peak_rates = [group["lr"] for group in optimiser.param_groups]
    decay = 1 - min(25 / schedule.step_count, 1)
    average = AveragedModel(network, multi_avg_fn=get_ema_multi_avg_fn(decay))
    parts: dict[str, nn.Module | torch.optim.Optimizer] = {
        "network": network,
        "optimiser": optimiser,
        "average": average,
    }
    first_step = 0
    if checkpoint_path.exists():
        checkpoint = torch.load(checkpoint_path, map_location=device, weights_only=True)
        first_step = checkpoint["step"]
        for name, part in parts.items():
            part.load_state_dict(checkpoint[name])
    averaged = average.module
    assert isinstance(averaged, TriageNetwork)

    losses = []
    for step in range(first_step, schedule.step_count):
        torch.manual_seed(step)
        progress = step / schedule.step_count
        cosine = (1 + math.cos(math.pi * progress)) / 2
        thaw = min(max((progress - schedule.frozen_share) / 0.04, 0), 1)
        optimiser.param_groups[0]["lr"] = peak_rates[0] * thaw * cosine
        optimiser.param_groups[1]["lr"] = peak_rates[1] * cosine
        network.encoder.features.requires_grad_(thaw > 0)
        loss = _loss(network, batches[step], device)
        optimiser.zero_grad()
        torch.autograd.backward(loss)
        nn.utils.clip_grad_norm_(network.parameters(), 2)
        optimiser.step()
        average.update_parameters(network)
        losses.append(loss.item())
        if (step + 1) % _CHECKPOINT_STEPS == 0:
            _log.info("step %d of %d: loss %.3f", step + 1, schedule.step_count, np.mean(losses))
            losses.clear()
            unfinished = checkpoint_path.with_suffix(".part")
            torch.save(
                {"step": step + 1} | {n: p.state_dict() for n, p in parts.items()}, unfinished
            )
            unfinished.replace(checkpoint_path)
    return averaged


def _optimiser(network: TriageNetwork, schedule: Schedule) -> torch.optim.Optimizer:
    """The encoder's parameters are the first group, and the heads' the second."""
    encoder = list(network.encoder.features.parameters())
    heads = [*network.encoder.score_head.parameters(), *network.head.parameters()]
    if network.encoder_name != "mobilenet":
        # Chang et al.'s settings, for their networks.
        return torch.optim.SGD(
            [{"params": encoder}, {"params": heads}], 0.001, momentum=0.9, weight_decay=0.0005
        )
    groups = [
        {"params": encoder, "lr": schedule.encoder_rate, "weight_decay": 0.01},
        {"params": heads, "lr": schedule.head_rate, "weight_decay": 0.1},
    ]
    return torch.optim.AdamW(groups, fused=True)


def pair_log_odds(network: TriageNetwork, embeddings: Tensor, scores: Tensor) -> Tensor:
    """The ranking adds framing to the head's verdict, so the head learns what is left."""
    framings = scores[:, 2:3].sum(dim=1)
    log_odds: Tensor = network.head(embeddings[:, None] - embeddings[None])
    return log_odds + framings[:, None] - framings[None]


def _loss(network: TriageNetwork, batch: Batch, device: str) -> Tensor:
    def tensor(values: np.ndarray) -> Tensor:
        return torch.from_numpy(values).to(device)

    # One mask for the batch: a mask per picture would swamp the differences between twins.
    kept = nn.functional.dropout(torch.ones_like(network.encoder.feature_mean), _FEATURE_DROPOUT)
    embeddings, outputs, *_ = network.encoder(tensor(batch.pictures), kept)
    scores, damages = outputs[:, 0], outputs[:, 1]
    rating_weights, pair_weights = tensor(batch.rating_weights), tensor(batch.preference_weights)
    rating_errors = (scores - tensor(batch.ratings)) ** 2
    pair_errors = nn.functional.binary_cross_entropy_with_logits(
        pair_log_odds(network, embeddings, outputs),
        tensor(batch.preferences),
        reduction="none",
    )

    def weighted_mean(errors: Tensor, weights: Tensor) -> Tensor:
        return (errors * weights).sum() / weights.sum().clamp(min=1e-6)

    rating_loss = weighted_mean(rating_errors, rating_weights)
    damage_loss = weighted_mean(
        (damages - tensor(batch.damages)) ** 2, tensor(batch.damage_weights)
    )
    pair_loss = weighted_mean(pair_errors, pair_weights)
    return pair_loss + _RATING_LOSS_WEIGHT * rating_loss + _DAMAGE_LOSS_WEIGHT * damage_loss
