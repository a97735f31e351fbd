"""The evaluate job."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from filmstrip.jobs.model.datasets import load_for_model, read_judgements
from filmstrip.photos.examine import examine_photo
from filmstrip.photos.parallel import map_photos
from triage_model.errors import InputError, needs_extra
from triage_model.ranking.policy import rank_pictures
from triage_model.runtime.judge import Device, load_judge
from triage_model.training.judgements import Series, hold_out
from triage_model.training.metrics import (
    Evaluation,
    accuracy_by_agreement,
    calibration_error,
    choice_probabilities,
    evaluate_choices,
)


def evaluate(
    data: Path,
    *,
    split: str | None,
    fold: int | None,
    baselines: bool,
    model: Path | None,
    device: Device,
) -> Evaluation:
    """Measure a model just as `rank` uses it, faces included."""
    fitted, tested = _choose_series(data, split, fold)
    groups = [one for one in tested if len(one.paths) > 1]
    if not groups:
        raise InputError(f"{data}: has no series of two or more photos to evaluate on")
    judge = load_judge(model, device)
    paths = [path for one in tested for path in one.paths]
    examined = dict(
        zip(paths, map_photos(lambda path: examine_photo(path, judge), paths), strict=True)
    )
    strengths = [
        rank_pictures(judge, [examined[path] for path in one.paths]).values for one in groups
    ]
    predictions = [values[:, None] - values[None] for values in strengths]

    choices = {"Random": [np.full_like(one.preferences, 0.5) for one in groups]}
    if baselines:
        choices |= _baseline_choices(data, fitted, groups, device)
    choices["Filmstrip"] = [choice_probabilities(log_odds) for log_odds in predictions]
    if not groups[0].is_rated:
        choices["Average human"] = [one.preferences for one in groups]
        choices["Oracle"] = [choice_probabilities(one.preferences - 0.5) for one in groups]
    methods = {name: evaluate_choices(groups, made) for name, made in choices.items()}
    methods["Filmstrip"] = replace(
        methods["Filmstrip"], calibration_error=calibration_error(groups, predictions)
    )
    scores = {path: evidence.assessment.score for path, evidence in examined.items()}
    return Evaluation(
        len(groups),
        methods,
        accuracy_by_agreement(groups, choices["Filmstrip"]),
        _correlations(tested, scores),
    )


def _choose_series(
    data: Path, split: str | None, fold: int | None
) -> tuple[list[Series], list[Series]]:
    """The series that baselines may be fitted on, and those to test."""
    series = read_judgements(data)
    training = [one for one in series if one.split == "train"]
    if fold is not None:
        return hold_out(training, fold)
    split = split or ("val" if len(training) < len(series) else "train")
    return [] if split == "train" else training, [one for one in series if one.split == split]


def _baseline_choices(
    data: Path, fitted: Sequence[Series], tested: Sequence[Series], device: Device
) -> dict[str, list[np.ndarray]]:
    fitted = [one for one in fitted if len(one.paths) > 1]
    if not fitted:
        raise InputError(
            f"{data}: baselines need train series apart from those evaluated; try --fold 0"
        )
    with needs_extra("train", "--baselines"):
        from triage_model.runtime.torch_judge import choose_device
        from triage_model.training.baselines import predict_baselines, vgg_describer
    predicted = predict_baselines(
        fitted, tested, load_for_model, vgg_describer(choose_device(device))
    )
    return {
        name: [choice_probabilities(leads) for leads in matrices] for name, matrices in predicted
    }


def _correlations(series: Sequence[Series], scores: dict[Path, float]) -> dict[str, float]:
    """Pearson's r of score and rating, by subset: pooling would partly measure the subset."""
    correlations = {}
    for subset in sorted({one.subset for one in series if one.is_rated}):
        members = [one for one in series if one.subset == subset]
        pairs = np.array(
            [(scores[p], r) for one in members for p, r in zip(one.paths, one.ratings, strict=True)]
        )
        if pairs.std(axis=0).all():
            correlations[subset or "all"] = float(np.corrcoef(pairs.T)[0, 1])
    return correlations
