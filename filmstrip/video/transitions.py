"""Tell cuts, dissolves, fades and wipes from motion, in tiny copies of consecutive frames."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from filmstrip.video.frame_index import Integers
from triage_model.pictures import Floats

_COLOUR_BITS = 3
# Detail this faint is a codec's noise. In squared levels.
_NOISE_ENERGY = 4

# A flash lasts no longer than this many frames, and the picture is then as it was.
_FLASH_FRAMES = 2
_CUT_CONTEXT_FRAMES = 5
_MIN_CUT_CHANGE = 0.1
_MIN_CUT_RATIO = 2.2

_SLIDE_STILL_S = 0.7
_MIN_SLIDE_RATIO = 20
_MAX_SLIDE_KEPT = 0.8

_MAX_BLANK_CONTRAST = 8
_MIN_FADE_RISE = 0.5

_SPAN_LENGTHS = (3, 4, 5, 6, 8, 10, 12, 15, 18, 21, 24, 28, 32, 37, 43, 50, 58, 67, 78, 90)
_SPAN_CONTEXT_FRAMES = 16
_MAX_KEPT = 0.6
_MIN_DIP_SHARE = 0.7
_MAX_STRAYING = 0.22
# Unrest is the change just outside a span, as a share of the change across it.
_STILL_UNREST, _MAX_BLEND_UNREST, _MAX_WIPE_UNREST = 0.02, 0.7, 0.12
_MIN_BLEND_LEVELS = (8, 22)
"""Between still pictures, and between any others."""
_MAX_WIPE_FRAMES, _MIN_WIPE_LEVELS, _MIN_WIPE_RECOLOURING = 37, 45, 0.25
REACH_FRAMES = _SPAN_LENGTHS[-1] + _SPAN_CONTEXT_FRAMES
"""How far a verdict on a frame looks to either side, at about 30 frames a second."""


@dataclass(frozen=True)
class Tinies:
    """Frames in order."""

    colours: np.ndarray
    """RGB, shaped (frame, row, column, 3)."""
    lumas: np.ndarray
    """At a finer scale, shaped (frame, row, column)."""

    @cached_property
    def histograms(self) -> Floats:
        count, bin_count = len(self.colours), 1 << 3 * _COLOUR_BITS
        levels = (self.colours >> (8 - _COLOUR_BITS)).reshape(count, -1, 3)
        bins = levels @ (1 << _COLOUR_BITS) ** np.arange(3) + bin_count * np.arange(count)[:, None]
        counts = np.bincount(bins.ravel(), minlength=count * bin_count).reshape(count, -1)
        return np.asarray(counts / bins.shape[1], np.float32)

    @cached_property
    def details(self) -> Floats:
        """Edges, scaled so that a row's squared length is their mean energy."""
        lumas = self.lumas.astype(np.int16)
        edges = (2 * lumas[:, 1:, 1:] - lumas[:, :-1, 1:] - lumas[:, 1:, :-1]).reshape(
            len(lumas), -1
        )
        return np.asarray(edges * np.float32(edges.shape[1] ** -0.5))


def hard_cuts(tinies: Tinies) -> Iterator[int]:
    """Motion moves pixels and keeps colours, and a fade does the opposite. A cut changes both."""
    pixels, histograms = tinies.colours.astype(np.int16), tinies.histograms

    def change(earlier: slice | int, later: slice | int) -> np.ndarray:
        moved = np.abs(pixels[later] - pixels[earlier]).mean(axis=(-3, -2, -1)) / 128
        recoloured = np.abs(histograms[later] - histograms[earlier]).sum(axis=-1) / 2
        return np.asarray(np.sqrt(moved * recoloured))

    steps = np.append(0, change(slice(-1), slice(1, None)))
    for row in np.flatnonzero(steps > _MIN_CUT_CHANGE).tolist():
        before = steps[max(row - _CUT_CONTEXT_FRAMES, 0) : row]
        # The second largest, since a repeated frame is no calm and another cut no unrest.
        unrest = np.sort([*before, *steps[row + 1 :][:_CUT_CONTEXT_FRAMES], 0, 0])[-2]
        # Every pair of frames that straddles a cut differs. Around a flash, some are alike.
        straddling = (
            change(later - lag, later)
            for lag in range(2, _FLASH_FRAMES + 2)
            for later in range(max(row, lag), min(row + lag, len(steps)))
        )
        if steps[row] > _MIN_CUT_RATIO * unrest and all(c > steps[row] / 2 for c in straddling):
            yield row


def slide_changes(tinies: Tinies, times_s: np.ndarray) -> Iterator[int]:
    """A still picture is replaced, however little of it there is. One that is added to stays."""
    details = tinies.details
    energies, products = np.vecdot(details, details), np.vecdot(details[1:], details[:-1])
    steps = np.insert(energies[1:] + energies[:-1] - 2 * products, 0, 0)
    kept = np.insert(_kept(products, energies[1:], energies[:-1]), 0, 1)
    for row in np.flatnonzero((kept < _MAX_SLIDE_KEPT) & (steps > 4 * _NOISE_ENERGY)).tolist():
        first, stop = times_s.searchsorted(times_s[row] + np.array([-1, 1]) * _SLIDE_STILL_S)
        around = np.append(steps[min(first, row - 1) : row], steps[row + 1 : max(stop, row + 2)])
        if steps[row] > _MIN_SLIDE_RATIO * around.max():
            yield row


def gradual_transitions(tinies: Tinies) -> Iterator[range]:
    """The frames of each, with a little to spare. Every span of every length is tried."""
    yield from _fades(tinies.lumas.std(axis=(1, 2), dtype=np.float32).tolist())
    spans = _Spans(tinies)
    found = [spans.transitions(length) for length in _SPAN_LENGTHS if length < len(tinies.lumas)]
    is_taken = np.zeros(len(tinies.lumas), bool)
    for _, first, length in sorted((span for spans in found for span in spans), reverse=True):
        if not is_taken[first + 1 : first + length].any():
            spare = 1 + length // 5
            frames = range(max(first - spare, 0) + 1, min(first + length + spare, len(is_taken)))
            is_taken[first + 1 : first + length] = True
            yield frames


def _fades(contrasts: list[float]) -> Iterator[range]:
    """Contrast climbs steadily away from a blank frame, however much the picture moves."""
    for blank, direction in itertools.product(range(len(contrasts)), (-1, 1)):
        if contrasts[blank] > _MAX_BLANK_CONTRAST:
            continue
        row, rises = blank, list[float]()
        while 0 <= row + direction < len(contrasts) and len(rises) < _SPAN_LENGTHS[-1]:
            # Over two frames, in case the footage repeats some.
            ahead = contrasts[min(max(row + 2 * direction, 0), len(contrasts) - 1)]
            if ahead - contrasts[row] < max(sum(rises) / max(len(rises), 1) / 2, _MIN_FADE_RISE):
                break
            rises.append(contrasts[row + direction] - contrasts[row])
            row += direction
        if sum(rises) > 2 * max([*rises, _MAX_BLANK_CONTRAST]):
            yield range(min(blank, row), max(blank, row) + 1)


class _Products:
    """Of every pair of frames, from which any distance or blend follows at once."""

    def __init__(self, vectors: Floats) -> None:
        self.pairs = vectors @ vectors.T
        self.own = self.pairs.diagonal()

    def distance(self, first: Integers, second: Integers) -> Floats:
        """Squared."""
        apart = self.own[first] + self.own[second] - 2 * self.pairs[first, second]
        return np.asarray(np.maximum(apart, 0))


class _Spans:
    def __init__(self, tinies: Tinies) -> None:
        pixels = tinies.colours.reshape(len(tinies.colours), -1).astype(np.float32)
        self._pixels = _Products((pixels - pixels.mean(axis=0)) * pixels.shape[1] ** -0.5)
        self._details = _Products(tinies.details)
        self._colours = _Products(np.sqrt(tinies.histograms / 2))
        self._rows = np.arange(len(pixels))
        self._steps = self._pixels.distance(self._rows[:-1], self._rows[1:])

    def transitions(self, length: int) -> Iterator[tuple[float, int, int]]:
        """How well it fits, the first frame and the length, for each span that holds one."""
        pixels, details, colours = self._pixels, self._details, self._colours
        first, last = self._rows[:-length], self._rows[length:]
        change, recolouring = pixels.distance(first, last) + 1, colours.distance(first, last)
        detail_change = details.distance(first, last) + _NOISE_ENERGY
        # A blend lies on the straight line between two pictures, and has less detail than they
        # do. Motion strays from that line and keeps its detail.
        straying, dip, full_dip = np.zeros((3, len(first)))
        for offset in (round(length * quarter / 4) for quarter in (1, 2, 3)):
            middle, new, old = first + offset, offset / length, 1 - offset / length
            detour = old * pixels.distance(first, middle) + new * pixels.distance(middle, last)
            straying += (detour / change - old * new) / 3
            dip += old * details.own[first] + new * details.own[last] - details.own[middle]
            full_dip += old * new * detail_change
        reach = min(length, _SPAN_CONTEXT_FRAMES)
        before, after = np.maximum(first - reach, 0), np.minimum(last + reach, self._rows[-1])

        def unrest(products: _Products) -> Floats:
            return (products.distance(before, first) + products.distance(last, after)) / 2

        moving, flickering = unrest(pixels) / change, unrest(colours) / (recolouring + 1e-3)
        # A change of focus or exposure, or a title, keeps what was there.
        kept = _kept(details.pairs[first, last], details.own[first], details.own[last])
        steps = sliding_window_view(self._steps, length)
        has_cut = steps.max(axis=1) > np.clip(6 * steps.mean(axis=1), change / 5, change / 2)
        is_blend = (
            (dip > _MIN_DIP_SHARE * full_dip)
            & (straying < _MAX_STRAYING)
            & (change > np.where(moving < _STILL_UNREST, *_MIN_BLEND_LEVELS) ** 2)
            & (moving < _MAX_BLEND_UNREST)
        )
        # Anything else must change the picture far more than what comes before and after does.
        is_wipe = (
            (length <= _MAX_WIPE_FRAMES)
            & (change > _MIN_WIPE_LEVELS**2)
            & (recolouring > _MIN_WIPE_RECOLOURING)
            & (np.maximum(moving, 1.5 * flickering) < _MAX_WIPE_UNREST)
        )
        holds_one = (kept < _MAX_KEPT) & ~has_cut & (is_blend | is_wipe)
        # The change grows with the span until it covers the transition, and then no more.
        fit = np.sqrt(change) / length**0.3
        return ((float(fit[row]), row, length) for row in np.flatnonzero(holds_one).tolist())


def _kept(products: Floats, first_energies: Floats, second_energies: Floats) -> Floats:
    """The share of the plainer picture's detail that the other has too."""
    return np.asarray(products / (np.minimum(first_energies, second_energies) + _NOISE_ENERGY))
