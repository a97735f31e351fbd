"""SMPTE timecode, which labels a count of frames and is not clock time."""

import functools
import math
import re
from dataclasses import dataclass
from fractions import Fraction

from triage_model.errors import OptionError

# Files at high rates count to three digits.
_LABEL = re.compile(r"(\d\d):([0-5]\d):([0-5]\d)([:;.,])(\d{2,3})", re.ASCII)
_STANDARD_LABEL = re.compile(r"([01]\d|2[0-3])(:[0-5]\d){2}[:;.,][0-5]\d", re.ASCII)
_STANDARD_RATES = (
    *map(Fraction, (24, 25, 30, 48, 50, 60)),
    *(Fraction(1000 * rate, 1001) for rate in (24, 30, 48, 60)),
)
_DROP_FRAME_RATES = (30, 60)


def is_timecode(text: str) -> bool:
    """Whether it is a label at any standard rate."""
    return _STANDARD_LABEL.fullmatch(text) is not None


def frame_count(duration_s: Fraction | float, rate: Fraction) -> int:
    """To the nearest frame."""
    return math.floor(Fraction(duration_s) * rate + Fraction(1, 2))


@functools.lru_cache(64)
def standard_rate(rate: Fraction) -> Fraction:
    """The rate, of those that editors take, that is nearest to this one or to a multiple of it."""

    def misfit(standard: Fraction) -> tuple[Fraction, Fraction]:
        ratio = max(standard / rate, rate / standard)
        # A quarter of a percent a multiple, so that a near rate beats a lucky far one.
        return abs(ratio / round(ratio) - 1) + Fraction(round(ratio), 400), ratio

    return min(_STANDARD_RATES, key=misfit)


def standard_frame(elapsed_s: Fraction | float, frame_rate: Fraction) -> int:
    """Where a frame of footage at `frame_rate` lies when counted at its standard rate."""
    rate = standard_rate(frame_rate)
    # Faster footage has several frames to one, and none may be rounded on into the next.
    return math.floor(Fraction(elapsed_s) * rate + min(rate / frame_rate, Fraction(1)) / 2)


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
        timecode = cls(rate, found[4] != ":" and round(rate) % 30 == 0)
        return cls(rate, timecode.is_drop_frame, timecode.frame_of(found[0]))

    def at_rate(self, rate: Fraction) -> Timecode:
        """The same start, counted in frames of another rate."""
        start_frame = self.start_frame * round(rate) // self._labels_per_s
        return Timecode(rate, self.is_drop_frame and round(rate) in _DROP_FRAME_RATES, start_frame)

    def moved_to(self, label: str) -> Timecode:
        """The same counting from another start, which a semicolon makes drop-frame."""
        refusal = f"the timeline start is {label!r}, but at {float(self.rate):.5g} frames a second"
        if label[8] == ";" and self._labels_per_s not in _DROP_FRAME_RATES:
            raise OptionError(f"{refusal} there is no drop-frame; write it with colons")
        if int(label[9:]) >= self._labels_per_s:
            raise OptionError(f"{refusal} the frames run from 00 to {self._labels_per_s - 1}")
        drops = self.is_drop_frame or (label[8] != ":" and self._labels_per_s in _DROP_FRAME_RATES)
        counting = Timecode(self.rate, drops)
        start_frame = counting.frame_of(label)
        if counting.label(start_frame)[:8] != label[:8]:
            raise OptionError(f"{refusal} drop-frame timecode skips that label")
        return Timecode(self.rate, drops, start_frame)

    @property
    def frames_per_day(self) -> int:
        return self.frame_of("24:00:00:00")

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

    def label_after(self, elapsed_s: Fraction, frame_rate: Fraction) -> str:
        """Of the frame so long after the start. At half the frame rate, two share a label."""
        frame = standard_frame(elapsed_s, frame_rate)
        labels = frame * self._labels_per_s // round(standard_rate(frame_rate))
        return self.label(self.start_frame + labels)

    @property
    def _labels_per_s(self) -> int:
        return max(round(self.rate), 1)

    @property
    def _dropped_per_minute(self) -> int:
        return self._labels_per_s // 15 if self.is_drop_frame else 0
