"""The shape of one term of the ranking."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from triage_model.ranking.evidence import Field
from triage_model.runtime.judge import Assessment


@dataclass(frozen=True)
class Term:
    weight: float
    """Log-odds for each unit of the measure."""
    measure: Callable[[Field], np.ndarray]
    """A merit for each picture. Only differences count."""
    praise: str
    fault: str


@dataclass(frozen=True)
class Alone:
    """A measure that the model makes of each picture alone, so every candidate has it."""

    of: Callable[[Assessment], float]

    def __call__(self, field: Field) -> np.ndarray:
        return np.array([self.of(picture.assessment) for picture in field.pictures])


def ramp(value: float, start: float, end: float) -> float:
    """0 up to `start` and 1 from `end` on, whichever is greater."""
    return min(max((value - start) / (end - start), 0), 1)
