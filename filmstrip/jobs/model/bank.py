"""The bank job: mine (worse, better) pairs for `enhance`."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from filmstrip.disk.outputs import Outputs
from filmstrip.jobs.model.datasets import load_for_model, read_judgements
from filmstrip.jobs.model.edits import read_edits
from filmstrip.jobs.model.rated_crops import RatedCrops, holds_rated_crops, read_rated_crops
from filmstrip.photos.parallel import map_photos
from triage_model.enhance.bank import Bank
from triage_model.enhance.crop import Crop
from triage_model.errors import InputError
from triage_model.runtime.judge import Device, load_judge
from triage_model.training.analogies import Entry, build_bank, crop_entry, mine_pair
from triage_model.training.judgements import Series
from triage_model.training.synthetic_analogies import synthetic_entries

_CLEAR_PREFERENCE = 0.7
_GOOD_RATING = 0.62


def make_bank(
    data: Path,
    output: Path,
    *,
    synthetic: bool,
    model: Path | None,
    device: Device,
    force: bool = False,
) -> Bank:
    """From before and after edits, or the `train` split of people's judgements or rated crops."""
    judge = load_judge(model, device, long_running=True)
    rated = read_rated_crops(data, "train") if holds_rated_crops(data) else []
    if rated:
        pairs, good = [], [one.path for one in rated]
    elif (edits := read_edits(data)) is not None:
        pairs, good = edits, [after for _, after in edits]
    else:
        series = [one for one in read_judgements(data) if one.split == "train"]
        pairs = [pair for one in series for pair in _clear_pairs(one)]
        good = [
            one.paths[one.ratings.argmax()] for one in series if one.ratings.max() >= _GOOD_RATING
        ]

    def mine(pair: tuple[Path, Path]) -> list[Entry]:
        return list(mine_pair(load_for_model(pair[0]), load_for_model(pair[1]), judge))

    def spoil(path: Path, seed: int) -> list[Entry]:
        return list(synthetic_entries(load_for_model(path), judge, np.random.default_rng(seed)))

    with Outputs([data, *good], force=force) as outputs:
        outputs.prepare(output)
        found = map_photos(mine, pairs) + (
            map_photos(spoil, good, range(len(good))) if synthetic else []
        )
        found += map_photos(best_crop_entries, rated)
        if not any(found):
            raise InputError(
                f"{data}: none of its {len(pairs)} pairs differs by colour or by a crop"
            )
        bank = build_bank(
            [entry for entries in found for entry in entries], judge.descriptor_fingerprint
        )
        with outputs.open(output) as file:
            bank.write(file)
    return bank


def best_crop_entries(rated: RatedCrops) -> list[Entry]:
    return [
        crop_entry(load_for_model(rated.path), Crop.from_box(rated.boxes[rated.ratings.argmax()]))
    ]


def _clear_pairs(series: Series) -> Iterator[tuple[Path, Path]]:
    """Each photo with the series' best, if that is clearly preferred."""
    best = int(np.nansum(series.preferences, axis=1).argmax())
    for worse in np.flatnonzero(series.preferences[best] >= _CLEAR_PREFERENCE):
        yield series.paths[worse], series.paths[best]
