"""Train the layout tower on crops, subject masks, overlays and DINOv2's idea of a scene."""

import time
from pathlib import Path

import numpy as np
import torch
from numpy.random import Generator
from PIL import Image, ImageOps
from scipy.stats import spearmanr
from torch import Tensor
from torch.nn.functional import adaptive_max_pool2d, binary_cross_entropy_with_logits
from torch.optim.swa_utils import AveragedModel, get_ema_multi_avg_fn

from scripts.judge import data as sets
from scripts.judge.crop_groups import CropGroups, vary_look
from scripts.judge.overlays import add_lettering
from triage_model.pictures import (
    COLOUR_DEVIATION,
    FINE_AREA_PX,
    MEAN_COLOUR,
    QUICK_AREA_PX,
    model_size,
)
from triage_model.runtime.layout import SUBJECT_SIDE, LayoutTower
from triage_model.training.looks import draw_slide

STEP_COUNT = 4000
ASPECTS = (4 / 3, 4 / 3, 3 / 2, 3 / 2, 3 / 2, 16 / 9, 16 / 9, 16 / 9, 1, 3 / 4, 2 / 3, 9 / 16, 2.2)
_GROUP_COUNT, _GROUP_SIZE = 6, 4
_CROP_COUNT = _GROUP_COUNT * _GROUP_SIZE


def to_planes(pictures: list[Image.Image]) -> Tensor:
    pixels = torch.tensor(np.stack(pictures)) - torch.tensor(MEAN_COLOUR)
    return (pixels / torch.tensor(COLOUR_DEVIATION)).permute(0, 3, 1, 2)


def loss_of_step(tower: LayoutTower, source: CropGroups, random: Generator) -> Tensor:
    """Crops, some with lettering; then two dissolves between them, and a slide or credits."""
    aspect = ASPECTS[random.integers(len(ASPECTS))]
    full = model_size(aspect, FINE_AREA_PX if random.random() < 0.55 else QUICK_AREA_PX)
    size = (full[0] // 2, full[1] // 2)
    groups = [source.draw(aspect, _GROUP_SIZE, random) for _ in range(_GROUP_COUNT)]
    crops = [(group, number) for group in groups for number in range(_GROUP_SIZE)]
    pictures = [vary_look(group.view(number, size), random) for group, number in crops]
    for _ in range(2):
        first, second = random.choice(_GROUP_COUNT, 2, replace=False) * _GROUP_SIZE
        pictures.append(Image.blend(pictures[first], pictures[second], random.uniform(0.15, 0.5)))
    pictures.append(Image.fromarray(draw_slide(np.asarray(groups[0].view(0, full)), random)))
    pictures[-1] = pictures[-1].reduce(2)
    lettering = torch.zeros(len(pictures), size[1], size[0])
    is_framed = torch.ones(_CROP_COUNT)
    for row in random.choice(_CROP_COUNT, 3, replace=False):
        lettered, mask = add_lettering(crops[row][0].view(crops[row][1], full), random)
        is_framed[row] = float(np.mean(mask) < 20 and np.mean(lettered) > 40)
        pictures[row] = vary_look(lettered.reduce(2), random)
        lettering[row] = torch.tensor(np.asarray(mask.reduce(2))) / 255
    if random.random() < 0.08:
        bars = (size[0], size[1] * 4 // 5) if random.random() < 0.5 else (size[0] * 4 // 5, size[1])
        rows = np.flatnonzero(lettering.amax(dim=(1, 2)) == 0)
        for row in rows:
            pictures[row] = ImageOps.pad(pictures[row].resize(bars), size)
    layout = tower(to_planes(pictures))

    merits = torch.stack([group.merits for group in groups])
    framings, known = layout.framing[:_CROP_COUNT].view_as(merits), is_framed.view_as(merits)
    framing_loss = 3 * binary_cross_entropy_with_logits(
        framings[:, :, None] - framings[:, None],
        torch.sigmoid(merits[:, :, None] - merits[:, None]),
        known[:, :, None] * known[:, None],
    )
    # Pairs leave each photo's level free, yet a poster is chosen across scenes.
    level_loss = 0.01 * (framings.mean(dim=1) ** 2).mean()
    subjects = [g.view(number, (SUBJECT_SIDE,) * 2, of_subject=True) for g, number in crops]
    subject_loss = binary_cross_entropy_with_logits(
        layout.subject[:_CROP_COUNT], torch.tensor(np.stack(subjects)), is_framed[:, None, None]
    )
    cells = adaptive_max_pool2d(lettering[:, 2:-2, 2:-2], layout.lettering.shape[1:])
    lettering_loss = 3 * binary_cross_entropy_with_logits(layout.lettering, cells)
    lettering_loss += 0.3 * binary_cross_entropy_with_logits(
        layout.lettering.amax(dim=(1, 2)), cells.amax(dim=(1, 2))
    )
    is_mixed = torch.tensor([0.0] * _CROP_COUNT + [1, 1, 0])
    dissolve_loss = 0.6 * binary_cross_entropy_with_logits(layout.dissolve, is_mixed)
    contents = torch.stack([group.content for group, _ in crops])
    areas = torch.tensor([np.prod(g.boxes[n, 2:4] - g.boxes[n, :2]) for g, n in crops])
    content_loss = (
        areas * is_framed * (1 - (layout.content[:_CROP_COUNT] * contents).sum(1))
    ).mean()
    parts = (framing_loss, level_loss, subject_loss, lettering_loss, dissolve_loss, content_loss)
    return torch.stack(parts)


@torch.inference_mode()
def rank_correlation(tower: LayoutTower, data: Path) -> float:
    """With people, over some crops of some held-out photos."""
    correlations = []
    for path, crops in list(sets.rated_crops(data, "val").items())[::3]:
        photo, crops = sets.read_picture(path), crops[::4]
        size = [side // 2 for side in model_size(photo.width / photo.height, FINE_AREA_PX)]
        boxes = (crops[:, :4] * (photo.size * 2)).tolist()
        views = [photo.resize(size, Image.Resampling.BILINEAR, box) for box in boxes]
        correlations.append(spearmanr(tower(to_planes(views)).framing, crops[:, 4]).statistic)
    return float(np.mean(correlations))


def main() -> None:
    data, work = sets.parse_folders(__doc__)
    torch.manual_seed(0)
    source = CropGroups(data, work)
    tower = LayoutTower(pretrained=True).eval().to(memory_format=torch.channels_last)
    tower.early.requires_grad_(False)
    # Dropout is on, but batches are too alike to estimate batch statistics from.
    tower.training = True
    trunk = [*tower.middle.parameters(), *tower.last.parameters()]
    heads = [p for p in tower.parameters() if p.requires_grad and not any(p is q for q in trunk)]
    optimiser = torch.optim.AdamW(
        [{"params": trunk, "weight_decay": 0.02}, {"params": heads, "weight_decay": 0.1}],
        fused=True,
    )
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, [2.2e-4, 1e-3], total_steps=STEP_COUNT, pct_start=0.06, cycle_momentum=False
    )
    average = AveragedModel(tower, multi_avg_fn=get_ema_multi_avg_fn(0.98)).eval()
    losses, start_s = [], time.monotonic()
    for step in range(1, STEP_COUNT + 1):
        parts = loss_of_step(tower, source, np.random.default_rng(step))
        parts.sum().backward()
        torch.nn.utils.clip_grad_norm_(trunk + heads, 4)
        optimiser.step(), optimiser.zero_grad(), schedule.step()
        losses.append(parts.detach())
        if step % 5 == 0:
            average.update_parameters(tower)
        if step % 100 == 0:
            recent = torch.stack(losses[-100:]).mean(dim=0).numpy().round(3)
            print(f"step {step}, {time.monotonic() - start_s:.0f} s: {recent}", flush=True)
            torch.save(average.module.state_dict(), work / "layout.pt")
        if step % 1000 == 0:
            print(f"rank correlation {rank_correlation(average.module, data):.3f}", flush=True)


if __name__ == "__main__":
    main()
