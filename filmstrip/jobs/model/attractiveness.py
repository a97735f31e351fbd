"""The job that fits an attractiveness scorer on a user's photos, tags and favourites."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from filmstrip.disk.outputs import Outputs
from filmstrip.disk.table import Row, read_table
from filmstrip.jobs.score import sample_photo
from filmstrip.photos.keywords import sidecar_keywords
from filmstrip.photos.parallel import map_photos
from triage_model.attractiveness.descriptor import extract_descriptor_network
from triage_model.errors import InputError
from triage_model.runtime.judge import Device, load_judge
from triage_model.runtime.model_folder import open_model_folder
from triage_model.training.attractiveness import (
    COMPARED_BLOCKS,
    FOLD_COUNT,
    AttractivenessFigures,
    cross_validate,
    fit_scorer,
)

_SYNONYMS = {
    "keywords": "tags",
    "favorites": "favourites",
    "faves": "favourites",
    "likes": "favourites",
}


def fit_attractiveness(
    data: Path,
    output: Path | None,
    *,
    target: str,
    threshold: float | None,
    model: Path | None,
    device: Device,
    force: bool = False,
) -> tuple[float, dict[str, AttractivenessFigures]]:
    """Cross-validate each choice of features, and write a scorer on all of them to `output`.

    Returns the threshold that was used, and the figures.
    """
    target = _SYNONYMS.get(target.lower(), target.lower())
    rows = read_table(data, _SYNONYMS).rows_with("file", target)
    favourites = np.array([_favourites(row, target) for row in rows])
    paths = [row.photo("file") for row in rows]
    if threshold is None:
        # The least value above the median, since most photos may have no favourites at all.
        threshold = float(
            min(favourites[favourites > np.median(favourites)], default=favourites.max())
        )
    attractive_count = int((favourites >= threshold).sum())
    if min(attractive_count, len(rows) - attractive_count) < FOLD_COUNT:
        raise InputError(
            f"{data}: {attractive_count} of {len(rows)} photos "
            f"reach the threshold of {threshold:g}; "
            f"fitting needs at least {FOLD_COUNT} on each side"
        )
    judge = load_judge(model, device)
    tags = [
        [row.text("tags")] if row.text("tags") else sidecar_keywords(path)
        for path, row in zip(paths, rows, strict=True)
    ]
    with Outputs([data], force=force) as outputs:
        if output:
            outputs.prepare(output)
        samples = map_photos(lambda path, given: sample_photo(path, given, judge)[0], paths, tags)
        has_tags = sum(bool(sample.tags) for sample in samples) > len(samples) / FOLD_COUNT + 1
        figures = {
            " + ".join(blocks): cross_validate(samples, favourites, threshold, blocks)
            for blocks in COMPARED_BLOCKS
            if has_tags or blocks != ("text",)
        }
        if output:
            scorer = fit_scorer(
                samples, favourites, threshold, COMPARED_BLOCKS[-1], judge.descriptor_fingerprint
            )
            network = extract_descriptor_network(open_model_folder(model))
            outputs.write(output, replace(scorer, network=network).to_json().encode())
    return threshold, figures


def _favourites(row: Row, column: str) -> float:
    value = row.count(column) if column == "favourites" else row.number(column)
    if value < 0:
        raise row.error(f"{column} is {value:g}; it must be 0 or more")
    return value
