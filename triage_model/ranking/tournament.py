"""Knockout rounds on embeddings: n candidates need n - 1 comparisons."""

from collections.abc import Sequence

from triage_model.ranking.policy import pair_leads
from triage_model.runtime.judge import Assessment, Judge


def knockout(judge: Judge, fields: Sequence[Sequence[Assessment]]) -> list[int]:
    """The winning row of each field. Each round is one batch across all fields.

    A tie goes to the earlier row, so list the favourites first.
    """
    survivors = [list(range(len(field))) for field in fields]
    while matches := [
        (field, rows[i], rows[-1 - i])
        for field, rows in enumerate(survivors)
        for i in range(len(rows) // 2)
    ]:
        log_odds = pair_leads(
            judge,
            [fields[field][first] for field, first, _ in matches],
            [fields[field][second] for field, _, second in matches],
        )
        for (field, first, second), first_lead in zip(matches, log_odds, strict=True):
            survivors[field].remove(second if first_lead >= 0 else first)
    return [rows[0] for rows in survivors]
