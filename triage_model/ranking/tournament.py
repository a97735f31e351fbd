"""Knockout rounds on embeddings: n candidates need n - 1 comparisons."""

from collections.abc import Sequence

import numpy as np

from triage_model.pictures import Floats
from triage_model.runtime.judge import Judge


def knockout(judge: Judge, fields: Sequence[Floats]) -> list[int]:
    """The winning row of each stack of embeddings. Each round is one batch across all stacks.

    A tie goes to the earlier row, so list the favourites first.
    """
    survivors = [list(range(len(field))) for field in fields]
    while matches := [
        (field, rows[i], rows[-1 - i])
        for field, rows in enumerate(survivors)
        for i in range(len(rows) // 2)
    ]:
        log_odds = judge.compare(
            np.stack([fields[field][first] for field, first, _ in matches]),
            np.stack([fields[field][second] for field, _, second in matches]),
        )
        for (field, first, second), first_lead in zip(matches, log_odds, strict=True):
            survivors[field].remove(second if first_lead >= 0 else first)
    return [rows[0] for rows in survivors]
