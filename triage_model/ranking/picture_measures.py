"""Measures of the whole picture."""

import numpy as np

from triage_model.measure.focus import softness
from triage_model.ranking.bradley_terry import series_strengths
from triage_model.ranking.evidence import Field
from triage_model.ranking.term import Alone, ramp
from triage_model.runtime.judge import Assessment

USUAL_LEVELS = (70, 175)
_EXTREME_LEVELS = (25, 215)


def preference(field: Field) -> np.ndarray:
    """Bradley-Terry strengths, from the Siamese head's verdict on every pair."""
    embeddings = np.stack([picture.assessment.embedding for picture in field.pictures])
    return series_strengths(field.judge, embeddings)


def fine_focus(field: Field) -> np.ndarray:
    return -softness([picture.focus for picture in field.pictures])


def obscurity(assessment: Assessment) -> float:
    """Damage, as far as it keeps a picture from showing its scene and its faces.

    Raters forgive darkness and glare, which hide as much as blur does. So what is left of such a
    picture's rating pays its damage again. A slide or a good night shot has none to pay.
    """
    ends = zip(USUAL_LEVELS, _EXTREME_LEVELS, strict=True)
    extremity, damage = sum(ramp(assessment.level, *end) for end in ends), assessment.damage
    return damage + extremity * damage * (1 - damage)


no_lettering = Alone(lambda assessment: -ramp(assessment.lettering, 0.3, 0.9))
no_dissolve = Alone(lambda assessment: -ramp(assessment.dissolve, 0.2, 0.9))
