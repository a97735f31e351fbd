"""Fit the scene matcher for the shipped model, on the `train` split of rated photos.

Usage: python scripts/fit_scene_matcher.py RATED_PHOTOS
"""

import itertools
import sys
from pathlib import Path

import numpy as np
import scipy.linalg
from PIL import Image
from sklearn.linear_model import LogisticRegression

from filmstrip.jobs.model.datasets import load_for_model, read_judgements
from filmstrip.photos.parallel import map_photos
from triage_model.measure import scene
from triage_model.pictures import Pixels, fine_pixels
from triage_model.runtime.judge import Assessment, load_judge
from triage_model.runtime.model_folder import open_model_folder
from triage_model.training import faults
from triage_model.training.judgements import Series, hold_out

_VIEWS_PER_SINGLE = 4
_CONTENT_WIDTH = 96
_RIDGE = 0.3
_FAULTS = (faults.defocus, faults.motion_blur, faults.underexposure, faults.overexposure)
# Series that lie closer than this in the list may be one scene cut in two.
_NEIGHBOUR_GAPS = (4, 40)

judge = load_judge()


def views(series: Series, seed: int) -> list[tuple[Pixels, Assessment]]:
    """A series as it is, or a single photo as a camera that pans, zooms and errs would see it."""
    random = np.random.default_rng(seed)
    photos = [load_for_model(path) for path in series.paths[:8]]
    if len(photos) == 1:
        photo, aspect = photos.pop(), random.choice([1, 4 / 3, 16 / 9])
        for _ in range(_VIEWS_PER_SINGLE):
            width = random.uniform(0.5, 0.85) * min(photo.size)
            left, top = random.random(2) * (photo.width - width, photo.height - width / aspect)
            pixels = np.asarray(photo.crop((left, top, left + width, top + width / aspect)))
            if random.random() < 0.3:
                fault = _FAULTS[random.integers(len(_FAULTS))]
                pixels, _ = fault(pixels, 0.8 * random.random(), random)
            photos.append(Image.fromarray(pixels))
    return [(pixels, judge.assess(pixels).result()) for pixels in map(fine_pixels, photos)]


def fit_projection(groups: list[np.ndarray]) -> dict[str, np.ndarray]:
    """The directions in which scenes differ most from each other, and least within themselves."""
    means = np.stack([group.mean(axis=0) for group in groups])
    within = np.cov(np.concatenate([group - group.mean(axis=0) for group in groups]).T)
    within += _RIDGE * within.diagonal().mean() * np.eye(len(within))
    spreads, directions = scipy.linalg.eigh(np.cov(means.T), within)
    # Partly whitened, so that a few strong directions do not decide alone.
    projection = (directions * np.abs(spreads) ** -0.25)[:, -_CONTENT_WIDTH:]
    return {"mean": means.mean(axis=0), "projection": projection.astype(np.float32)}


def fit_odds(groups: list[list[scene.Scene]]) -> dict[str, np.ndarray]:
    random, rows = np.random.default_rng(0), []
    for number, group in enumerate(groups):
        for first, second in itertools.pairwise(group):
            other = groups[(number + random.integers(*_NEIGHBOUR_GAPS)) % len(groups)][0]
            rows += list(scene.SceneTable([first, second, other]).evidence(0, slice(1, 3)))
    is_same = np.arange(len(rows)) % 2 == 0
    fitted = LogisticRegression(C=10).fit(rows, is_same)
    print(f"{fitted.score(rows, is_same):.1%} of {len(rows)} pairs are told rightly")
    return {"weights": fitted.coef_[0], "bias": fitted.intercept_[0]}


train = [one for one in read_judgements(Path(sys.argv[1])) if one.split == "train"]
# The odds come from scenes that the projection has not seen, or they would be too sure.
for_projection, for_odds = (
    map_photos(views, part, range(len(part))) for part in hold_out(train, 0)
)
embeddings = [np.tanh([one.embedding for _, one in group]) for group in for_projection]
matcher = fit_projection(embeddings) | {"fingerprint": np.array(open_model_folder().fingerprint)}
np.savez(scene.MATCHER_PATH, allow_pickle=False, **matcher)
nobody = np.zeros(0, np.float32)
matcher |= fit_odds([[scene.describe_scene(*view, nobody) for view in one] for one in for_odds])
np.savez(scene.MATCHER_PATH, allow_pickle=False, **matcher)
