"""Measures of the whole picture."""

import numpy as np

from triage_model.measure.focus import softness
from triage_model.ranking.bradley_terry import series_strengths
from triage_model.ranking.evidence import Field
from triage_model.ranking.term import Alone, ramp


def preference(field: Field) -> np.ndarray:
    """Bradley-Terry strengths, from the Siamese head's verdict on every pair."""
    embeddings = np.stack([picture.assessment.embedding for picture in field.pictures])
    return series_strengths(field.judge, embeddings)


def fine_focus(field: Field) -> np.ndarray:
    return -softness([picture.focus for picture in field.pictures])


no_lettering = Alone(lambda assessment: -ramp(assessment.lettering, 0.3, 0.9))
no_dissolve = Alone(lambda assessment: -ramp(assessment.dissolve, 0.2, 0.9))
