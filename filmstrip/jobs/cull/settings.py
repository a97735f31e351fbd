"""How an album is cut into series. The command line reads this without loading the job."""

from dataclasses import dataclass
from numbers import Real
from typing import Literal, get_args

from filmstrip.options import check_count
from filmstrip.options.limits import check_series_size
from triage_model.errors import OptionError

Strictness = Literal["loose", "normal", "strict"]

DEFAULT_MAX_GAP_S = 120.0


@dataclass(frozen=True)
class SeriesRules:
    max_size: int
    max_gap_s: float
    strictness: Strictness

    def __post_init__(self) -> None:
        check_count("the largest series size", self.max_size)
        check_series_size(self.max_size)
        if not (isinstance(self.max_gap_s, Real) and self.max_gap_s >= 0):
            raise OptionError(f"the gap is {self.max_gap_s!r}; give seconds, 0 or more")
        if self.strictness not in (levels := get_args(Strictness)):
            raise OptionError(f"strictness is {self.strictness!r}; choose from {', '.join(levels)}")
