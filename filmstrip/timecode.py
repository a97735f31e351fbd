"""SMPTE timecode, which labels a count of frames and is not clock time."""

import math
import re
from dataclasses import dataclass
from fractions import Fraction

_LABEL = re.compile(r"(\d\d):([0-5]\d):([0-5]\d)([:;.,])(\d{2,3})")


def is_timecode(text: str) -> bool:
    return _LABEL.fullmatch(text) is not None


def frame_count(duration_s: Fraction | float, rate: Fraction) -> int:
    """To the nearest frame."""
    return math.floor(Fraction(duration_s) * rate + Fraction(1, 2))


@dataclass(frozen=True)
class Timecode:
    """A way to label frames, and the frame at which a clip starts."""

    rate: Fraction
    is_drop_frame: bool = False
    start_frame: int = 0

    @classmethod
    def starting_at(cls, label: str | None, rate: Fraction) -> Timecode:
        """From 0 if the label is missing or malformed. A semicolon marks drop-frame."""
        found = _LABEL.fullmatch(label or "")
        if found is None:
            return cls(rate)
        timecode = cls(rate, found[4] != ":" and round(rate) in (30, 60))
        return cls(rate, timecode.is_drop_frame, timecode.frame_of(found[0]))

    def at_rate(self, rate: Fraction) -> Timecode:
        """The same start, counted in frames of another rate."""
        start_frame = frame_count(self.start_frame / self.rate, rate)
        return Timecode(rate, self.is_drop_frame and round(rate) in (30, 60), start_frame)

    def frame_of(self, label: str) -> int:
        hours, minutes, seconds, frames = map(int, re.findall(r"\d+", label))
        minutes += 60 * hours
        dropped = self._dropped_per_minute * (minutes - minutes // 10)
        return (60 * minutes + seconds) * self._labels_per_s + frames - dropped

    def label(self, frame: int) -> str:
        if dropped := self._dropped_per_minute:
            # Labels are skipped at the start of nine minutes in ten.
            short_minute = 60 * self._labels_per_s - dropped
            decades, rest = divmod(frame, 10 * short_minute + dropped)
            frame += dropped * (9 * decades + max(rest - dropped, 0) // short_minute)
        seconds, frames = divmod(frame, self._labels_per_s)
        clock = f"{seconds // 3600 % 24:02}:{seconds // 60 % 60:02}:{seconds % 60:02}"
        return f"{clock}{';' if dropped else ':'}{frames:02}"

    @property
    def _labels_per_s(self) -> int:
        return max(round(self.rate), 1)

    @property
    def _dropped_per_minute(self) -> int:
        return self._labels_per_s // 15 if self.is_drop_frame else 0
