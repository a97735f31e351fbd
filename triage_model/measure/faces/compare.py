"""Compare each face with itself across a series. Only a worse showing is a fault."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from PIL import Image

from triage_model.measure.faces.detect import find_faces
from triage_model.measure.faces.measure import Face, measure_face

# Penalties are in log-odds.
_CLOSED_EYES_PENALTY = 5.0
_SOFT_FACE_PENALTY = 2.5
MAX_PENALTY = _CLOSED_EYES_PENALTY
_SPOILED_GAPS = (1, 2)

_WIDE_OPEN = 0.32
_BARELY_OPEN = 0.22
_PLAINLY_SHARP = 0.33
# A measure over the face's best: no fault at the first ratio, and the full penalty from the second.
_EYE_RATIOS = (0.9, 0.77)
_SHARPNESS_RATIOS = (0.87, 0.72)
_MAX_SIZE_RATIO = 1.5


@dataclass(frozen=True)
class FaceVerdict:
    penalty: float = 0
    faults: tuple[str, ...] = ()


def examine_faces(picture: Image.Image, expected: Sequence[Face] = ()) -> list[Face]:
    """The faces, from left to right. Those `expected` from a similar picture ease the search."""
    faces = [measure_face(picture, face.box) for face in expected]
    if not faces or None in faces:
        smallest_px = min((face.box.side_px for face in expected), default=0)
        boxes = find_faces(picture, smallest_px / _MAX_SIZE_RATIO)
        faces = [measure_face(picture, box) for box in boxes]
    distinct: list[Face] = []
    for face in faces:
        if face and not any(face.box.overlaps(other.box) for other in distinct):
            distinct.append(face)
    return sorted(distinct, key=lambda face: face.box.centre)


def is_beyond_doubt(faces: Sequence[Face]) -> bool:
    """Whether no other picture could show these faces to be at fault."""
    return all(
        face.eye_opening >= _EYE_RATIOS[0] * _WIDE_OPEN
        and face.sharpness >= _SHARPNESS_RATIOS[0] * _PLAINLY_SHARP
        for face in faces
    )


def judge_faces(series: Sequence[Sequence[Face]]) -> list[FaceVerdict]:
    """A verdict for each picture. Eyes that are closed throughout the series are no fault."""
    return [
        _verdict(faces, series) if not is_beyond_doubt(faces) else FaceVerdict() for faces in series
    ]


def standings(strengths: np.ndarray, verdicts: Sequence[FaceVerdict]) -> np.ndarray:
    """The model's strengths, less what faces cost.

    Blur and bad exposure hide a blink. So a picture that is far weaker than another pays that
    one's penalty too, and never overtakes it.
    """
    penalties = np.array([verdict.penalty for verdict in verdicts])
    shares = np.interp(strengths[None] - strengths[:, None], _SPOILED_GAPS, (0, 1))
    return np.asarray(strengths - np.maximum(penalties, (shares * penalties).max(axis=1)))


def _verdict(faces: Sequence[Face], series: Sequence[Sequence[Face]]) -> FaceVerdict:
    closed, soft = [], []
    largest_px = max(face.box.side_px for face in faces)
    for place, face in enumerate(faces):
        twins = [twin for others in series if (twin := _twin(place, faces, others))]
        widest = min(max(twin.eye_opening for twin in twins), _WIDE_OPEN)
        sharpest = min(max(twin.sharpness for twin in twins), _PLAINLY_SHARP)
        # A small face beside a large one is a bystander, and counts for less.
        weight = min(2 * face.box.side_px / largest_px, 1)
        closed.append(
            weight * _fault(face.eye_opening / widest, _EYE_RATIOS) * (widest >= _BARELY_OPEN)
        )
        soft.append(weight * _fault(face.sharpness / max(sharpest, 1e-6), _SHARPNESS_RATIOS))
    # Closed eyes have less detail, so they would count twice.
    penalty = sum(
        max(_CLOSED_EYES_PENALTY * c, _SOFT_FACE_PENALTY * s)
        for c, s in zip(closed, soft, strict=True)
    )
    faults = {
        "eyes closed": max(closed) > 0.75,
        "soft face": max(soft) > 0.4,
        "eyes less open": max(closed) > 0.2,
    }
    return FaceVerdict(penalty, tuple(fault for fault, holds in faults.items() if holds)[:1])


def _fault(ratio: float, ratios: tuple[float, float]) -> float:
    return float(np.clip((ratios[0] - ratio) / (ratios[0] - ratios[1]), 0, 1))


def _twin(place: int, faces: Sequence[Face], others: Sequence[Face]) -> Face | None:
    """The same person in another picture: at the same place in an equal line-up, or close by."""
    box = faces[place].box
    if len(others) == len(faces):
        return others[place]
    nearest = min(others, key=lambda other: math.dist(other.box.centre, box.centre), default=None)
    if nearest is None or math.dist(nearest.box.centre, box.centre) > box.side_px:
        return None
    return (
        nearest
        if 1 / _MAX_SIZE_RATIO < nearest.box.side_px / box.side_px < _MAX_SIZE_RATIO
        else None
    )
