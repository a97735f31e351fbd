"""How well predicted preferences agree with people's.

A method's predictions are one matrix per series: [i, j] is its log-odds that photo i is preferred.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from triage_model.ranking.bradley_terry import fit_strengths, sigmoid
from triage_model.training.judgements import Series

CLEAR_RATING_GAP = 0.1
CLEAR_AGREEMENT = 0.7

_CALIBRATION_BIN_COUNT = 5
# Published preferences are rounded to three places, so 0 stands for anything under this.
_MIN_PROBABILITY = 0.0005


@dataclass(frozen=True)
class Figures:
    """One method's results. A figure that the judgements cannot give is None."""

    pair_count: int
    pairs_right: float | None
    """Among clear pairs: ratings at least 0.1 apart, or else at least 70% agreement."""
    top_pick_loss: float | None = None
    """The best rating in a series less the rating of the method's pick, on average."""
    log_likelihood: float | None = None
    """Chang et al.'s figure for series, scaled so that random guessing gets -1."""
    calibration_error: float | None = None
    """The mean gap between stated confidence and how often it proved right."""


@dataclass(frozen=True)
class Evaluation:
    series_count: int
    methods: dict[str, Figures]
    accuracy_by_agreement: list[tuple[float, float]]
    score_correlations: dict[str, float]


def choice_probabilities(log_odds: np.ndarray) -> np.ndarray:
    """A method always takes the photo that it favours, and tosses a coin in a tie."""
    return np.asarray((np.sign(log_odds) + 1) / 2)


def evaluate_choices(series: Sequence[Series], choices: Sequence[np.ndarray]) -> Figures:
    """`choices[k][i, j]` is the chance that a method takes photo i over photo j in series k."""
    right = np.concatenate(
        [choice[_clear_pairs(one)] for one, choice in zip(series, choices, strict=True)]
    )
    pairs_right = float(right.mean()) if len(right) else None
    if all(one.is_rated for one in series):
        losses = [_top_pick_loss(one, choice) for one, choice in zip(series, choices, strict=True)]
        return Figures(len(right), pairs_right, top_pick_loss=float(np.mean(losses)))
    achieved = sum(
        _log_likelihood(one, choice) for one, choice in zip(series, choices, strict=True)
    )
    guessed = sum(_log_likelihood(one, np.full_like(one.preferences, 0.5)) for one in series)
    return Figures(len(right), pairs_right, log_likelihood=achieved / abs(guessed))


def accuracy_by_agreement(
    series: Sequence[Series], choices: Sequence[np.ndarray]
) -> list[tuple[float, float]]:
    """(mean agreement, share right) in bands of agreement five points wide."""
    agreement = np.concatenate([one.preferences[one.preferences > 0.5] for one in series])
    right = np.concatenate(
        [c[one.preferences > 0.5] for one, c in zip(series, choices, strict=True)]
    )
    bands = np.minimum((agreement - 0.5) // 0.05, 9)
    return [
        (float(agreement[bands == b].mean()), float(right[bands == b].mean()))
        for b in np.unique(bands)
    ]


def calibration_error(series: Sequence[Series], predictions: Sequence[np.ndarray]) -> float:
    """Against who was rated higher, or else against the share of votes."""
    stated, proved = [], []
    for one, log_odds in zip(series, predictions, strict=True):
        truth = choice_probabilities(one.preferences - 0.5) if one.is_rated else one.preferences
        favoured = (log_odds > 0) & ~np.isnan(truth)
        stated.append(sigmoid(log_odds[favoured]))
        proved.append(truth[favoured])
    confidence, outcome = np.concatenate(stated), np.concatenate(proved)
    bins = np.minimum(
        (2 * confidence - 1) * _CALIBRATION_BIN_COUNT, _CALIBRATION_BIN_COUNT - 1
    ).astype(int)
    return float(np.abs(np.bincount(bins, confidence - outcome)).sum() / max(len(bins), 1))


def _clear_pairs(series: Series) -> np.ndarray:
    """[i, j] is true where people clearly prefer photo i."""
    if series.is_rated:
        return np.asarray(series.ratings[:, None] - series.ratings[None] >= CLEAR_RATING_GAP - 1e-6)
    return np.asarray(series.preferences >= CLEAR_AGREEMENT - 1e-6)


def _top_pick_loss(series: Series, choices: np.ndarray) -> float:
    wins = choices.sum(axis=1)
    return float(series.ratings.max() - series.ratings[wins == wins.max()].mean())


def _log_likelihood(series: Series, choices: np.ndarray) -> float:
    """The expected log probability, among people, of the choices in the winner's pairs."""
    winner = int(fit_strengths(np.nan_to_num(series.preferences)).argmax())
    rivals = ~np.isnan(series.preferences[winner]) & (np.arange(len(series.paths)) != winner)
    share = np.clip(series.preferences[winner, rivals], _MIN_PROBABILITY, 1 - _MIN_PROBABILITY)
    taken = choices[winner, rivals]
    return float((taken * np.log(share) + (1 - taken) * np.log(1 - share)).sum())
