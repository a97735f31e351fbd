"""Switch terms of the ranking off, to see what they earn."""

from contextlib import AbstractContextManager
from dataclasses import replace
from unittest import mock

from triage_model.ranking import policy
from triage_model.ranking.face_measures import OfFaces

FACE_TERMS = (
    *(name for name, term in policy.TERMS.items() if isinstance(term.measure, OfFaces)),
    "hidden face",
)


def without(*names: str) -> AbstractContextManager[object]:
    silenced = {name: replace(policy.TERMS[name], weight=0) for name in names}
    return mock.patch.object(policy, "TERMS", policy.TERMS | silenced)
