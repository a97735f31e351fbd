"""Follow each person through a series."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from triage_model.measure.faces.measure import Face


@dataclass(frozen=True)
class Person:
    faces: dict[int, Face]
    """By the row of each picture that shows the face."""


def line_up(series: Sequence[Sequence[Face]]) -> list[Person]:
    """The people of the fullest picture, from left to right, each matched in the others."""
    fullest = max(series, key=lambda faces: (len(faces), sum(face.size_share for face in faces)))
    people = [Person({}) for _ in fullest]
    for row, faces in enumerate(series):
        for place, face in _match(faces, fullest).items():
            people[place].faces[row] = face
    return people


def _match(faces: Sequence[Face], models: Sequence[Face]) -> dict[int, Face]:
    """Nearest first. When nobody is missing, the whole group may have moved in the frame."""
    pairs = list(zip(faces, models, strict=True)) if len(faces) == len(models) else []
    shift = [sum(m.place[a] - f.place[a] for f, m in pairs) / max(len(pairs), 1) for a in (0, 1)]

    def gap(face: Face, model: Face) -> float:
        moved = (face.place[0] + shift[0], face.place[1] + shift[1])
        return math.dist(moved, model.place) + 0.3 * abs(
            math.log(face.size_share / model.size_share)
        )

    gaps = [(gap(f, m), i, j) for i, f in enumerate(faces) for j, m in enumerate(models)]
    matched: dict[int, Face] = {}
    taken = set()
    for _, number, place in sorted(gaps):
        if number not in taken and place not in matched:
            matched[place] = faces[number]
            taken.add(number)
    return matched
