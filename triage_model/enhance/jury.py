"""Put candidates before the model, beside the original."""

from collections.abc import Sequence

import numpy as np

from triage_model.pictures import Pixels
from triage_model.runtime.judge import Assessment, Judge


def leads_over(judge: Judge, original: Assessment, candidates: Sequence[Pixels]) -> np.ndarray:
    """The log-odds that each candidate is preferred to the original."""
    assessments = [judge.assess(candidate) for candidate in candidates]
    embeddings = np.stack([assessment.result().embedding for assessment in assessments])
    return judge.compare(embeddings, np.broadcast_to(original.embedding, embeddings.shape))


def clear_winner(
    judge: Judge,
    original: Assessment,
    candidates: Sequence[Pixels],
    costs: Sequence[float],
    min_lead: float,
) -> int | None:
    """The candidate that leads by most after its cost, of those that lead by `min_lead`."""
    if not candidates:
        return None
    leads = leads_over(judge, original, candidates)
    standings = np.where(leads >= min_lead, leads - costs, -np.inf)
    return int(standings.argmax()) if np.isfinite(standings.max()) else None
