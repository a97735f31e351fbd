"""Fit and cross-validate San Pedro and Siersdorfer's SVMs."""

import math
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from scipy import sparse, stats
from sklearn.feature_extraction import DictVectorizer
from sklearn.model_selection import GridSearchCV, KFold, StratifiedKFold
from sklearn.svm import LinearSVC, LinearSVR

from triage_model.attractiveness.scorer import Plane, Sample, Scorer, Vectoriser

Block = Literal["visual", "text", "embedding"]

_COSTS = (0.05, 0.25, 1)
_TUNING_FOLD_COUNT = 3

FOLD_COUNT = 5
COMPARED_BLOCKS: tuple[tuple[Block, ...], ...] = (
    ("visual",),
    ("text",),
    ("visual", "text"),
    ("visual", "embedding"),
    ("visual", "text", "embedding"),
)


@dataclass(frozen=True)
class AttractivenessFigures:
    break_even_point: float
    """Precision where it equals recall."""
    kendall_tau_b: float


def fit_scorer(
    samples: Sequence[Sample],
    favourites: np.ndarray,
    threshold: float,
    blocks: Collection[Block],
    model_fingerprint: str | None = None,
) -> Scorer:
    vectoriser = _fit_vectoriser(samples, blocks)
    dense = vectoriser.dense(samples)
    words = DictVectorizer().fit([vectoriser.inverse_frequencies])
    tags = words.transform([vectoriser.tag_weights(sample) for sample in samples])
    rows = sparse.hstack([sparse.csr_matrix(dense), tags], format="csr")
    rows.indices, rows.indptr = rows.indices.astype(np.int32), rows.indptr.astype(np.int32)

    def plane(weights: np.ndarray, intercept: float) -> Plane:
        dense_weights, tag_weights = (part.tolist() for part in np.split(weights, [dense.shape[1]]))
        return Plane(
            dense_weights,
            dict(zip(words.feature_names_, tag_weights, strict=True)),
            float(intercept),
        )

    targets = np.log1p(favourites)
    mean, deviation = targets.mean(), targets.std()
    classifier = _fit_tuned(
        LinearSVC(class_weight="balanced", dual=False), rows, favourites >= threshold
    )
    regressor = _fit_tuned(
        LinearSVR(epsilon=0.1, loss="squared_epsilon_insensitive", dual=False),
        rows,
        (targets - mean) / deviation,
    )
    return Scorer(
        vectoriser,
        plane(classifier.coef_[0], classifier.intercept_[0]),
        plane(regressor.coef_ * deviation, regressor.intercept_[0] * deviation + mean),
        threshold,
        model_fingerprint if "embedding" in blocks else None,
    )


def cross_validate(
    samples: Sequence[Sample], favourites: np.ndarray, threshold: float, blocks: Collection[Block]
) -> AttractivenessFigures:
    """The mean over five folds."""
    is_attractive = favourites >= threshold
    figures = []
    for fitted, held in StratifiedKFold(FOLD_COUNT, shuffle=True, random_state=0).split(
        favourites, is_attractive
    ):
        scorer = fit_scorer([samples[row] for row in fitted], favourites[fitted], threshold, blocks)
        margins = np.array(
            [scorer.classifier.value(scorer.vectoriser, samples[row]) for row in held]
        )
        tau = stats.kendalltau(
            [scorer.favourites(samples[row]) for row in held], favourites[held]
        ).statistic
        figures.append((break_even_point(margins, is_attractive[held]), np.nan_to_num(tau)))
    return AttractivenessFigures(*np.mean(figures, axis=0).tolist())


def break_even_point(margins: np.ndarray, is_positive: np.ndarray) -> float:
    """Precision equals recall when as many are taken as are positive. Ties share their places."""
    count = int(is_positive.sum())
    cut = np.sort(margins)[-count]
    above, tied = margins > cut, margins == cut
    return float(
        (is_positive[above].sum() + (count - above.sum()) * is_positive[tied].mean()) / count
    )


def _fit_tuned(svm: Any, rows: sparse.csr_matrix, targets: np.ndarray) -> Any:
    """With the cost that cross-validates best on these rows alone."""
    splitter = StratifiedKFold if targets.dtype == bool else KFold
    folds = splitter(_TUNING_FOLD_COUNT, shuffle=True, random_state=0)
    return GridSearchCV(svm, {"C": _COSTS}, cv=folds).fit(rows, targets).best_estimator_


def _fit_vectoriser(samples: Sequence[Sample], blocks: Collection[Block]) -> Vectoriser:
    def standardise(block: Block, rows: np.ndarray) -> tuple[list[float], list[float]]:
        """Each block gets an expected length of 1, as tf-idf has, so none drowns the others."""
        if block not in blocks:
            return [], []
        scale = 1 / (rows.std(axis=0) + 1e-6) / math.sqrt(rows.shape[1])
        return rows.mean(axis=0).tolist(), scale.tolist()

    counts = Counter(word for sample in samples for word in set(sample.tags) if "text" in blocks)
    return Vectoriser(
        *standardise("visual", np.array([list(sample.visual.values()) for sample in samples])),
        {word: 1 + math.log(len(samples) / count) for word, count in sorted(counts.items())},
        *standardise("embedding", np.array([sample.embedding for sample in samples])),
    )
