"""Suggest the keepers: so many of each series, or of the whole album."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from filmstrip.jobs.cull.best import Entrant, choose_varied
from filmstrip.jobs.cull.members import Member
from filmstrip.options import check_count
from filmstrip.photos.choices import Decision
from triage_model.errors import OptionError


@dataclass(frozen=True)
class Quota:
    keep: int
    """In each series."""
    best: int | str | None
    """In the whole album, instead."""

    def __post_init__(self) -> None:
        check_count("keep", self.keep)
        if self.best is not None:
            _best_count(self.best, 1)
            if self.keep != 1:
                raise OptionError("keep counts within each series, and best in the album; give one")


def suggest(
    series: Sequence[Sequence[Member]], quota: Quota, decisions: Mapping[Path, Decision]
) -> set[Member]:
    originals = [[one for one in members if one.original is None] for members in series]
    if quota.best is None:
        return {one for members in originals for one in members[: quota.keep]}
    return _overall(series, _best_count(quota.best, sum(map(len, originals))), decisions)


def _best_count(best: int | str, photo_count: int) -> int:
    """`best` is a number of photos, or a share of them such as `10%`."""
    text = str(best).strip()
    if re.fullmatch(r"[0-9]{1,9}", text) and int(text) > 0:
        return int(text)
    if (share := re.fullmatch(r"([0-9]+\.?[0-9]*) ?%", text)) and 0 < float(share[1]) <= 100:
        return math.ceil(round(float(share[1]) * photo_count / 100, 6))
    raise OptionError(f"best is {best!r}; give a number of photos, or a share such as 10%")


def _overall(
    series: Sequence[Sequence[Member]], count: int, decisions: Mapping[Path, Decision]
) -> set[Member]:
    """`count` photos in all, with those that a person kept and none that they dropped.

    Every series gives its best sound photo before any gives a second.
    """
    is_kept = {
        one: decision.outcome == "kept"
        for members in series
        for one in members
        if (decision := decisions.get(one.photo.path))
    }
    entrants: dict[Member, Entrant] = {}
    for number, members in enumerate(series):
        rivals = [one for one in members if is_kept.get(one, one.original is None)]
        for turn, one in enumerate(sorted(rivals, key=lambda one: one not in is_kept)):
            content = one.photo.survey.scene.content
            tier = not one.is_sound, turn
            entrants[one] = Entrant(one.merit, tier, content, number / len(series))
    kept = [one for one in entrants if one in is_kept]
    rest = [one for one in entrants if one not in is_kept]
    rows = choose_varied(
        [entrants[one] for one in rest], [entrants[one] for one in kept], count - len(kept)
    )
    return {*kept, *(rest[row] for row in rows)}
