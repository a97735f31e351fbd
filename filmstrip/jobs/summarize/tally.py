"""How far a summary has come, and what its user should know of it at the end."""

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction

from filmstrip.options import SummaryOptions
from filmstrip.video.footage import Footage
from triage_model.errors import InputError


@dataclass
class Tally:
    window_count: int = 0
    settled_count: int = 0
    filled_count: int = 0
    """Of the settled windows, those in which a frame could be decoded."""
    settled_until_s: Fraction | None = None
    shows_something: bool = False

    @property
    def is_complete(self) -> bool:
        return self.settled_count == self.window_count

    def check(self, footage: Footage) -> None:
        if not self.window_count:
            index = footage.index
            first_s, end_s = (footage.facts.time_s(int(p)) for p in (index.pts[0], index.end_pts))
            raise InputError(
                f"{footage.label}: has no frame between start and end; "
                f"its frames run from {float(first_s):g} s to {float(end_s):g} s"
            )
        if not self.filled_count:
            raise InputError(f"{footage.label}: no frame of its video can be decoded")

    def warnings(self, footage: Footage, options: SummaryOptions, pick_count: int) -> Iterator[str]:
        asked_count = options.window_count or options.best_count or 0
        if pick_count < asked_count:
            yield (
                f"{asked_count} frames were asked for, but there are only "
                f"{pick_count}; each is used once"
            )
        if not (self.shows_something or options.at_s):
            yield "every frame that was examined is blank"
        if footage.index.is_cut_off:
            end_s = float(footage.facts.time_s(footage.index.end_pts))
            yield f"the file is cut off; only its first {end_s:.1f} s could be read"
        if damaged_s := footage.damaged_times_s():
            later = f" and in {len(damaged_s) - 1} later frames" if len(damaged_s) > 1 else ""
            yield f"the video is damaged at {float(damaged_s[0]):.1f} s{later}"
        if missing_count := self.window_count - self.filled_count:
            yield f"no frame could be decoded in {missing_count} of {self.window_count} windows"
