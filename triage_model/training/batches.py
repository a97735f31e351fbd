"""Training batches: rated series, rated single photos, and groups with synthetic faults."""

from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from numpy.random import Generator
from PIL import Image

from triage_model.pictures import (
    FINE_AREA_PX,
    QUICK_AREA_PX,
    Floats,
    Pixels,
    pad_for_encoder,
    resize_for_model,
)
from triage_model.training import looks
from triage_model.training.faults import FAULT_WEIGHTS
from triage_model.training.judgements import PhotoLoader, Series, preferences_from_ratings

_ASPECTS = (1, 1, 1, 16 / 9, 16 / 9, 16 / 9, 9 / 16, 4 / 3, 3 / 2, 3 / 4, 2.3)
_SERIES_PER_BATCH = 2
_PHOTOS_PER_SERIES = 5
_SINGLES_PER_BATCH = 4
_FAULT_GROUPS_PER_BATCH = 4
_MIN_FAULTLESS_RATING = 0.5
_MAX_SOURCE_DAMAGE = 0.08
_CROSS_SCENE_WEIGHT = 0.04
_SYNTHETIC_WEIGHT = 0.4
_FINE_SHARE = 0.4
_MAX_SHIFT = 0.08
_BLANK_SHARE = 0.05


@dataclass(frozen=True)
class Batch:
    """Pictures of one size with their targets. A weight of 0 marks a target as unknown."""

    pictures: Pixels
    ratings: Floats
    rating_weights: Floats
    damages: Floats
    damage_weights: Floats
    preferences: Floats
    preference_weights: Floats


@dataclass(frozen=True)
class _Group:
    pictures: list[Pixels]
    ratings: Floats
    damages: Floats
    preferences: Floats
    weight: float


class BatchMaker:
    """Makes the same batch for the same seed and step, so a run can be repeated or resumed."""

    def __init__(
        self,
        series: list[Series],
        load: PhotoLoader,
        seed: int,
        *,
        encoder_name: str = "mobilenet",
        faults: bool = True,
    ) -> None:
        """Every photo needs a rating."""
        self._encoder_name = encoder_name
        self._load = load
        self._seed = seed
        self._series = [one for one in series if len(one.paths) > 1]
        self._singles = [one for one in series if len(one.paths) == 1]
        self._sources = [
            (path, float(rating))
            for one in series
            for path, rating, damage in zip(one.paths, one.ratings, _damages(one), strict=True)
            if faults and damage <= _MAX_SOURCE_DAMAGE
        ]

    def __getitem__(self, step: int) -> Batch:
        random = np.random.default_rng([self._seed, step])
        aspect = _ASPECTS[random.integers(len(_ASPECTS))]
        groups = []
        for pool, count in ((self._series, _SERIES_PER_BATCH), (self._singles, _SINGLES_PER_BATCH)):
            if pool:
                sizes = np.array([len(one.paths) for one in pool])
                drawn = random.choice(len(pool), count, p=sizes / sizes.sum())
                groups += [self._rated_group(pool[index], aspect, random) for index in drawn]
        if self._sources:
            groups += [self._fault_group(aspect, random) for _ in range(_FAULT_GROUPS_PER_BATCH)]
        area_px = FINE_AREA_PX if random.random() < _FINE_SHARE else QUICK_AREA_PX
        return _assemble(groups, aspect, area_px, self._encoder_name)

    def _rated_group(self, series: Series, aspect: float, random: Generator) -> _Group:
        chosen = random.permutation(len(series.paths))[:_PHOTOS_PER_SERIES]
        paths = [series.paths[index] for index in chosen]
        is_series = len(paths) > 1
        pictures = self._views(
            paths, aspect, random, turn=random.random() < (0.65 if is_series else 0.3)
        )
        if is_series:
            pictures = _disguise(pictures, random)
        preferences = series.preferences[np.ix_(chosen, chosen)]
        return _Group(
            pictures, series.ratings[chosen], _damages(series)[chosen], preferences, weight=1
        )

    def _fault_group(self, aspect: float, random: Generator) -> _Group:
        path, rating = self._sources[random.integers(len(self._sources))]
        [clean] = self._views([path], aspect, random, turn=False)
        is_one_fault = random.random() < 0.35
        if random.random() < 0.06:
            clean, rating = looks.draw_slide(clean, random), looks.SLIDE_RATING
            variants = [(clean, 1.0), *_spoil_twice(clean, is_one_fault, random)]
        elif random.random() < 0.08:
            variants = _framings(clean, random)
        else:
            clean, kept = looks.restyle(clean, random)
            rating *= kept
            variants = [(clean, 1.0), *_spoil_twice(clean, is_one_fault, random)]
        shares = np.array([share for _, share in variants], np.float32)
        preferences = preferences_from_ratings(0.7 * shares)
        # The formulas order strengths of one fault well, but people weigh two faults otherwise.
        is_plain = is_one_fault or shares.min() < _BLANK_SHARE
        if abs(shares[1] - shares[2]) < (0.1 if is_plain else 0.5):
            preferences[1:, 1:] = np.nan
        pictures = looks.deliver([picture for picture, _ in variants], random)
        return _Group(
            pictures, np.float32(rating) * shares, 1 - shares, preferences, _SYNTHETIC_WEIGHT
        )

    def _views(
        self, paths: list[Path], aspect: float, random: Generator, *, turn: bool
    ) -> list[Pixels]:
        """The same random crop, mirror and quarter turn of each photo."""
        zoom, (across, down) = random.uniform(0.85, 1), random.random(2)
        mirror, quarter_turns = random.random() < 0.5, int(random.integers(1, 4)) * turn
        views = []
        for path in paths:
            pixels = np.rot90(np.asarray(self._load(path)), quarter_turns)
            height, width = pixels.shape[:2]
            crop_width = int(zoom * min(width, height * aspect))
            crop_height = int(crop_width / aspect)
            left, top = int(across * (width - crop_width)), int(down * (height - crop_height))
            crop = pixels[top : top + crop_height, left : left + crop_width]
            views.append(np.ascontiguousarray(crop[:, ::-1] if mirror else crop))
        return views


def _disguise(pictures: list[Pixels], random: Generator) -> list[Pixels]:
    """Shift and mirror each photo its own way, so that its framing cannot be learned by heart."""
    channels = random.permutation(3) if random.random() < 0.3 else np.arange(3)
    disguised = []
    for picture in pictures:
        height, width = picture.shape[:2]
        top, left = (int(_MAX_SHIFT * random.random() * side) for side in (height, width))
        kept = picture[top:, left:][
            : int(height * (1 - _MAX_SHIFT)), : int(width * (1 - _MAX_SHIFT))
        ]
        disguised.append(np.ascontiguousarray(kept[:, :: random.choice([1, -1]), channels]))
    return disguised


def _damages(series: Series) -> Floats:
    """The share of the series' best rating that each photo lacks; NaN if even the best is poor."""
    best = series.ratings.max()
    return (
        1 - series.ratings / best
        if best >= _MIN_FAULTLESS_RATING
        else np.full_like(series.ratings, np.nan)
    )


def _spoil_twice(
    clean: Pixels, is_one_fault: bool, random: Generator
) -> list[tuple[Pixels, float]]:
    """Two spoiled copies, each with the share of the rating that it keeps."""
    faults = list(FAULT_WEIGHTS)
    weights = np.array(list(FAULT_WEIGHTS.values()))
    first, second, extra = (
        faults[i] for i in random.choice(len(faults), 3, p=weights / weights.sum())
    )
    copies = []
    for fault in (first, first if is_one_fault else second):
        picture, damage = fault(clean, random.random(), random)
        if extra is not fault and random.random() < 0.15:
            picture, extra_damage = extra(picture, 0.7 * random.random(), random)
            damage += (1 - damage) * extra_damage
        copies.append((picture, 1 - damage))
    return copies


def _framings(picture: Pixels, random: Generator) -> list[tuple[Pixels, float]]:
    """The photographer's framing, a tilted one, and one that pushes the subject off an edge.

    All three are resampled alike, so that sharpness gives no clue.
    """
    height, width = picture.shape[:2]
    kept_side = 0.68

    def reframe(tilt_degrees: float, shift: np.ndarray) -> Pixels:
        centre = np.array([width, height]) * (0.5 + shift)
        matrix = cv2.getRotationMatrix2D(tuple(centre), tilt_degrees, 1)
        matrix[:, 2] += np.array([width, height]) * kept_side / 2 - centre
        size = (int(width * kept_side), int(height * kept_side))
        warped = cv2.warpAffine(
            picture, matrix, size, flags=cv2.INTER_LANCZOS4, borderMode=cv2.BORDER_REFLECT
        )
        return np.asarray(warped, dtype=np.uint8)

    level = random.uniform(0.2, 0.6)
    tilt = random.choice([-1, 1]) * random.uniform(6, 16)
    corner = random.choice([-1, 1], 2) * (1 - kept_side) / 2
    return [
        (reframe(level, np.zeros(2)), 0.95),
        (reframe(tilt, np.zeros(2)), 0.87),
        (reframe(level, corner), 0.9),
    ]


def _assemble(groups: list[_Group], aspect: float, area_px: int, encoder_name: str) -> Batch:
    ratings = np.concatenate([group.ratings for group in groups])
    preferences = preferences_from_ratings(0.6 * ratings)
    rating_weights = np.concatenate([np.full_like(g.ratings, g.weight) for g in groups])
    weights: Floats = _CROSS_SCENE_WEIGHT * rating_weights[:, None] * rating_weights
    damages = np.concatenate([group.damages for group in groups])
    # Across scenes, a plain picture without a fault should beat a fine scene with one.
    damage_gaps = damages[None] - damages[:, None]
    is_clear = (np.abs(damage_gaps) > 0.25) & (np.fmin(damages[None], damages[:, None]) < 0.1)
    preferences[is_clear] = preferences_from_ratings(-0.4 * damages)[is_clear]
    weights[is_clear] = 2 * _CROSS_SCENE_WEIGHT
    start = 0
    for group in groups:
        block = slice(start, start + len(group.pictures))
        preferences[block, block], weights[block, block] = group.preferences, group.weight
        start = block.stop
    np.fill_diagonal(weights, 0)
    pictures = [
        resize_for_model(Image.fromarray(p), aspect, area_px=area_px)
        for g in groups
        for p in g.pictures
    ]
    return Batch(
        pictures=np.stack([pad_for_encoder(picture, encoder_name) for picture in pictures]),
        ratings=ratings,
        rating_weights=rating_weights,
        damages=np.nan_to_num(damages),
        damage_weights=(~np.isnan(damages)).astype(np.float32),
        preferences=np.nan_to_num(preferences),
        preference_weights=weights * ~np.isnan(preferences),
    )
