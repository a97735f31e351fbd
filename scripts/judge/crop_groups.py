"""Groups of crops of one photo, each with how good it is, in log-odds."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from numpy.random import Generator
from PIL import Image, ImageEnhance
from torch import Tensor

from scripts.judge import data as sets
from scripts.judge.crop_teacher import crop_terms

# A point of the raters' scale from 1 to 5.
_LOG_ODDS_PER_POINT = 1.8
# Rated crops all hold the middle of their photo, so they understate the loss of the subject.
_EXTRA_SUBJECT_POINTS = 1.0
_RATED_SHARE = 0.3


@dataclass(frozen=True)
class CropGroup:
    photo: Image.Image
    boxes: np.ndarray
    merits: Tensor
    subject: Image.Image
    content: Tensor

    def view(self, number: int, size: tuple[int, int], *, of_subject: bool = False) -> Image.Image:
        whole = self.subject if of_subject else self.photo
        box = (self.boxes[number, :4] * (whole.size * 2)).tolist()
        return whole.resize(size, Image.Resampling.BILINEAR, box)


class CropGroups:
    """People's ratings where there are some, and else the crop teacher's (model-labelled)."""

    def __init__(self, data: Path, work: Path) -> None:
        self._labels = torch.load(work / "labels.pt")
        self._weights = self._labels["weights"] + torch.tensor([_EXTRA_SUBJECT_POINTS, *[0] * 5])
        self._rated = sets.rated_crops(data, "train")
        others = [*sets.masked_photos(data, "train"), *sets.sound_photos(data)]
        self._photos = {path: sets.read_picture(path) for path in [*self._rated, *others]}
        # The others are square or small, and show less of a scene.
        self._paths = [*self._rated, *self._rated, *others]

    def draw(self, aspect: float, count: int, random: Generator) -> CropGroup:
        is_rated = random.random() < _RATED_SHARE
        paths = list(self._rated) if is_rated else self._paths
        while True:
            path = paths[random.integers(len(paths))]
            photo = self._photos[path]
            shape = photo.width / photo.height
            if abs(np.log(shape / aspect)) < (0.35 if is_rated else 0.62):
                break
        maps = self._labels["maps"][path.name]
        if is_rated:
            boxes = random.permutation(self._rated[path])[:count]
            merits = torch.tensor(boxes[:, 4])
        else:
            boxes = _random_boxes(aspect / shape, count, random)
            merits = crop_terms(maps, torch.tensor(boxes)) @ self._weights
        subject = Image.fromarray(maps[0].numpy())
        if random.random() < 0.5:
            photo, subject = (
                p.transpose(Image.Transpose.FLIP_LEFT_RIGHT) for p in (photo, subject)
            )
            boxes = np.stack([1 - boxes[:, 2], boxes[:, 1], 1 - boxes[:, 0], boxes[:, 3]], axis=1)
        content = self._labels["contents"][path.name]
        return CropGroup(photo, boxes, _LOG_ODDS_PER_POINT * merits, subject, content)


def vary_look(picture: Image.Image, random: Generator) -> Image.Image:
    """Light, colour and sharpness of its own, so that none of them passes for framing."""
    if random.random() < 0.4:
        factor = random.uniform(0.55, 1) if random.random() < 0.8 else random.uniform(0.2, 0.55)
        small = picture.resize([max(int(side * factor), 8) for side in picture.size])
        picture = small.resize(picture.size, Image.Resampling.BICUBIC)
    if random.random() < 0.35:
        picture = ImageEnhance.Color(picture).enhance(max(random.uniform(-0.2, 1.4), 0))
    if random.random() < 0.5:
        gain, gamma = np.exp(random.normal(0, (0.22, 0.2)))
        curve = np.clip(255 * gain * np.linspace(0, 1, 256) ** gamma, 0, 255)
        picture = picture.point(curve.astype(int).tolist() * 3)
    return picture


def _random_boxes(slant: float, count: int, random: Generator) -> np.ndarray:
    """Two zooms in a group, so that many pairs differ only in where the crop lies."""
    zooms = np.minimum(random.uniform(0.42, 1.02, 2), 1)[np.arange(count) % 2]
    sizes = zooms[:, None] * (min(slant, 1), min(1 / slant, 1))
    corners = np.clip(random.uniform(-0.08, 1.08, (count, 2)), 0, 1) * (1 - sizes)
    return np.clip(np.hstack([corners, corners + sizes]), 0, 1).astype(np.float32)
