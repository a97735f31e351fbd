"""Spare the model most of the frames that look like their neighbours."""

from collections.abc import Iterable, Iterator
from fractions import Fraction
from typing import NamedTuple

from filmstrip.jobs.summarize.contest import PART_COUNT, Contest
from filmstrip.video.decoder import DecodedFrame
from filmstrip.video.glance import Glance, glance_at

# About a blink. Nothing that the sieve misses is over sooner.
_MIN_SLOT_S = 0.125


class Entrant(NamedTuple):
    contest: Contest
    decoded: DecodedFrame
    time_s: Fraction


def sharpest_of_look_alikes(entrants: Iterable[Entrant], slot_count: int) -> Iterator[Entrant]:
    """One frame from each stretch in which the picture hardly changes. They come in time order.

    A window has up to `slot_count` equal slots. However still the picture, no stretch spans two.
    """
    stretch: _Stretch | None = None
    for entrant in entrants:
        glance = glance_at(entrant.decoded.frame)
        window = entrant.contest.window
        is_brief = window.end_s - window.start_s < slot_count * _MIN_SLOT_S
        part = entrant.contest.part_at(entrant.time_s, PART_COUNT if is_brief else slot_count)
        slot = window.start_s, part
        if stretch and glance and slot == stretch.slot and stretch.take(entrant, glance):
            continue
        if stretch:
            yield stretch.sharpest
        stretch = _Stretch(entrant, glance, slot) if glance else None
        if not stretch:
            yield entrant
    if stretch:
        yield stretch.sharpest


class _Stretch:
    def __init__(self, first: Entrant, glance: Glance, slot: tuple[Fraction, int]) -> None:
        self.sharpest, self._rank = first, _rank(first, glance)
        self.slot, self._first_glance = slot, glance

    def take(self, entrant: Entrant, glance: Glance) -> bool:
        """Whether the frame belongs here."""
        if not glance.is_like(self._first_glance):
            return False
        if (rank := _rank(entrant, glance)) < self._rank:
            self.sharpest, self._rank = entrant, rank
        return True


def _rank(entrant: Entrant, glance: Glance) -> tuple[float, tuple[Fraction, Fraction]]:
    return -glance.sharpness, entrant.contest.off_centre(entrant.time_s)
