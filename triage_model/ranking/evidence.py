"""What the ranking knows of each picture."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from triage_model.measure.faces.measure import Face
from triage_model.measure.focus import Focus
from triage_model.measure.signals import Signals
from triage_model.pictures import Floats
from triage_model.ranking.people import Person, line_up
from triage_model.runtime.judge import Assessment, Judge

_SAME_VIEW_LIKENESS = (0.6, 0.8)


@dataclass(frozen=True)
class Evidence:
    """What is left out counts for nothing, so leave it out for all of a field or for none."""

    assessment: Assessment
    signals: Signals | None = None
    """Only for the wording of reasons."""
    faces: tuple[Face, ...] = ()
    focus: Focus | None = None
    layout: Floats | None = None
    """That of its `Look`, which tells whether the camera has moved."""


@dataclass(frozen=True)
class Field:
    """The pictures that are ranked together."""

    judge: Judge
    pictures: Sequence[Evidence]
    is_one_scene: bool

    @cached_property
    def people(self) -> list[Person]:
        faces = [picture.faces for picture in self.pictures]
        if self.is_one_scene:
            return line_up(faces)
        return [Person({row: face}) for row, some in enumerate(faces) for face in some]

    @cached_property
    def same_view(self) -> np.ndarray:
        """For each pair, 1 if the camera has hardly moved, and 0 if it has or that is unknown."""
        known = {row: p.layout for row, p in enumerate(self.pictures) if p.layout is not None}
        sameness = np.eye(len(self.pictures))
        if known:
            layouts, rows = np.array(list(known.values()), float), list(known)
            likeness = np.interp(layouts @ layouts.T, _SAME_VIEW_LIKENESS, (0, 1))
            sameness[np.ix_(rows, rows)] += likeness
        return sameness.clip(max=1)
