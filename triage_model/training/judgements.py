"""What people said about photos, in the one shape that training and evaluation read."""

import dataclasses
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image

from triage_model.pictures import Floats
from triage_model.ranking.bradley_terry import fit_strengths

type PhotoLoader = Callable[[Path], Image.Image]
"""Gives a photo as upright sRGB, just as the jobs load it."""

FOLD_COUNT = 5

# About the sampling error in the gap between two means of 30 ratings.
_RATING_GAP_SCALE = 0.035


@dataclass(frozen=True)
class Series:
    """Photos of one scene. A photo that has no twin is a series of one."""

    paths: tuple[Path, ...]
    ratings: Floats
    """0 to 1; NaN where unknown."""
    preferences: Floats
    """[i, j] is the probability that photo i is preferred to photo j; NaN where unknown."""
    subset: str = ""
    split: str = "train"

    @property
    def is_rated(self) -> bool:
        return not np.isnan(self.ratings).any()


def preferences_from_ratings(ratings: Floats) -> Floats:
    gaps = ratings[:, None] - ratings[None]
    return np.asarray(1 / (1 + np.exp(-gaps / _RATING_GAP_SCALE)), dtype=np.float32)


def with_ratings(series: Series, typical_rating: float) -> Series:
    """Votes order photos but do not place them, so set the series around a typical rating."""
    if series.is_rated:
        return series
    strengths = fit_strengths(np.nan_to_num(series.preferences))
    ratings = np.clip(typical_rating + _RATING_GAP_SCALE * np.clip(strengths, -4, 4), 0, 1)
    return dataclasses.replace(series, ratings=ratings.astype(np.float32))


def hold_out(series: list[Series], fold: int) -> tuple[list[Series], list[Series]]:
    """Split into series to fit on and series to check on.

    Neighbouring series often show the same scene, so they move in blocks.
    """
    block_count = 3 * FOLD_COUNT
    fitted: list[Series] = []
    held: list[Series] = []
    for subset in sorted({one.subset for one in series}):
        members = [one for one in series if one.subset == subset]
        for position, one in enumerate(members):
            block = position * block_count // len(members)
            (held if block % FOLD_COUNT == fold else fitted).append(one)
    return fitted, held
