"""SMPTE timecode, which labels a count of frames and is not clock time."""

import re
from fractions import Fraction

_LABEL = re.compile(r"(\d\d):(\d\d):(\d\d)([:;.,])(\d{2,3})")


def source_timecode(time_s: Fraction, frame_rate: Fraction, start_timecode: str | None) -> str:
    """The label of the frame shown `time_s` after the first, which is labelled `start_timecode`."""
    labels_per_s = max(round(frame_rate), 1)
    count = round(time_s * frame_rate)
    dropped_per_minute = 0
    if start := _LABEL.fullmatch(start_timecode or ""):
        hours, minutes, seconds, frames = (int(start[group]) for group in (1, 2, 3, 5))
        if start[4] != ":" and labels_per_s in (30, 60):
            dropped_per_minute = labels_per_s // 15
        minutes += 60 * hours
        count += (60 * minutes + seconds) * labels_per_s + frames
        count -= dropped_per_minute * (minutes - minutes // 10)
    if dropped_per_minute:
        # Labels are skipped at the start of nine minutes in ten.
        short_minute = 60 * labels_per_s - dropped_per_minute
        decades, rest = divmod(count, 10 * short_minute + dropped_per_minute)
        count += dropped_per_minute * (
            9 * decades + max(rest - dropped_per_minute, 0) // short_minute
        )
    seconds, frames = divmod(count, labels_per_s)
    separator = ";" if dropped_per_minute else ":"
    return (
        f"{seconds // 3600 % 24:02}:{seconds // 60 % 60:02}:{seconds % 60:02}{separator}{frames:02}"
    )
