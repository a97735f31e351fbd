"""Measures of the main subject, and of how it is framed."""

import numpy as np

from triage_model.ranking.evidence import Field
from triage_model.ranking.term import Alone

# Shares of the picture. Less is a doubtful find, and more gains nothing.
_TELLING_SHARES = (0.015, 0.2)
# The mask of one subject varies by up to the first of these.
_MISSING_RATIOS = (1.5, 2.3)
_CHANCE_SHARE = 0.6


class _OfFraming(Alone):
    """Among pictures of one view, most of a gap in such a measure is chance."""

    def __call__(self, field: Field) -> np.ndarray:
        own, same_view = super().__call__(field), field.same_view
        gaps = (same_view * (own[:, None] - own)).sum(axis=1) / same_view.sum(axis=1)
        return np.asarray(own - _CHANCE_SHARE * gaps)


def in_view(field: Field) -> np.ndarray:
    """A picture lacks as much of the subject as another shows more, unless by being closer."""
    masks = (picture.assessment.subject for picture in field.pictures)
    shares = np.clip([0 if mask is None else np.mean(mask**2) for mask in masks], *_TELLING_SHARES)
    lacks = np.interp(shares / shares[:, None], _MISSING_RATIOS, (0, 1))
    return np.asarray(-(field.same_view * lacks).max(axis=1))


framing = _OfFraming(lambda seen: seen.framing)
# People mind a cut through the top, where the head is, and not one through the sides.
whole = _OfFraming(lambda seen: 0 if seen.subject is None else -float(seen.subject[0].mean()))
