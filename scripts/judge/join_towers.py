"""Join the two towers, and teach the preference head what each is worth beside the other.

Both towers stay as they are, so banks and scorers that were fitted on the first stay valid.
"""

import copy
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from filmstrip.jobs.model.datasets import load_for_model, read_judgements
from scripts.judge import data as sets
from scripts.judge.crop_groups import CropGroups
from scripts.judge.train_layout import ASPECTS
from triage_model.pictures import FINE_AREA_PX, model_size
from triage_model.runtime.judge import Judge, load_judge
from triage_model.runtime.model_folder import LAYOUT_WIDTH, open_model_folder
from triage_model.runtime.network import TriageNetwork, load_network
from triage_model.training.batches import BatchMaker
from triage_model.training.export import write_model_folder
from triage_model.training.fit import pair_log_odds

_RATED_BATCH_COUNT, _CROP_GROUP_COUNT, _CROP_GROUP_SIZE = 200, 900, 6
_STEP_COUNT = 500
_SEED = 1


class Lesson(NamedTuple):
    embeddings: Tensor
    scores: Tensor
    preferences: Tensor
    weights: Tensor


def join(first: TriageNetwork, layout_path: Path) -> TriageNetwork:
    """At first the head ignores the second tower."""
    network, state = TriageNetwork(has_layout=True), first.state_dict()
    entry = state["head.layers.0.weight"][:, : first.encoder.width]
    state["head.layers.0.weight"] = torch.nn.functional.pad(entry, (0, LAYOUT_WIDTH))
    state |= {f"encoder.layout.{name}": t for name, t in torch.load(layout_path).items()}
    network.load_state_dict(state)
    return network


def make_lesson(judge: Judge, pictures: np.ndarray, preferences: Tensor, weights: Tensor) -> Lesson:
    seen = [judge.assess(picture).result() for picture in pictures]
    embeddings = torch.tensor(np.stack([one.embedding for one in seen]))
    scores = torch.tensor([[one.score, one.damage, one.framing] for one in seen])
    return Lesson(embeddings, scores, preferences, weights / weights.sum())


def make_lessons(data: Path, work: Path, judge: Judge) -> tuple[list[Lesson], list[Lesson]]:
    """Rated photos with synthetic faults, as the first tower had them; and crops."""
    series = [one for one in read_judgements(data / "rated-photos") if one.split == "train"]
    batches, rated = BatchMaker(series, load_for_model, _SEED), []
    for batch in map(batches.__getitem__, range(_RATED_BATCH_COUNT)):
        targets = map(torch.tensor, (batch.preferences, batch.preference_weights))
        rated.append(make_lesson(judge, batch.pictures, *targets))
    source, random, crops = CropGroups(data, work), np.random.default_rng(_SEED), []
    for aspect in random.choice(ASPECTS, _CROP_GROUP_COUNT):
        group, size = (
            source.draw(aspect, _CROP_GROUP_SIZE, random),
            model_size(aspect, FINE_AREA_PX),
        )
        pictures = np.stack([group.view(number, size) for number in range(_CROP_GROUP_SIZE)])
        preferences = torch.sigmoid(group.merits[:, None] - group.merits)
        crops.append(make_lesson(judge, pictures, preferences, 1 - torch.eye(_CROP_GROUP_SIZE)))
    return rated, crops


def fit_head(network: TriageNetwork, rated: list[Lesson], crops: list[Lesson]) -> None:
    """These lessons are few, so the head is also held to what it said of faults before."""
    before = copy.deepcopy(network).requires_grad_(False)
    optimiser = torch.optim.AdamW(network.head.parameters(), weight_decay=0.05, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 1.5e-4, total_steps=_STEP_COUNT)

    def loss(lesson: Lesson, preferences: Tensor) -> Tensor:
        log_odds = pair_log_odds(network, lesson.embeddings, lesson.scores)
        return binary_cross_entropy_with_logits(
            log_odds, preferences.float(), lesson.weights.float(), reduction="sum"
        )

    for _ in range(_STEP_COUNT):
        lesson = rated[int(torch.randint(len(rated), ()))]
        earlier = pair_log_odds(before, lesson.embeddings, lesson.scores).sigmoid()
        total = loss(lesson, (lesson.preferences + earlier) / 2)
        for row in torch.randint(len(crops), (8,)):
            total = total + loss(crops[row], crops[row].preferences) / 8
        total.backward()
        optimiser.step(), optimiser.zero_grad(), schedule.step()


def main() -> None:
    data, work = sets.parse_folders(__doc__)
    first = open_model_folder(work / "first-tower")
    network = join(load_network(first), work / "layout.pt")
    record = {"first_tower": first.training, "layout": "scripts/judge"}

    def write() -> Path:
        (folder := work / "model").mkdir(exist_ok=True)
        write_model_folder(
            network, folder, record, descriptor_fingerprint=first.fingerprint.partition("+")[0]
        )
        return folder

    lessons = make_lessons(data, work, load_judge(write(), "cpu"))
    torch.manual_seed(_SEED)
    fit_head(network, *lessons)
    write()


if __name__ == "__main__":
    main()
