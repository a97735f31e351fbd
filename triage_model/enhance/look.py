"""One look for all the shots of a series."""

from dataclasses import dataclass

import numpy as np
from PIL import Image

from triage_model.enhance.grade import Grade
from triage_model.pictures import Floats

_SIDE_PX = 32
# Below this correlation the camera has moved too far for pixels to be compared.
_MIN_LIKENESS = 0.6
_USABLE_LEVELS = (8, 247)
_MIN_USABLE_SHARE = 0.1
_UNSEEN_GAIN = 0.02


@dataclass(frozen=True)
class Look:
    grade: Grade | None
    """What the series' best shot gets."""
    reference: Floats
    """That shot before its grade, tiny."""

    @classmethod
    def of(cls, photo: Image.Image, grade: Grade | None) -> "Look":
        return cls(grade, _tiny(photo))

    def grade_for(self, photo: Image.Image) -> Grade | None:
        """Match the best shot's exposure and white balance, and then grade as it is graded."""
        pair = np.stack([self.reference, _tiny(photo)])
        usable = ((pair > _USABLE_LEVELS[0]) & (pair < _USABLE_LEVELS[1])).all(axis=(0, 2))
        first, second = (greys - greys.mean() for greys in pair.mean(axis=2))
        is_alike = first @ second > _MIN_LIKENESS * np.linalg.norm(first) * np.linalg.norm(second)
        if not is_alike or usable.mean() < _MIN_USABLE_SHARE:
            return self.grade
        gains = np.median(pair[0, usable] / pair[1, usable], axis=0)
        if np.abs(gains - 1).max() < _UNSEEN_GAIN:
            return self.grade
        matching = Grade.from_gains(gains)
        if (pair[1].min(axis=1) >= _USABLE_LEVELS[1]).any():
            matching = matching.keeping_white()
        return matching.then(self.grade) if self.grade else matching


def _tiny(photo: Image.Image) -> Floats:
    tiny = photo.resize((_SIDE_PX, _SIDE_PX), Image.Resampling.BOX)
    return np.asarray(tiny, np.float32).reshape(-1, 3)
