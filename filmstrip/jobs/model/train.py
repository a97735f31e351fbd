"""The train job."""

import contextlib
import hashlib
import logging
import shutil
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np
import torch

from filmstrip.disk.files import check_readable, real_path
from filmstrip.jobs.model.datasets import load_for_model, read_judgements
from triage_model.errors import InputError, OptionError, OutputError
from triage_model.pictures import fine_pixels
from triage_model.runtime.judge import load_judge
from triage_model.runtime.model_folder import EncoderName, open_model_folder
from triage_model.runtime.network import TriageNetwork, load_network
from triage_model.runtime.torch_judge import choose_device
from triage_model.training.batches import BatchMaker
from triage_model.training.export import write_model_folder
from triage_model.training.fit import Schedule, fit, standardise_features
from triage_model.training.judgements import Series, hold_out, with_ratings

_log = logging.getLogger(__name__)

_TYPICAL_RATING = 0.6


@dataclass(frozen=True, kw_only=True)
class Recipe:
    """Everything besides the data that decides the result."""

    step_count: int
    encoder: EncoderName | None = None
    """Start afresh on this encoder. None fine-tunes an existing model."""
    faults: bool = True
    held_out_fold: int | None = None
    seed: int = 0


def train(data: Path, output: Path, recipe: Recipe, *, model: Path | None, device: str) -> None:
    """Train on the `train` split of `data` and write the model folder `output`.

    Work in progress lies beside `output`, and the same command picks it up after an interruption.
    """
    if recipe.step_count < 1:
        raise OptionError(f"steps is {recipe.step_count}; it must be 1 or more")
    if recipe.encoder and model:
        raise OptionError("--encoder starts afresh and --model fine-tunes; give only one")
    if output.exists() and (not output.is_dir() or any(output.iterdir())):
        raise OutputError(f"{output}: already exists; a model is never overwritten")
    device = choose_device(device)
    series = _training_series(data, recipe)
    torch.manual_seed(recipe.seed)
    start = None if recipe.encoder else open_model_folder(model)
    network = (
        load_network(start)
        if start
        else TriageNetwork(recipe.encoder or "mobilenet", pretrained=True)
    )
    series = [
        with_ratings(one, _mean_score(one, model) if start else _TYPICAL_RATING) for one in series
    ]
    batches = BatchMaker(
        series, load_for_model, recipe.seed, encoder_name=network.encoder_name, faults=recipe.faults
    )
    if start is None:
        standardise_features(network, batches, min(recipe.step_count, 16))
    record = asdict(recipe) | {
        "started_from": start.fingerprint if start else None,
        "photo_count": sum(len(one.paths) for one in series),
    }
    run_id = hashlib.sha256(
        repr((record, [(s.paths, s.preferences.tobytes()) for s in series])).encode()
    )
    work = real_path(output).with_name(
        f".{real_path(output).name}.training-{run_id.hexdigest()[:8]}"
    )
    try:
        (work / "model").mkdir(parents=True, exist_ok=True)
        _log.info("training on %d photos for %d steps", record["photo_count"], recipe.step_count)
        trained = fit(
            network,
            batches,
            Schedule(recipe.step_count),
            device=device,
            checkpoint_path=work / "checkpoint",
        )
        write_model_folder(trained, work / "model", record)
        # Windows renames nothing onto a folder. One that is no longer empty stays, and fails here.
        with contextlib.suppress(FileNotFoundError):
            real_path(output).rmdir()
        (work / "model").rename(real_path(output))
    except OSError as error:
        raise OutputError(f"{output}: cannot be written: {error.strerror}") from error
    shutil.rmtree(work)


def _training_series(data: Path, recipe: Recipe) -> list[Series]:
    series = [one for one in read_judgements(data) if one.split == "train"]
    if recipe.held_out_fold is not None:
        series, _ = hold_out(series, recipe.held_out_fold)
    if not series:
        raise InputError(f"{data}: has no photos in its train split")
    for one in series:
        for path in one.paths:
            check_readable(path)
    return series


def _mean_score(series: Series, model: Path | None) -> float:
    """Where the starting model places a series, so that training on votes keeps its scale."""
    if series.is_rated:
        return float(series.ratings.mean())
    judge = load_judge(model, "cpu")
    assessments = [judge.assess(fine_pixels(load_for_model(path))) for path in series.paths]
    return float(np.mean([assessment.result().score for assessment in assessments]))
