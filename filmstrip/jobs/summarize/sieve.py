"""Spare the model most of the frames that look like their neighbours."""

from collections.abc import Iterable, Iterator
from fractions import Fraction
from typing import NamedTuple

from filmstrip.jobs.summarize.contest import Contest
from filmstrip.video.decoder import DecodedFrame
from filmstrip.video.glance import Glance, glance_at


class Entrant(NamedTuple):
    contest: Contest
    decoded: DecodedFrame
    time_s: Fraction


def sharpest_of_look_alikes(entrants: Iterable[Entrant], slot_count: int) -> Iterator[Entrant]:
    """One frame from each stretch in which the picture hardly changes. They come in time order.

    A window has `slot_count` equal slots. However still the picture, no stretch spans two.
    """
    stretch: _Stretch | None = None
    for entrant in entrants:
        glance = glance_at(entrant.decoded.frame)
        slot = entrant.contest.window.start_s, entrant.contest.part_at(entrant.time_s, slot_count)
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
