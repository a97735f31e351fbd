"""A chosen frame, with all that is needed to present it."""

from dataclasses import dataclass
from fractions import Fraction
from typing import Self

import av

from filmstrip.video.windows import Window
from triage_model.pictures import Pixels
from triage_model.ranking.reasons import BLANK


@dataclass(frozen=True)
class Rival:
    time_s: Fraction
    score: float
    preview: Pixels


@dataclass(frozen=True)
class Winner:
    window: Window
    time_s: Fraction
    frame: av.VideoFrame
    score: float
    candidate_count: int
    reasons: tuple[str, ...]
    runners_up: tuple[Rival, ...] = ()
    """Best first."""
    rank: int | None = None
    """Among the best moments of the whole video, if those were asked for. 1 is the best."""

    @property
    def is_blank(self) -> bool:
        return self.reasons == (BLANK,)

    def at_hand(self) -> Self:
        """For a caller that takes winners as functions, since some must first be decoded."""
        return self
