"""A chosen frame, with all that is needed to present it."""

from dataclasses import dataclass
from fractions import Fraction

import av

from filmstrip.video.windows import Window
from triage_model.pictures import Pixels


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
