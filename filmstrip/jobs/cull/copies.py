"""Find the photos that are copies of others: the same picture, smaller or compressed again."""

import io
import itertools
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence

import numpy as np
from PIL import Image

from filmstrip.jobs.cull.survey import AlbumPhoto, Survey
from triage_model.colour import LUMA_WEIGHTS
from triage_model.measure.same_picture import is_same_picture

# Cameras vary their compression a little from shot to shot.
_COARSER_RATIO = 1.25
# Only photos of about the same brightness and contrast are compared, in cells of this size.
_CELL_LEVELS = 5
_MAX_LAYOUT_LEVELS = 4
_MAX_TRIED_COUNT = 4


def find_copies(
    photos: Sequence[AlbumPhoto], thumbnail_of: Callable[[AlbumPhoto], bytes]
) -> dict[AlbumPhoto, AlbumPhoto]:
    """Each copy's original. A copy may have lost its time, its colour profile and its rotation."""

    def picture(photo: AlbumPhoto, quarter_turns: int = 0) -> Image.Image:
        return Image.open(io.BytesIO(thumbnail_of(photo))).rotate(90 * quarter_turns, expand=True)

    originals: dict[AlbumPhoto, AlbumPhoto] = {}
    by_pixels: dict[tuple[str, float | None], AlbumPhoto] = {}
    shelf = _Shelf()
    for _, equals in itertools.groupby(sorted(photos, key=_order), lambda one: _order(one)[0]):
        for photo in (peers := list(equals)):
            pixels = photo.survey.identity.picture, photo.survey.capture.time_s
            if (first := by_pixels.setdefault(pixels, photo)) is not photo:
                originals[photo] = originals.get(first, first)
                continue
            lesser = (one for one in shelf.alike(photo) if _holds_less(photo.survey, one[0].survey))
            for other, turns in itertools.islice(lesser, _MAX_TRIED_COUNT):
                pixel_count = photo.survey.encoding.pixel_count
                if is_same_picture(picture(other), picture(photo, turns), pixel_count):
                    originals[photo] = other
                    break
        shelf.add([photo for photo in peers if photo not in originals])
    return originals


def _order(photo: AlbumPhoto) -> tuple[tuple[float, ...], int, int, str]:
    """What holds most comes first. Of equal files, `a.jpg` precedes `a copy.jpg`."""
    encoding, path = photo.survey.encoding, photo.path
    is_untimed = photo.survey.capture.time_s is None
    grade = (not encoding.is_raw, -encoding.pixel_count, is_untimed, encoding.coarseness)
    return grade, -len(photo.shot.files), len(str(path)), str(path)


def _holds_less(copy: Survey, original: Survey) -> bool:
    """Frames of a burst can look the same too, so a copy must have lost something."""
    ours, theirs = copy.encoding, original.encoding
    if ours.is_raw:
        return False
    if copy.capture.time_s not in (None, original.capture.time_s):
        return ours.pixel_count < theirs.pixel_count and not theirs.is_raw
    return (
        theirs.is_raw
        or ours.pixel_count < theirs.pixel_count
        or copy.capture.time_s != original.capture.time_s
        or ours.coarseness > _COARSER_RATIO * theirs.coarseness
    )


class _Shelf:
    """Originals, filed so that a search looks at few of them."""

    def __init__(self) -> None:
        self._photos: dict[tuple[int, int], list[AlbumPhoto]] = defaultdict(list)
        self._layouts: dict[tuple[int, int], np.ndarray] = {}

    def add(self, photos: Sequence[AlbumPhoto]) -> None:
        added = defaultdict(list)
        for photo in photos:
            layout = _layout(photo)
            added[_cell(layout)].append(layout[None])
            self._photos[_cell(layout)].append(photo)
        for cell, layouts in added.items():
            earlier = [self._layouts[cell]] if cell in self._layouts else []
            self._layouts[cell] = np.concatenate(earlier + layouts)

    def alike(self, photo: AlbumPhoto) -> Iterator[tuple[AlbumPhoto, int]]:
        """Most alike first, each with the quarter turns that make `photo` match it."""
        layout, found = _layout(photo), []
        near = itertools.product(*(range(step - 1, step + 2) for step in _cell(layout)))
        for cell in self._layouts.keys() & set(near):
            for turns in range(4):
                gaps = (self._layouts[cell] - np.rot90(layout, turns)).std(axis=(1, 2))
                rows = np.flatnonzero(gaps <= _MAX_LAYOUT_LEVELS).tolist()
                found += [(float(gaps[row]), turns, cell, row) for row in rows]
        return ((self._photos[cell][row], turns) for _, turns, cell, row in sorted(found))


def _layout(photo: AlbumPhoto) -> np.ndarray:
    return np.asarray(photo.survey.scene.layout @ LUMA_WEIGHTS, np.float32)


def _cell(layout: np.ndarray) -> tuple[int, int]:
    return int(layout.mean() // _CELL_LEVELS), int(layout.std() // _CELL_LEVELS)
