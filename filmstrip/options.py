"""What a summary can be asked for, and the limits on it."""

import math
import numbers
from dataclasses import dataclass
from typing import Literal, get_args

from filmstrip.limits import MAX_FRAME_COUNT
from triage_model.errors import LimitError, OptionError

Effort = Literal["fast", "balanced", "thorough"]
StillFormat = Literal["jpg", "png"]

DEFAULT_FRAME_COUNT = 5
MIN_WIDTH_PX = 64
MAX_WIDTH_PX = 16_000


@dataclass(frozen=True, kw_only=True)
class SummaryOptions:
    """Checked when made."""

    frame_count: int = DEFAULT_FRAME_COUNT
    effort: Effort = "balanced"
    start_s: float | None = None
    end_s: float | None = None
    width_px: int | None = None
    compare: bool = False
    still_format: StillFormat | None = None
    """None makes no stills."""

    def __post_init__(self) -> None:
        if not isinstance(self.frame_count, numbers.Integral) or self.frame_count < 1:
            raise OptionError(f"n is {self.frame_count!r}; it must be a whole number, 1 or more")
        if self.frame_count > MAX_FRAME_COUNT:
            raise LimitError(f"n is {self.frame_count}; the limit is {MAX_FRAME_COUNT:,}")
        if self.effort not in get_args(Effort):
            raise OptionError(
                f"effort is {self.effort!r}; choose from {', '.join(get_args(Effort))}"
            )
        if self.still_format not in (None, *get_args(StillFormat)):
            raise OptionError(f"the still format is {self.still_format!r}; choose jpg or png")
        for name, time_s in (("start", self.start_s), ("end", self.end_s)):
            if time_s is not None and not (math.isfinite(time_s) and time_s >= 0):
                raise OptionError(f"{name} is {time_s}; it must be 0 seconds or more")
        if self.end_s is not None and self.end_s <= (self.start_s or 0):
            raise OptionError(
                f"end ({self.end_s:g} s) must come after start ({self.start_s or 0:g} s)"
            )
        if self.width_px is not None and not MIN_WIDTH_PX <= self.width_px <= MAX_WIDTH_PX:
            raise OptionError(
                f"width is {self.width_px}; "
                f"it must be from {MIN_WIDTH_PX} to {MAX_WIDTH_PX:,} pixels"
            )
