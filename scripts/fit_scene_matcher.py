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
from triage_model.training import faults
from triage_model.training.judgements import Series, hold_out

_VIEWS_PER_SINGLE = 4
_TEXTURE_WIDTH = 96
_RIDGE = 0.3
_FAULTS = (faults.defocus, faults.motion_blur, faults.underexposure, faults.overexposure)
# Series that lie closer than this in the list may be one scene cut in two.
_NEAREST_STRANGER = 4
_STRANGER_COUNT = 60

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
    projection = (directions * np.abs(spreads) ** -0.25)[:, -_TEXTURE_WIDTH:]
    return {"mean": means.mean(axis=0), "projection": projection.astype(np.float32)}


def fit_odds(groups: list[list[scene.Scene]]) -> dict[str, np.ndarray]:
    """Against many strangers for each match, since it is the rare look-alike that costs a photo."""
    same, other = [], []
    for number, group in enumerate(groups):
        gaps = range(_NEAREST_STRANGER, _NEAREST_STRANGER + _STRANGER_COUNT)
        strangers = [groups[(number + gap) % len(groups)][0] for gap in gaps]
        for first, second in itertools.pairwise(group):
            rows = scene.SceneTable([first, second, *strangers]).evidence(0, slice(1, None))
            same.append(rows[0])
            other += list(rows[1:])
    is_same = np.arange(len(same) + len(other)) < len(same)
    fitted = LogisticRegression(alpha=0.1, max_iter=1000).fit(same + other, is_same)
    # Log-odds for a pair that is as likely to match as not.
    return {"weights": fitted.coef_[0], "bias": fitted.intercept_[0] + np.log(_STRANGER_COUNT)}


def scenes(series: Series, seed: int) -> list[scene.Scene]:
    nobody = np.zeros(0, np.float32)
    return [scene.describe_scene(*view, nobody) for view in views(series, seed)]


def main(rated_photos: Path) -> None:
    train = [one for one in read_judgements(rated_photos) if one.split == "train"]
    # The odds come from scenes that the projection has not seen, or they would be too sure.
    for_projection, for_odds = hold_out(train, 0)
    matcher = scene.load_matcher()
    if matcher["fingerprint"] != judge.descriptor_fingerprint:
        groups = map_photos(views, for_projection, itertools.count())
        matcher |= fit_projection([np.tanh([one.descriptor for _, one in g]) for g in groups])
        matcher["fingerprint"] = np.array(judge.descriptor_fingerprint)
    matcher |= fit_odds(map_photos(scenes, for_odds, itertools.count()))
    np.savez(scene.MATCHER_PATH, allow_pickle=False, **matcher)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
