"""Level a photo, fit it to a shape, and crop it further where people clearly would."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
from PIL import Image

from triage_model.enhance.bank import Bank
from triage_model.enhance.crop import Crop
from triage_model.enhance.descriptors import layout_descriptor
from triage_model.enhance.jury import CropJury
from triage_model.enhance.reframe import Reframing, fit_shape
from triage_model.enhance.subject import Boxes, Point, Subject, centres, holds
from triage_model.measure.faces.detect import FaceBox
from triage_model.runtime.judge import Judge

_NEIGHBOUR_COUNT = 8
# Of the largest window's sides.
_SCALES = (0.94, 0.88, 0.83, 0.78)
_PLACE_COUNT = 7
_LEVEL_PLACE_COUNT = 9
# In points of a rating from 1 to 5. What a crop takes away is gone for good, so one that nobody
# asked for must win clearly.
_UNASKED_LEAD, _ASKED_LEAD = 0.3, 0.0
_MIN_LEVELLED_SUBJECT_SHARE = 0.97


def choose_crop(
    photo: Image.Image,
    faces: Sequence[FaceBox],
    judge: Judge,
    bank: Bank | None,
    *,
    aspect: float | None,
    tilt_degrees: float = 0,
    keep: Point | None = None,
    pad: bool = False,
) -> Reframing:
    """Without a `bank`, it is cropped no further than `aspect` needs."""
    jury = CropJury(photo, judge)
    subject = Subject.of(jury.mask, faces, photo.size, keep)
    if tilt_degrees and (level := _level(subject, tilt_degrees, photo.size)):
        inner = jury.within(level)
        result = _frame(subject.within(level, photo.size, inner.mask), inner, bank, aspect, pad)
        # Bars around a turned picture would be wedges, and a level horizon is not worth a person.
        if max(result.crop.width, result.crop.height) <= 1 and not result.losses:
            return Reframing(level.then(result.crop, photo.size))
    return _frame(subject, jury, bank, aspect, pad)


def describe_crop(crop: Crop) -> Iterator[str]:
    if (kept := min(crop.width, 1) * min(crop.height, 1)) < 0.995:
        yield f"cropped to {kept:.0%} of the area"
    if crop.rotation_degrees:
        yield f"straightened by {abs(crop.rotation_degrees):.1f} degrees"
    if max(crop.width, crop.height) > 1:
        yield "black bars added, to keep the subject whole"


def _level(subject: Subject, tilt_degrees: float, size: tuple[int, int]) -> Crop | None:
    """The turned window that keeps most of the subject. None if they all cut it."""
    places = sorted(np.linspace(0, 1, _LEVEL_PLACE_COUNT).tolist(), key=lambda p: abs(p - 0.5))
    turned = (Crop(place, place, 1, 1, tilt_degrees).inside(size) for place in places)
    shares = {
        window: round(subject.share_turned(window, size), 2)
        for window in turned
        if window.contains(subject.landmarks(), size).all()
    }
    best = max(shares, key=shares.__getitem__, default=None)
    cuts = best and subject.stands_free and shares[best] < _MIN_LEVELLED_SUBJECT_SHARE
    return None if cuts else best


def _frame(
    subject: Subject, jury: CropJury, bank: Bank | None, aspect: float | None, pad: bool
) -> Reframing:
    base = Reframing(Crop()) if aspect is None else fit_shape(subject, jury, aspect, pad=pad)
    if bank is None or max(base.crop.width, base.crop.height) > 1:
        return base
    sides = np.array([base.crop.width, base.crop.height])
    windows = np.vstack([*_analogies(jury, bank, sides), *_grid(sides)])
    # It may cut nothing that the largest window spares.
    outline, largest = subject.outline(), base.crop.box()[None]
    spared = np.hstack([np.maximum(outline, largest)[:, :2], np.minimum(outline, largest)[:, 2:]])
    windows = windows[holds(windows, spared).all(axis=1)]
    lead = _UNASKED_LEAD if aspect is None else _ASKED_LEAD
    windows = np.vstack([largest, windows])
    best = jury.best(windows, head_start=lead)
    return replace(base, crop=Crop.from_box(windows[best])) if best else base


def _analogies(jury: CropJury, bank: Bank, sides: np.ndarray) -> Iterator[Boxes]:
    """How the photos most like this one were cropped, in this shape."""
    for crop in bank.nearest_crops(layout_descriptor(jury.picture), jury.aspect, _NEIGHBOUR_COUNT):
        scale = np.clip(np.sqrt(crop.width * crop.height / sides.prod()), _SCALES[-1], _SCALES[0])
        reach = scale * sides / 2
        middle = centres(crop.box()[None]).clip(reach, 1 - reach)
        yield np.hstack([middle - reach, middle + reach])


def _grid(sides: np.ndarray) -> Iterator[Boxes]:
    for scale in _SCALES:
        across, down = np.linspace(0, 1 - scale * sides, _PLACE_COUNT).T
        corners = np.stack(np.meshgrid(across, down), axis=-1).reshape(-1, 2)
        yield np.hstack([corners, corners + scale * sides])
