"""Chang et al.'s feature baselines: a classifier on the difference of two photos' features."""

import logging
from collections.abc import Callable, Iterator, Sequence

import numpy as np
import torch
from PIL import Image, ImageOps
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import RidgeClassifier

from triage_model.pictures import Floats
from triage_model.runtime.network import Encoder
from triage_model.training.hand_features import hand_features, laplacian_variance
from triage_model.training.judgements import PhotoLoader, Series
from triage_model.training.metrics import CLEAR_AGREEMENT

type Describer = Callable[[Image.Image], Floats]

_log = logging.getLogger(__name__)


def vgg_describer(device: str) -> Describer:
    """VGG-16's last 4096 features for the centre 224 px of a photo resized to 256."""
    encoder = Encoder("vgg16", pretrained=True, has_layout=False).eval().to(device)

    @torch.inference_mode()
    def describe(photo: Image.Image) -> Floats:
        centre = ImageOps.crop(photo.resize((256, 256), Image.Resampling.BILINEAR), 16)
        return (
            encoder.describe(torch.tensor(np.asarray(centre)[None], device=device))[0].cpu().numpy()
        )

    return describe


def predict_baselines(
    fitted: Sequence[Series], tested: Sequence[Series], load: PhotoLoader, describe_deep: Describer
) -> Iterator[tuple[str, list[np.ndarray]]]:
    """Each baseline's name, and for each series a matrix, positive where row beats column."""
    sharpness = [np.array([laplacian_variance(load(path)) for path in one.paths]) for one in tested]
    yield "Variance of the Laplacian", [values[:, None] - values[None] for values in sharpness]
    _log.info("describing %d photos", sum(len(one.paths) for one in (*fitted, *tested)))
    hand, deep = (
        [np.stack([describe(load(path)) for path in one.paths]) for one in (*fitted, *tested)]
        for describe in (hand_features, describe_deep)
    )
    both = [np.hstack(pair) for pair in zip(hand, deep, strict=True)]
    for name, features in (
        ("Hand-tuned", hand),
        ("Frozen VGG-16", deep),
        ("Hand-tuned and VGG-16", both),
    ):
        deviation = np.concatenate(features[: len(fitted)]).std(axis=0)
        whitened = [rows / (deviation + 0.01 * deviation.mean()) for rows in features]
        differences, labels = _training_pairs(fitted, whitened)
        ridge = RidgeClassifier(alpha=1.0, solver="lsqr").fit(differences, labels)
        forest = RandomForestClassifier(100, random_state=0, n_jobs=-1).fit(differences, labels)
        held = whitened[len(fitted) :]
        yield f"{name}, ridge SVM", [_all_pairs(rows, ridge.decision_function) for rows in held]
        yield f"{name}, random forest", [_all_pairs(rows, forest.predict_proba) for rows in held]


def _training_pairs(
    series: Sequence[Series], features: Sequence[np.ndarray]
) -> tuple[np.ndarray, np.ndarray]:
    """Clear pairs, each both ways round."""
    rows = []
    for one, values in zip(series, features, strict=False):
        winners, losers = np.nonzero(one.preferences >= CLEAR_AGREEMENT)
        rows.append(values[winners] - values[losers])
    differences = np.concatenate(rows)
    return np.concatenate([differences, -differences]), np.repeat([1, 0], len(differences))


def _all_pairs(features: np.ndarray, predict: Callable[[np.ndarray], np.ndarray]) -> np.ndarray:
    count = len(features)
    differences = (features[:, None] - features[None]).reshape(count * count, -1)
    leads = predict(differences).reshape(count, count, -1)[..., -1]
    return np.asarray(leads - leads.T)
