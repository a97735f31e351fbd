"""Bradley-Terry: one strength per item, from preferences between pairs."""

import numpy as np
from numpy.typing import NDArray

from triage_model.pictures import Floats
from triage_model.runtime.judge import Judge

_MAX_NEWTON_STEPS = 100
# A weak pull towards zero keeps an item that never loses, or is never compared, finite.
_RIDGE = 1e-4
_MAX_PAIRS_PER_BATCH = 4096


def sigmoid(log_odds: np.ndarray) -> NDArray[np.float64]:
    return np.asarray(0.5 * (1 + np.tanh(log_odds / 2)), dtype=np.float64)


def fit_strengths(wins: np.ndarray) -> NDArray[np.float64]:
    """The strengths c, with mean 0, that maximise the sum of wins[i, j] log sigmoid(c[i] - c[j]).

    `wins` holds vote counts or probabilities.
    """
    games = wins + wins.T
    strengths = np.zeros(len(wins))
    for _ in range(_MAX_NEWTON_STEPS):
        expected = sigmoid(strengths[:, None] - strengths[None])
        gradient = (wins - games * expected).sum(axis=1) - _RIDGE * strengths
        curvature = games * expected * (1 - expected)
        step = np.linalg.solve(np.diag(curvature.sum(axis=1) + _RIDGE) - curvature, gradient)
        largest = np.abs(step).max()
        strengths += step / max(largest, 1)
        if largest < 1e-9:
            break
    return strengths


def series_strengths(judge: Judge, embeddings: Floats) -> NDArray[np.float64]:
    """Strengths from the model's preference in every pair of a series."""
    # Sorted, with twins merged, so that not even rounding depends on the input order.
    distinct = {row.tobytes(): row for row in embeddings}
    place = {key: position for position, key in enumerate(sorted(distinct))}
    ordered = np.stack([distinct[key] for key in place])
    log_odds = np.zeros((len(ordered), len(ordered)))
    firsts, seconds = np.triu_indices(len(ordered), 1)
    for start in range(0, len(firsts), _MAX_PAIRS_PER_BATCH):
        first, second = (rows[start : start + _MAX_PAIRS_PER_BATCH] for rows in (firsts, seconds))
        log_odds[first, second] = judge.compare(ordered[first], ordered[second])
    strengths = fit_strengths(sigmoid(log_odds - log_odds.T))
    return strengths[[place[row.tobytes()] for row in embeddings]]


def win_probabilities(strengths: np.ndarray) -> NDArray[np.float64]:
    """The chance that each item is the best of all."""
    weights = np.exp(strengths - strengths.max())
    return np.asarray(weights / weights.sum(), dtype=np.float64)
