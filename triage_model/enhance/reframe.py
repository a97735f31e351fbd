"""Fit a picture to another shape, keeping its subject."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from PIL import Image

from triage_model.enhance.crop import Crop
from triage_model.enhance.jury import CropJury
from triage_model.enhance.subject import Boxes, Subject, areas, centres, holds, touches
from triage_model.measure.faces.detect import FaceBox
from triage_model.runtime.judge import Judge

_SLIDE_COUNT = 61
_SUBJECT_SHARE_SLACK = 0.01
# A window that holds less of the subject than this has plainly cut it.
_WHOLE_SUBJECT_SHARE = 0.9
# Under this, some of the subject must go, and people's ratings say which part, in points.
_ROOMY_SUBJECT_SHARE, _RATING_SLACK = 0.95, 0.4
# In window sides. Left to itself, a model fills a window with texture and sidelines the subject.
_CENTRING_SLACK = 0.1
# Faces look best a little above the middle.
_FACE_RISE = 0.1


@dataclass(frozen=True)
class Reframing:
    crop: Crop
    losses: tuple[str, ...] = ()
    """Who or what the shape could not hold."""

    @property
    def warnings(self) -> tuple[str, ...]:
        return tuple(f"the crop {loss}" for loss in self.losses)


def reframe(
    picture: Image.Image, faces: Sequence[FaceBox], aspect: float, judge: Judge
) -> Reframing:
    """The largest window of this width over height. `faces` are in the picture's pixels."""
    jury = CropJury(picture, judge)
    return fit_shape(Subject.of(jury.mask, faces, picture.size), jury, aspect, pad=False)


def fit_shape(subject: Subject, jury: CropJury, aspect: float, *, pad: bool) -> Reframing:
    """The window outgrows the picture if it would cut every face or, with `pad`, lose anything."""
    stretch = aspect / jury.aspect
    sides = np.array([min(stretch, 1), min(1 / stretch, 1)])
    spared = subject.outline()
    windows = _slide(sides, np.vstack([subject.faces, subject.heads, spared]))
    if pad:
        windows = windows[holds(windows, spared).all(axis=1)]
    if not len(windows := _safest(windows, subject, jury)):
        return Reframing(_around(spared if pad else subject.faces, sides))
    window = windows[jury.best(windows)]
    return Reframing(Crop.from_box(window), tuple(_losses(window[None], subject)))


def _slide(sides: np.ndarray, boxes: Boxes) -> Boxes:
    """Windows at even steps, and one centred on each box."""
    steps = np.linspace(sides / 2, 1 - sides / 2, _SLIDE_COUNT)
    middles = np.vstack([steps, centres(boxes).clip(sides / 2, 1 - sides / 2)])
    return np.hstack([middles - sides / 2, middles + sides / 2])


def _safest(windows: Boxes, subject: Subject, jury: CropJury) -> Boxes:
    """Those that cut no face, keep most people and most of the subject, and centre them."""
    if subject.point is not None:
        windows = windows[holds(windows, np.tile(subject.point, (1, 2)))[:, 0]]
    kept = holds(windows, subject.faces)
    is_clean = (kept == touches(windows, subject.faces)).all(axis=1)
    if subject.point is None and len(subject.faces):
        # In a crowd every window cuts someone, and that is better than bars.
        is_clean &= kept.any(axis=1)
        windows = windows[is_clean if is_clean.any() else kept.any(axis=1)]
    elif is_clean.any():
        windows = windows[is_clean]
    if not len(windows):
        return windows
    if subject.point is None:
        windows = _near_best(windows, holds(windows, subject.faces) @ areas(subject.faces), 0)
        windows = _near_best(windows, holds(windows, subject.heads).sum(axis=1), 0)
        if not len(subject.faces):
            if subject.shares_in(windows).max() < _ROOMY_SUBJECT_SHARE:
                # The most of an animal that fits is often its body without its head.
                windows = _near_best(windows, jury.rate(windows), _RATING_SLACK)
            windows = _near_best(windows, subject.shares_in(windows), _SUBJECT_SHARE_SLACK)
    sides = windows[0, 2:] - windows[0, :2]
    offsets = (subject.centres_in(windows) - centres(windows)) / sides
    offsets[:, 1] += _FACE_RISE if len(subject.faces) else 0
    # A window slides along one side only.
    windows = _near_best(windows, -np.abs(offsets[:, sides.argmin()]), _CENTRING_SLACK)
    return _near_best(windows, subject.shares_in(windows), _SUBJECT_SHARE_SLACK)


def _near_best(windows: Boxes, merits: np.ndarray, slack: float) -> Boxes:
    return np.asarray(windows[merits >= merits.max() - slack - 1e-9])


def _around(boxes: Boxes, sides: np.ndarray) -> Crop:
    """The smallest window of this shape that holds the boxes, though it outgrows the picture."""
    low, high = boxes[:, :2].min(axis=0), boxes[:, 2:].max(axis=0)
    sides = sides * max(*((high - low) / sides), 1)
    middle = np.where(sides >= 1, 0.5, ((low + high) / 2).clip(sides / 2, 1 - sides / 2))
    return Crop(*middle.tolist(), *sides.tolist())


def _losses(window: Boxes, subject: Subject) -> Iterator[str]:
    if len(lost := subject.faces[~holds(window, subject.faces)[0]]):
        places = ", ".join(f"{x:.2f},{y:.2f}" for x, y in sorted(centres(lost).tolist()))
        yield f"leaves out {len(lost)} of {len(subject.faces)} faces, at {places}"
    elif (share := subject.shares_in(window)[0]) < _WHOLE_SUBJECT_SHARE and subject.is_distinct:
        yield f"cuts away about {5 * math.ceil(20 * (1 - share))}% of the subject"
