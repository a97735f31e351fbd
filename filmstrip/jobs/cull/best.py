"""Choose the best photos of a whole shoot, varied across it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from triage_model.pictures import Floats

# In points of score: for looking just like a chosen photo, and for being shot right beside one.
_LIKENESS_COST = 0.3
_NEARNESS_COST = 0.1
# Unrelated photos are about this alike.
_UNRELATED_COSINE = 0.2


@dataclass(frozen=True)
class Entrant:
    score: float
    tier: tuple[bool, int]
    """Every entrant of a lower tier is taken before any of a higher."""
    content: Floats
    place: float
    """In the order of shooting, 0 to 1."""


def choose_varied(entrants: Sequence[Entrant], chosen: Sequence[Entrant], count: int) -> list[int]:
    """The rows of `count` entrants. Each in turn is the best, less a charge for what it repeats."""
    if not entrants or count <= 0:
        return []
    contents = np.stack([one.content for one in entrants])
    places = np.array([one.place for one in entrants])
    tiers = {tier: number for number, tier in enumerate(sorted({one.tier for one in entrants}))}
    merits = np.array([one.score - 2 * tiers[one.tier] for one in entrants])
    likeness, nearness = np.zeros((2, len(entrants)))

    def charge_for(taken: Entrant) -> None:
        alike = (contents @ taken.content - _UNRELATED_COSINE) / (1 - _UNRELATED_COSINE)
        np.maximum(likeness, alike, out=likeness)
        near = 1 - np.abs(places - taken.place) * (count + len(chosen))
        np.maximum(nearness, near, out=nearness)

    for taken in chosen:
        charge_for(taken)
    rows = []
    for _ in range(min(count, len(entrants))):
        row = int(np.argmax(merits - _LIKENESS_COST * likeness - _NEARNESS_COST * nearness))
        rows.append(row)
        merits[row] = -np.inf
        charge_for(entrants[row])
    return rows
