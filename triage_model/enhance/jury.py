"""Put trial edits before the one ranking, beside the original."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from PIL import Image

from triage_model.enhance.crop import Crop
from triage_model.enhance.crop_rating import rate_boxes
from triage_model.enhance.scenery import Scenery, see_scenery
from triage_model.enhance.subject import Boxes
from triage_model.pictures import SOURCE_PIXELS, Floats, Pixels, resize_for_model, shrink
from triage_model.ranking.policy import pair_leads
from triage_model.runtime.judge import Assessment, Judge, load_judge
from triage_model.runtime.model_folder import open_model_folder

_FINALIST_COUNT = 3
# Points of a rating. A crop that is this far behind is not worth the judge's time.
_FINALIST_GAP = 0.15
_POINTS_PER_LOG_ODDS = 0.1


def leads_over(judge: Judge, original: Assessment, candidates: Sequence[Pixels]) -> np.ndarray:
    """The log-odds that each candidate is preferred to the original."""
    pending = [judge.assess(candidate) for candidate in candidates]
    return pair_leads(judge, [one.result() for one in pending], [original] * len(pending))


def shipped_descriptor(judge: Judge, assessment: Assessment, pixels: Pixels) -> Floats:
    """The cast network was fitted on the shipped model's descriptors, whichever model judges."""
    if judge.descriptor_fingerprint != open_model_folder().fingerprint.partition("+")[0]:
        assessment = load_judge(device="cpu").assess(pixels).result()
    return assessment.descriptor


class CropJury:
    """Chooses among the crops of one picture.

    One network sees the whole picture and rates them all. The judge then sees the best few alone.
    """

    def __init__(self, picture: Image.Image, judge: Judge) -> None:
        self.aspect = picture.width / picture.height
        self.picture, self._judge = shrink(picture, SOURCE_PIXELS), judge
        self._pixels = resize_for_model(self.picture)

    @cached_property
    def mask(self) -> Floats:
        """Where the subject is. Not every model can tell, and then the shipped one does.

        A second look at the mirror image cancels some of the noise.
        """
        views = (self._pixels, np.ascontiguousarray(self._pixels[:, ::-1]))
        seen = [one.result() for one in [*map(self._judge.assess, views)]]
        if seen[0].subject is None:
            seen = [load_judge(device="cpu").assess(view).result() for view in views]
        own, mirrored = (np.asarray(one.subject, np.float32) for one in seen)
        return np.asarray((own + mirrored[:, ::-1]) / 2, np.float32)

    @cached_property
    def _scenery(self) -> Scenery:
        return see_scenery(self._pixels)

    def within(self, crop: Crop) -> "CropJury":
        return CropJury(crop.apply(self.picture), self._judge)

    def rate(self, windows: Boxes) -> Floats:
        return rate_boxes(self._scenery, windows)

    def best(self, windows: Boxes, head_start: float = 0) -> int:
        """The row of the winner. The first window has a head start, in points of a rating."""
        if len(windows) == 1:
            return 0
        ratings = self.rate(windows)
        ratings[0] += head_start
        rows = np.argsort(-ratings, kind="stable")[:_FINALIST_COUNT]
        rows = rows[ratings[rows] >= ratings.max() - _FINALIST_GAP]
        if len(rows) > 1:
            first, *others = (
                resize_for_model(Crop.from_box(box).apply(self.picture)) for box in windows[rows]
            )
            leads = leads_over(self._judge, self._judge.assess(first).result(), others)
            ratings[rows[1:]] += _POINTS_PER_LOG_ODDS * leads
        return int(rows[ratings[rows].argmax()])
