"""Correct a cast, then try the grades of the photo's neighbours and let the model choose."""

from collections.abc import Iterator, Sequence

import numpy as np
from PIL import Image

from triage_model.colour import to_lab
from triage_model.enhance.bank import Bank
from triage_model.enhance.cast import correct_cast
from triage_model.enhance.descriptors import colour_descriptor
from triage_model.enhance.grade import Grade
from triage_model.enhance.jury import leads_over, shipped_descriptor
from triage_model.enhance.skin import skin_colours, skin_oddness
from triage_model.measure.faces.detect import FaceBox
from triage_model.pictures import Floats, Pixels, quick_pixels
from triage_model.runtime.judge import Assessment, Judge

# Averaging cancels what is peculiar to one neighbour. A small bank has few that are near.
_NEIGHBOUR_SHARE, _MIN_NEIGHBOUR_COUNT = 0.006, 3
_STRENGTHS = (0.6, 1, 1.25)
_CLEAR_LEAD = 0.25
# Log-odds against a grade for each unit of CIE76 that it lies from what the neighbours agree on.
_DISSENT_COST = 0.2

_MIN_VISIBLE_CHANGE = 3
_GREY_CHROMA = 1.5
_MAX_SLOPE = 4
_MAX_NEWLY_LOST_SHARE = 0.01
_BURNT_LIGHTNESS = 99
_GARISH_CHROMA = 75
_MAX_TINT_GAIN = 4


def choose_grade(
    photo: Image.Image, faces: Sequence[FaceBox], judge: Judge, bank: Bank
) -> Grade | None:
    """None unless the photo has a cast, or some safe grade is clearly preferred to it."""
    pixels, skins = quick_pixels(photo), skin_colours(photo, faces)
    original = judge.assess(pixels).result()
    balance = correct_cast(pixels, shipped_descriptor(judge, original, pixels), skins)
    if balance is not None:
        guard = _Guard(pixels, skins)
        balance = guard.fitted(balance)
    if balance is None or guard.spoils_skin(balance):
        return _by_analogy(pixels, original, skins, judge, bank)
    pixels, skins = (balance.apply_to_pixels(p) if p.size else p for p in (pixels, skins))
    grade = _by_analogy(pixels, judge.assess(pixels).result(), skins, judge, bank)
    return balance.then(grade) if grade else balance


def _by_analogy(
    pixels: Pixels, original: Assessment, skins: Pixels, judge: Judge, bank: Bank
) -> Grade | None:
    count = max(int(_NEIGHBOUR_SHARE * len(bank.grades)), _MIN_NEIGHBOUR_COUNT)
    near = bank.nearest_grades(
        colour_descriptor(pixels), original.descriptor, judge.descriptor_fingerprint, count
    )
    if not len(near):
        return None
    guard = _Guard(pixels, skins)
    agreed = guard.look(guard.fitted(Grade.from_parameters(near.mean(axis=0))))
    if _distance(agreed, guard.lab) < _MIN_VISIBLE_CHANGE:
        return None
    grades = [guard.fitted(Grade.from_parameters(near.mean(axis=0), s)) for s in _STRENGTHS]
    safe = [(grade, lab) for grade in grades if guard.allows(grade, lab := guard.look(grade))]
    if not safe:
        return None
    leads = leads_over(judge, original, [grade.apply_to_pixels(pixels) for grade, _ in safe])
    costs = [_DISSENT_COST * _distance(lab, agreed) for _, lab in safe]
    winner = np.where(leads >= _CLEAR_LEAD, leads - costs, -np.inf).argmax()
    return safe[winner][0] if leads[winner] >= _CLEAR_LEAD else None


def describe_grade(photo: Image.Image, grade: Grade) -> Iterator[str]:
    """What the grade does to this photo, in measured words."""
    pixels = quick_pixels(photo)
    before, after = (to_lab(p).reshape(-1, 3) for p in (pixels, grade.apply_to_pixels(pixels)))
    lightness, _, yellowness = (after - before).mean(axis=0)
    changes = (
        (lightness / 2, "brighter", "darker"),
        (after[:, 0].std() - before[:, 0].std(), "more contrast", "less contrast"),
        ((_chroma(after).mean() - _chroma(before).mean()) / 1.5, "more colour", "less colour"),
        (yellowness / 2, "warmer", "cooler"),
    )
    largest = max(abs(amount) for amount, _, _ in changes)
    for amount, more, less in changes:
        if abs(amount) >= min(largest, 1):
            yield more if amount > 0 else less


class _Guard:
    """Rules for what the model is blind to."""

    def __init__(self, pixels: Pixels, skins: Pixels) -> None:
        self._pixels, self._skins = np.ascontiguousarray(pixels[::3, ::3]), skins
        self.lab = to_lab(self._pixels)

    def fitted(self, grade: Grade) -> Grade:
        is_grey = np.quantile(_chroma(self.lab), 0.99) < _GREY_CHROMA
        if (self.lab[..., 0] > _BURNT_LIGHTNESS).mean() > _MAX_NEWLY_LOST_SHARE:
            grade = grade.keeping_white()
        return grade.without_tint() if is_grey else grade

    def look(self, grade: Grade) -> Floats:
        return to_lab(grade.apply_to_pixels(self._pixels))

    def allows(self, grade: Grade, lab: Floats) -> bool:
        return not (
            self._bands(grade)
            or self._clips(lab)
            or self._is_garish(lab)
            or self.spoils_skin(grade)
        )

    def _bands(self, grade: Grade) -> bool:
        low, high = np.quantile(self._pixels, (0.01, 0.99)).astype(int)
        return bool((255 * np.diff(grade.curves)[:, low:high] > _MAX_SLOPE).any())

    def _clips(self, lab: Floats) -> bool:
        before, after = self.lab[..., 0], lab[..., 0]
        lost = ((after > 98) & (before < 94)) | ((after < 1) & (before > 5))
        return bool(lost.mean() > _MAX_NEWLY_LOST_SHARE)

    def _is_garish(self, lab: Floats) -> bool:
        before, after = (np.quantile(_chroma(one), (0.1, 0.98)) for one in (self.lab, lab))
        # Chroma grows with exposure, though the colours stay what they were.
        exposure_gain = max(float((lab[..., 0].mean() + 16) / (self.lab[..., 0].mean() + 16)), 1)
        is_tinted = after[0] / exposure_gain > max(1.5 * before[0], before[0] + _MAX_TINT_GAIN)
        return bool(is_tinted or after[1] > max(_GARISH_CHROMA, 1.08 * before[1]))

    def spoils_skin(self, grade: Grade) -> bool:
        if not self._skins.size:
            return False
        before, after = (skin_oddness(s) for s in (self._skins, grade.apply_to_pixels(self._skins)))
        return bool((after > before + 1).any())


def _chroma(lab: Floats) -> Floats:
    return np.hypot(lab[..., 1], lab[..., 2])


def _distance(first: Floats, second: Floats) -> float:
    return float(np.linalg.norm(first - second, axis=-1).mean())
