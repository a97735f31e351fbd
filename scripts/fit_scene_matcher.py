"""Fit the scene matcher for the shipped model, on the `train` split of rated photos.

Usage: python scripts/fit_scene_matcher.py RATED_PHOTOS
"""

import itertools
import sys
from pathlib import Path
from random import Random

import numpy as np
import scipy.linalg
import scipy.optimize
from PIL import Image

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
_REACH = 4
# Of the pairs that do not match: neighbouring series, which often share a table and a lamp.
_LOOK_ALIKE_SHARE = 0.2
# In log-odds.
_STILL_PRIOR, _MOVING_PRIOR = -0.7, -1.7
# The first photos of those series of `ss01` that go on with the scene before them. Model-labelled.
_CONTINUATIONS = {
    f"ss01-{number:0>4}"
    for number in """
        18 71 82 98 106 144 494 514 528 562 583 600 716 730 755 766 776 794 813 818 852 919 931
        943 956 963 968 1214 1226 1251 1257 1267 1271 1283 1296 1300 1315 1353 1370 1377 1395 1570
        1583 1732 1770 1774 1906
    """.split()  # noqa: SIM905 (a list would take a line for each)
}

judge = load_judge()


def views(series: Series, seed: int) -> list[tuple[Pixels, Assessment]]:
    """A series as it is, or a single photo as a camera that pans, zooms and errs would see it."""
    random = np.random.default_rng(seed)
    photos = [load_for_model(path) for path in series.paths]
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


def neighbours(groups: list[list[scene.Scene]]) -> tuple[np.ndarray, np.ndarray]:
    """The evidence of the pairs that a cull would compare: those that match, and the others."""
    numbers = np.repeat(range(len(groups)), list(map(len, groups)))
    table = scene.SceneTable(list(itertools.chain(*groups)))
    before = {row: slice(max(row - _REACH, 0), row) for row in range(1, len(numbers))}
    evidence = np.concatenate([table.evidence(row, others) for row, others in before.items()])
    is_same = np.concatenate([numbers[others] == numbers[row] for row, others in before.items()])
    return evidence[is_same], evidence[~is_same]


def fit_odds(
    still: list[list[scene.Scene]], moving: list[list[scene.Scene]]
) -> dict[str, np.ndarray]:
    """A column for each kind of series, since edges agree only if the camera held still."""
    (still_pairs, look_alikes), (moving_pairs, strangers) = neighbours(still), neighbours(moving)
    fits = [fit_logistic(pairs, look_alikes, strangers) for pairs in (still_pairs, moving_pairs)]
    columns = np.stack(fits, axis=1)
    return {"weights": columns[:-1], "bias": columns[-1] + (_STILL_PRIOR, _MOVING_PRIOR)}


def fit_logistic(matches: np.ndarray, look_alikes: np.ndarray, strangers: np.ndarray) -> np.ndarray:
    """Weights, then the bias. None is negative, or unlike colours could speak for a match."""

    def loss(fit: np.ndarray) -> float:
        parts = (matches, -1, 1), (look_alikes, 1, _LOOK_ALIKE_SHARE)
        return sum(
            share * np.logaddexp(0, sign * (pairs @ fit[:-1] + fit[-1])).mean()
            for pairs, sign, share in (*parts, (strangers, 1, 1 - _LOOK_ALIKE_SHARE))
        )

    bounds = [(0, None)] * matches.shape[1] + [(None, None)]
    return scipy.optimize.minimize(loss, np.zeros(len(bounds)), bounds=bounds, tol=1e-12).x


def scenes(series: Series, seed: int) -> list[scene.Scene]:
    return [scene.describe_scene(*view, people=()) for view in views(series, seed)]


def main(rated_photos: Path) -> None:
    train = [one for one in read_judgements(rated_photos) if one.split == "train"]
    for_projection, held = hold_out(train, 0)
    matcher = scene.load_matcher()
    if matcher["fingerprint"] != judge.descriptor_fingerprint:
        seen = map_photos(views, for_projection, itertools.count())
        matcher |= fit_projection([np.tanh([one.descriptor for _, one in g[:8]]) for g in seen])
        matcher["fingerprint"] = np.array(judge.descriptor_fingerprint)
    series, still = [one for one in train if one.paths[1:]], list[list[scene.Scene]]()
    for one, group in zip(series, map_photos(scenes, series, itertools.count()), strict=True):
        still.append(still.pop() + group if one.paths[0].stem in _CONTINUATIONS else group)
    # Photos that the projection has not seen, or the odds would be too sure.
    singles = [one for one in held if not one.paths[1:]]
    Random(0).shuffle(singles)
    matcher |= fit_odds(still, map_photos(scenes, singles, itertools.count(len(series))))
    np.savez(scene.MATCHER_PATH, allow_pickle=False, **matcher)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
