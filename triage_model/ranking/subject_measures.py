"""Measures of the main subject, from the model's mask of it."""

import numpy as np

from triage_model.ranking.evidence import Field
from triage_model.ranking.term import Alone

# Shares of the picture. Less is a doubtful find, and more gains nothing.
_TELLING_SHARES = (0.015, 0.2)
# The mask of one subject varies by up to the first of these.
_MISSING_RATIOS = (1.4, 2.2)
# A subject is also larger in a closer view, which says nothing of what is missing.
_SAME_VIEW_LIKENESS = (0.6, 0.8)


def in_view(field: Field) -> np.ndarray:
    """A picture lacks as much of the subject as another of the same view shows more."""
    merits = np.zeros(len(field.pictures))
    if known := {
        row: (picture.layout, np.mean(picture.assessment.subject**2))
        for row, picture in enumerate(field.pictures)
        if picture.layout is not None and picture.assessment.subject is not None
    }:
        layouts, shares = (np.array(part, float) for part in zip(*known.values(), strict=True))
        shares = shares.clip(*_TELLING_SHARES)
        is_same = np.interp(layouts @ layouts.T, _SAME_VIEW_LIKENESS, (0, 1))
        lacks = np.interp(shares / shares[:, None], _MISSING_RATIOS, (0, 1))
        merits[list(known)] = -(is_same * lacks).max(axis=1)
    return merits


# People mind a cut through the top, where the head is, and not one through the sides.
whole = Alone(lambda seen: 0 if seen.subject is None else -float(seen.subject[0].mean()))
