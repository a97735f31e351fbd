"""Turn (worse, better) pairs of photos into the entries of a bank."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import astuple, dataclass

import cv2
import numpy as np
from PIL import Image
from scipy.optimize import lsq_linear
from sklearn.linear_model import Ridge

from triage_model.colour import LUMA_WEIGHTS, to_lab
from triage_model.enhance.bank import Bank
from triage_model.enhance.crop import Crop
from triage_model.enhance.descriptors import colour_descriptor, layout_descriptor
from triage_model.enhance.grade import KNOT_COUNT, KNOTS, NO_CHANGE, Grade
from triage_model.pictures import Floats, Pixels, resize_for_model
from triage_model.runtime.judge import Judge

_MATCHING_SIDE_PX = 640
_MIN_MATCH_COUNT = 15
# As a share of the diagonal: how far the corners may lie from those of a similarity transform.
_MAX_PERSPECTIVE = 0.02
_CROP_AREAS = (0.3, 0.9)
_MAX_TURN_DEGREES = 15
_MIN_COLOUR_CHANGE = 4
# Of the colour difference in a pair, a global mapping must explain the rest.
_MAX_UNEXPLAINED_SHARE = 0.6
_CURVE_STIFFNESS = 0.15
_RIDGE = 300


@dataclass(frozen=True)
class ColourEntry:
    histogram: Floats
    embedding: Floats
    histogram_change: Floats
    grade: Floats


@dataclass(frozen=True)
class CropEntry:
    layout: Floats
    aspect: float
    crop: Crop


Entry = ColourEntry | CropEntry


def mine_pair(worse: Image.Image, better: Image.Image, judge: Judge) -> Iterator[Entry]:
    """The colour change and the crop that lead from one to the other, where there are any."""
    worse, better = (_for_matching(photo) for photo in (worse, better))
    homography = _match(np.asarray(better), np.asarray(worse))
    if homography is None:
        # Too dark or too plain to match. The fit tells whether they line up as they are.
        aligned = np.asarray(worse.resize(better.size))
        overlap = np.ones(aligned.shape[:2], bool)
    else:
        if crop := _as_crop(homography, better.size, worse.size):
            yield crop_entry(worse, crop)
        flags = cv2.WARP_INVERSE_MAP | cv2.INTER_LINEAR
        aligned, covered = (
            np.asarray(cv2.warpPerspective(plane, homography, better.size, flags=flags), np.uint8)
            for plane in (np.asarray(worse), np.full(worse.size[::-1], 255, np.uint8))
        )
        overlap = covered == 255
    if overlap.mean() < 0.5:
        return
    # Blurred, so that a difference in focus or a pixel of misalignment does not count as colour.
    source, target = (
        np.asarray(cv2.blur(p, (9, 9)), np.uint8)[overlap][None, ::7]
        for p in (aligned, np.asarray(better))
    )
    grade = fit_grade(source, target)
    before, after = (
        np.linalg.norm(to_lab(p) - to_lab(target), axis=-1).mean()
        for p in (source, Grade.from_parameters(grade).apply_to_pixels(source))
    )
    if before >= _MIN_COLOUR_CHANGE and after <= _MAX_UNEXPLAINED_SHARE * before:
        yield colour_entry(resize_for_model(worse), grade, judge)


def colour_entry(worse: Pixels, grade: Floats, judge: Judge) -> ColourEntry:
    histogram = colour_descriptor(worse)
    change = colour_descriptor(Grade.from_parameters(grade).apply_to_pixels(worse)) - histogram
    return ColourEntry(histogram, judge.assess(worse).result().descriptor, change, grade)


def crop_entry(worse: Image.Image, crop: Crop) -> CropEntry:
    return CropEntry(layout_descriptor(worse), worse.width / worse.height, crop)


def fit_grade(source: Pixels, target: Pixels) -> Floats:
    """The parameters of the smooth, rising grade that best turns these pixels into those."""
    given, wanted = (pixels.reshape(-1, 3) / 255 for pixels in (source, target))
    saturation = 1.0
    for _ in range(3):
        luma = (wanted @ LUMA_WEIGHTS)[:, None]
        unsaturated = luma + (wanted - luma) / saturation
        curves = [_fit_curve(given[:, n], unsaturated[:, n]) for n in range(3)]
        curved = np.stack([np.interp(given[:, n], KNOTS, curves[n]) for n in range(3)], axis=1)
        have, want = (
            np.std(v - (v @ LUMA_WEIGHTS)[:, None], axis=0).sum() for v in (curved, wanted)
        )
        saturation = float(np.clip((want + 0.002) / (have + 0.002), 0.5, 1.8))
    return np.append(curves, saturation).astype(np.float32)


def build_bank(entries: Sequence[Entry], model_fingerprint: str) -> Bank:
    colours = [entry for entry in entries if isinstance(entry, ColourEntry)]
    crops = [entry for entry in entries if isinstance(entry, CropEntry)]
    histograms, embeddings, changes, grades = (
        np.array([getattr(entry, name) for entry in colours], np.float32)
        for name in ("histogram", "embedding", "histogram_change", "grade")
    )
    need_map = plain_need_map = needs = np.zeros(0, np.float32)
    if colours:
        features = np.hstack([histograms, embeddings])
        need_map, plain_need_map = (_linear_map(rows, changes) for rows in (features, histograms))
        needs = features @ need_map[:-1] + need_map[-1]
    return Bank(
        model_fingerprint,
        histograms,
        grades.reshape(len(colours), len(NO_CHANGE)),
        need_map,
        needs,
        plain_need_map,
        np.array([entry.layout for entry in crops], np.float32),
        np.array([entry.aspect for entry in crops], np.float32),
        np.array([astuple(entry.crop) for entry in crops], np.float32),
    )


def _linear_map(rows: np.ndarray, targets: np.ndarray) -> Floats:
    """The last row is the constant."""
    fitted = Ridge(_RIDGE).fit(rows.astype(np.float64), targets)
    return np.vstack([fitted.coef_.T, fitted.intercept_], dtype=np.float32)


def _fit_curve(given: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    """By matching quantiles, solved for the rises between knots so that none is negative."""
    shares = np.linspace(0.002, 0.998, 60)
    given, wanted = np.quantile(given, shares), np.quantile(wanted, shares)
    rises_to_knots = np.tri(KNOT_COUNT)
    hats = np.maximum(1 - np.abs(given[:, None] - KNOTS) * (KNOT_COUNT - 1), 0)
    bends = _CURVE_STIFFNESS * np.diff(np.eye(KNOT_COUNT), 2, axis=0)
    # Beyond the levels that the pair has, black stays black and white stays white.
    ends = 0.3 * np.eye(KNOT_COUNT)[[0, -1]]
    system = np.vstack([hats, bends, ends]) @ rises_to_knots
    targets = np.concatenate([wanted, np.zeros(len(bends)), ends @ KNOTS])
    rises = lsq_linear(system, targets, (0, 1), "bvls").x
    return np.asarray(np.minimum(rises_to_knots @ rises, 1))


def _for_matching(photo: Image.Image) -> Image.Image:
    small = photo.copy()
    small.thumbnail((_MATCHING_SIDE_PX, _MATCHING_SIDE_PX))
    return small


def _match(first: Pixels, second: Pixels) -> np.ndarray | None:
    """The homography from the first to the second, by SIFT."""
    sift = cv2.SIFT.create(1000)
    (points, features), (other_points, other_features) = (
        sift.detectAndCompute(cv2.equalizeHist(cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)), None)
        for pixels in (first, second)
    )
    if min(len(points), len(other_points)) < _MIN_MATCH_COUNT:
        return None
    pairs = [
        (points[best.queryIdx].pt, other_points[best.trainIdx].pt)
        for best, runner_up in cv2.BFMatcher().knnMatch(features, other_features, k=2)
        if best.distance < 0.75 * runner_up.distance
    ]
    if len(pairs) < _MIN_MATCH_COUNT:
        return None
    sources, targets = np.array(pairs, np.float32).swapaxes(0, 1)
    homography, agrees = cv2.findHomography(sources, targets, cv2.RANSAC, 3)
    return homography if homography is not None and agrees.sum() >= _MIN_MATCH_COUNT else None


def _as_crop(homography: np.ndarray, size: tuple[int, int], outer: tuple[int, int]) -> Crop | None:
    """The better photo as a window on the worse one, if a similarity transform nearly gives it."""
    corners = np.array([(0, 0), (1, 0), (1, 1), (0, 1)], float) * size
    # As complex numbers, a similarity transform is a straight line.
    own, placed = (
        p @ (1, 1j) for p in (corners, cv2.perspectiveTransform(corners[None], homography)[0])
    )
    own, centre = own - own.mean(), placed.mean()
    factor = np.vdot(own, placed - centre) / np.vdot(own, own)
    if np.abs(factor * own + centre - placed).max() > _MAX_PERSPECTIVE * math.hypot(*outer):
        return None
    width, height = (abs(factor) * np.divide(size, outer)).tolist()
    turn_degrees = float(np.angle(factor, deg=True))
    crop = Crop(centre.real / outer[0], centre.imag / outer[1], width, height, turn_degrees)
    is_crop = _CROP_AREAS[0] <= width * height <= _CROP_AREAS[1]
    return crop.inside(outer) if is_crop and abs(turn_degrees) <= _MAX_TURN_DEGREES else None
