"""Measures of faces. Each face counts by how prominent it is, so a bystander counts for little."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np

from triage_model.measure.faces.measure import Face
from triage_model.ranking.evidence import Field
from triage_model.ranking.people import Person
from triage_model.ranking.term import ramp

# Shares of the picture's side. A face counts in full from the second.
_PROMINENT_SHARES = (0.0, 0.13)
# Eyes gain nothing from opening wider than this, nor a face from being sharper.
_NATURAL_OPENING, _PLAIN_SHARPNESS = 0.3, 0.33


@dataclass(frozen=True)
class OfFaces:
    """A measure that is summed over a picture's faces. A face that is hidden adds nothing."""

    of: Callable[[Face, Person], float]

    def __call__(self, field: Field) -> np.ndarray:
        merits = np.zeros(len(field.pictures))
        for person in field.people:
            for row, face in person.faces.items():
                merits[row] += _prominence(face, field.pictures[row].faces) * self.of(face, person)
        return merits


def shown(field: Field) -> np.ndarray:
    """A face that the series shows is missed where it is hidden. Across scenes nobody is."""
    merits = np.zeros(len(field.pictures))
    for person in field.people if field.is_one_scene else ():
        weights = [_prominence(f, field.pictures[row].faces) for row, f in person.faces.items()]
        loss = float(np.median(weights)) * min(2 * len(weights) / len(merits), 1)
        merits -= loss
        merits[list(person.faces)] += loss
    return merits


def _prominence(face: Face, company: Iterable[Face]) -> float:
    """In a crowd each counts for less, though never for as little as its share."""
    shares = [other.size_share for other in company]
    beside_largest = min(1.5 * face.size_share / max(shares), 1)
    crowd = sum(shares) / max(shares)
    # A large group is the subject, however small each face is.
    size = ramp(face.size_share * crowd**0.5, *_PROMINENT_SHARES)
    return float(size * beside_largest / crowd**0.3)


def _narrowing(face: Face, person: Person) -> float:
    """Against the person's own eyes. A smile narrows them too, and that is no fault."""
    natural = min(max(one.eye_opening for one in person.faces.values()), _NATURAL_OPENING)
    return ramp(face.eye_opening / natural, 0.95, 0.55) * (1 - 0.6 * face.smiling)


def _softening(face: Face, person: Person) -> float:
    sharpest = min(max(one.sharpness for one in person.faces.values()), _PLAIN_SHARPNESS)
    # Closed eyes have less detail, and would count twice.
    return ramp(face.sharpness / max(sharpest, 1e-6), 0.87, 0.72) * (1 - face.eyes_closed)


eyes_open = OfFaces(lambda face, _: -ramp(face.eyes_closed, 0.2, 0.8))
eyes_fully_open = OfFaces(lambda face, person: -_narrowing(face, person))
sharp = OfFaces(lambda face, person: -_softening(face, person))
whole = OfFaces(lambda face, _: -ramp(face.cut_share, 0.02, 0.3))
facing = OfFaces(lambda face, _: -ramp(face.turn_radians, 0.2, 0.9))
looking = OfFaces(lambda face, _: -ramp(face.gaze_radians, 0.12, 0.5))
smiling = OfFaces(lambda face, _: face.smiling)
quiet = OfFaces(lambda face, _: -face.talking)
natural = OfFaces(lambda face, _: -face.grimacing)
