"""Measures of faces. Each face counts by how prominent it is, so a bystander counts for little."""

import statistics
from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np

from triage_model.measure.faces.detect import MIN_FACE_PX
from triage_model.measure.faces.measure import Face
from triage_model.ranking.evidence import Field
from triage_model.ranking.people import Person
from triage_model.ranking.term import ramp

# Shares of the picture's side. A face counts in full from the second.
_PROMINENT_SHARES = (0.0, 0.13)
_LEAST_PRESENCE = 0.4
# By sharpness, of which a smooth shading has 0.2.
_LEGIBILITY = ((0.22, 0.255), (0.5, 1))
# Eyes gain nothing from opening wider than this or than usual, nor a face from being sharper.
_NATURAL_OPENING, _PLAIN_SHARPNESS = 0.3, 0.33


@dataclass(frozen=True)
class OfFaces:
    """A measure that is summed over a picture's faces."""

    of: Callable[[Face, Person], float]
    is_look: bool = True
    """A look is lost on a small face sooner than a fault is. Where a face is hidden, it is taken
    to have its usual look, so that hiding gains nothing, and half of any fault that it never lacks.
    """

    def __call__(self, field: Field) -> np.ndarray:
        merits = np.zeros(len(field.pictures))
        for person in field.people:
            weight = _usual_prominence(person, field) ** (2 if self.is_look else 1)
            weight *= _legibility(person)
            own = weight * np.array([self.of(face, person) for face in person.faces.values()])
            usual = (own.mean() if self.is_look else own.max() / 2) * field.is_one_scene
            merits += usual
            merits[list(person.faces)] += own - usual
        return merits


def shown(field: Field) -> np.ndarray:
    """A face is missed where it is hidden, as far as the series shows it. Across scenes none is."""
    merits = np.zeros(len(field.pictures))
    for person in field.people:
        # A face that was only just found may have been overlooked where it seems hidden.
        largest_px = max(face.box.side_px for face in person.faces.values())
        weight = _usual_prominence(person, field) ** 2 * ramp(largest_px / MIN_FACE_PX, 0.75, 2.5)
        # People draw the eye, so even a face seen once is worth a little.
        share = 2 * len(person.faces) / len(merits) if field.is_one_scene else 0
        merits[list(person.faces)] += weight * np.clip(share, _LEAST_PRESENCE, 1)
    return merits


def _legibility(person: Person) -> float:
    """A face with no detail in any picture is read differently each time, though it is the same."""
    sharpest = max(face.sharpness for face in person.faces.values())
    return float(np.interp(sharpest, *_LEGIBILITY))


def _usual_prominence(person: Person, field: Field) -> float:
    """One figure for the series, so that a closer view does not make the same look count more."""
    faces = person.faces.items()
    return statistics.median(_prominence(face, field.pictures[row].faces) for row, face in faces)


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
    openings = [one.eye_opening for one in person.faces.values()]
    natural = max(min(max(openings), _NATURAL_OPENING), statistics.median_low(openings))
    return ramp(face.eye_opening / natural, 0.95, 0.55) * (1 - 0.6 * face.smiling)


def _softening(face: Face, person: Person) -> float:
    sharpest = min(max(one.sharpness for one in person.faces.values()), _PLAIN_SHARPNESS)
    # Closed eyes have less detail, and would count twice.
    return ramp(face.sharpness / max(sharpest, 1e-6), 0.82, 0.7) * (1 - face.eyes_closed)


def _blinking(face: Face) -> float:
    """In a head that is turned well away, lowered lids are a glance and no blink."""
    return ramp(face.eyes_closed, 0.2, 0.8) * (1 - 0.7 * ramp(face.turn_radians, 0.4, 0.8))


def _oddness(chance: float) -> float:
    """Low chances count too: most series hold no outright grimace, only less natural looks."""
    return float(np.interp(chance, (0.03, 0.22, 0.7), (0, 0.3, 1)))


eyes_open = OfFaces(lambda face, _: -_blinking(face), is_look=False)
eyes_fully_open = OfFaces(lambda face, person: -_narrowing(face, person))
sharp = OfFaces(lambda face, person: -_softening(face, person), is_look=False)
whole = OfFaces(lambda face, _: -ramp(face.cut_share, 0.02, 0.3))
facing = OfFaces(lambda face, _: -ramp(face.turn_radians, 0.2, 0.9))
looking = OfFaces(lambda face, _: -ramp(face.gaze_radians, 0.12, 0.5))
smiling = OfFaces(lambda face, _: face.smiling * (1 - ramp(face.grimacing, 0.22, 0.7)))
quiet = OfFaces(lambda face, _: -_oddness(face.talking))
natural = OfFaces(lambda face, _: -_oddness(face.grimacing))
