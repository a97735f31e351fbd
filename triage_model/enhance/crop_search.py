"""Try the crops of a photo's neighbours, and let the model choose."""

import math
from collections.abc import Iterator, Sequence

import numpy as np
from PIL import Image

from triage_model.enhance.bank import Bank
from triage_model.enhance.crop import Crop
from triage_model.enhance.descriptors import layout_descriptor, tilt_degrees
from triage_model.enhance.jury import clear_winner
from triage_model.measure.faces.detect import FaceBox
from triage_model.measure.saliency import saliency_map
from triage_model.pictures import SOURCE_PIXELS, resize_for_model, shrink
from triage_model.runtime.judge import Judge

_NEIGHBOUR_COUNT = 6
_STRENGTHS = (0.5, 1)
_SLIDE_COUNT = 41
_JUDGED_COUNT = 8
_CLEAR_LEAD = 0.85
# Log-odds. What a crop takes away is gone for good.
_COST_OF_WHOLE_AREA = 1.5
_MIN_SUBJECT_SHARE = 0.97
_SUBJECT_SHARE_SLACK = 0.04
# In window sides. Left to itself, the model fills a window with texture and sidelines the subject.
_CENTRING_SLACK = 0.08
# Faces look best a little above the middle.
_FACE_RISE = 0.1
_MAX_TILT_GAP_DEGREES = 3
# Left, top, right and bottom from the centre of a face, in face sides.
_FACE_REACH = (-0.58, -0.65, 0.58, 0.62)
_HEAD_REACH = (-0.75, -1, 0.75, 0.85)


def choose_crop(
    photo: Image.Image,
    faces: Sequence[FaceBox],
    judge: Judge,
    bank: Bank,
    aspect: float | None,
    *,
    by_analogy: bool,
) -> Crop | None:
    """None keeps the whole photo. With an `aspect`, the result has that shape in any case."""
    small, guard = shrink(photo, SOURCE_PIXELS), _Guard(photo, faces)
    own_aspect = photo.width / photo.height
    stretch = 1 if aspect is None else aspect / own_aspect
    largest = Crop(width=min(stretch, 1), height=min(1 / stretch, 1))
    analogies = list(_analogies(small, bank, largest)) if by_analogy else []

    def best_of(crops: list[Crop], against: Crop, min_lead: float) -> Crop | None:
        reference = judge.assess(resize_for_model(against.apply(small))).result()
        area = largest.width * largest.height
        winner = clear_winner(
            judge,
            reference,
            [resize_for_model(crop.apply(small)) for crop in crops],
            [_COST_OF_WHOLE_AREA * (1 - crop.width * crop.height / area) for crop in crops],
            min_lead,
        )
        return None if winner is None else crops[winner]

    base = None
    if largest != Crop():
        base = best_of(guard.safest_windows(largest), largest, -math.inf)
    safe = [crop for crop in analogies if guard.allows(crop)]
    return (best_of(safe, base or largest, _CLEAR_LEAD) if safe else None) or base


def describe_crop(crop: Crop) -> Iterator[str]:
    if (kept := min(crop.width, 1) * min(crop.height, 1)) < 0.995:
        yield f"cropped to {kept:.0%} of the area"
    if crop.rotation_degrees:
        yield f"straightened by {abs(crop.rotation_degrees):.1f} degrees"
    if max(crop.width, crop.height) > 1:
        yield "black bars added, to keep a face whole"


def _analogies(small: Image.Image, bank: Bank, largest: Crop) -> Iterator[Crop]:
    layout, tilt = layout_descriptor(small), tilt_degrees(small)
    for crop in bank.nearest_crops(layout, small.width / small.height, _NEIGHBOUR_COUNT):
        # A neighbour only proposes a turn. The photo's own lines say how far.
        turn = tilt if abs(crop.rotation_degrees - tilt) <= _MAX_TILT_GAP_DEGREES else 0
        for strength in _STRENGTHS:
            x, y = (0.5 + strength * (centre - 0.5) for centre in (crop.centre_x, crop.centre_y))
            scale = 1 + strength * (math.sqrt(crop.width * crop.height) - 1)
            yield Crop(x, y, scale * largest.width, scale * largest.height, turn).inside(small.size)


class _Guard:
    """Keeps faces and the main subject whole."""

    def __init__(self, photo: Image.Image, faces: Sequence[FaceBox]) -> None:
        self._size = photo.size
        faces = sorted(faces, key=lambda face: -face.side_px)
        self._face_areas = np.array([face.side_px**2 for face in faces])
        self._faces, self._heads = (self._outlines(faces, r) for r in (_FACE_REACH, _HEAD_REACH))
        saliency = saliency_map(photo)
        steps = (np.arange(len(saliency)) + 0.5) / len(saliency)
        self._grid = np.stack(np.meshgrid(steps, steps), axis=-1)
        middle = np.exp(-((self._grid - 0.5) ** 2).sum(axis=-1) / 0.1)
        subject = (
            np.maximum(saliency * middle - np.median(saliency * middle), 0) ** 2 + 1e-9 * middle
        )
        self._subject = subject / subject.sum()

    def allows(self, crop: Crop) -> bool:
        keeps_heads = crop.contains(self._heads, self._size).all()
        return bool(keeps_heads and self._subject_share(crop) >= _MIN_SUBJECT_SHARE)

    def safest_windows(self, largest: Crop) -> list[Crop]:
        """Windows of this shape that cut no face, keep most people and centre the subject."""
        places = [(place, place) for place in np.linspace(0, 1, _SLIDE_COUNT).tolist()]
        places += [tuple(outline.mean(axis=0).tolist()) for outline in self._faces]
        windows = [Crop(*p, largest.width, largest.height).inside(self._size) for p in places]
        whole = {w: people for w in windows if (people := self._people_kept(w)) is not None}
        if not whole:
            return [self._around_faces(largest)]
        most = max(whole.values())
        shares = {w: self._subject_share(w) for w, people in whole.items() if people == most}
        # Where there are people, they are the subject.
        min_share = 0 if len(self._faces) else max(shares.values()) - _SUBJECT_SHARE_SLACK
        best = [window for window, share in shares.items() if share >= min_share]
        offsets = {window: self._off_centre(window) for window in best}
        best = [w for w in best if offsets[w] <= min(offsets.values()) + _CENTRING_SLACK]
        return best[:: math.ceil(len(best) / _JUDGED_COUNT)]

    def _people_kept(self, crop: Crop) -> tuple[float, int] | None:
        """The faces' area and the number of whole heads; None if a face is cut, or all lost."""
        inside = crop.contains(self._faces, self._size)
        kept = np.asarray(inside.all(axis=1))
        if (inside.any(axis=1) != kept).any() or (len(kept) and not kept.any()):
            return None
        head_count = crop.contains(self._heads, self._size).all(axis=1).sum()
        return float(self._face_areas[kept].sum()), int(head_count)

    def _off_centre(self, crop: Crop) -> float:
        """How far its faces, or else its part of the subject, lie from its middle."""
        kept = crop.contains(self._faces, self._size).all(axis=1)
        middle = np.array([crop.centre_x, crop.centre_y])
        if kept.any():
            points, weights = self._faces[kept].mean(axis=1), self._face_areas[kept]
            middle[1] -= _FACE_RISE * crop.height
        else:
            inside = crop.contains(self._grid, self._size)
            points, weights = self._grid[inside], self._subject[inside]
        offset = weights @ (points - middle) / max(weights.sum(), 1e-12)
        # A window slides along one side only.
        return float(abs(offset[0] / crop.width if crop.width < 1 else offset[1] / crop.height))

    def _around_faces(self, largest: Crop) -> Crop:
        """The smallest window of this shape that holds every face, though it outgrows the photo."""
        low, high = self._faces.min(axis=(0, 1)), self._faces.max(axis=(0, 1))
        scale = max(*((high - low) / (largest.width, largest.height)), 1)
        sides = (scale * largest.width, scale * largest.height)
        x, y = (
            0.5 if side >= 1 else min(max(centre, side / 2), 1 - side / 2)
            for centre, side in zip(((low + high) / 2).tolist(), sides, strict=True)
        )
        return Crop(x, y, float(sides[0]), float(sides[1]))

    def _subject_share(self, crop: Crop) -> float:
        return float(self._subject[crop.contains(self._grid, self._size)].sum())

    def _outlines(self, faces: Sequence[FaceBox], reach: tuple[float, ...]) -> np.ndarray:
        """A grid of points over each face, as far as it lies in the photo."""
        across, down = (np.linspace(reach[n], reach[n + 2], 9) for n in (0, 1))
        offsets = np.stack(np.meshgrid(across, down), axis=-1).reshape(-1, 2)
        points = [np.add(face.centre, face.side_px * offsets) / self._size for face in faces]
        return np.clip(np.reshape(points, (len(faces), len(offsets), 2)), 0, 1)
