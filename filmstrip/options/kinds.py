"""The kinds of value that options take: how each is read from text, and checked."""

import numbers
import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, ClassVar, get_args

from filmstrip.results.timecode import is_timecode
from triage_model.errors import OptionError

MAX_ASPECT = 10

_MAX_TIME_S = 10**9
_UNITS_S = {"ms": 0.001, "s": 1, "m": 60, "min": 60, "h": 3600}
_NUMBER = r"(\d+\.?\d*|\.\d+)"


class Kind:
    """As it stands, a file's name."""

    placeholder: ClassVar[str] = "FILE"

    def parse(self, text: str) -> Any:
        """From the command line. Raises ValueError, saying what the text is not."""
        return text

    def checked(self, name: str, value: Any) -> Any:
        """The value as a plain type of Python's. Raises OptionError, calling the option `name`."""
        return value


class Switch(Kind):
    def checked(self, name: str, value: Any) -> bool:
        return bool(value)


@dataclass(frozen=True)
class Count(Kind):
    placeholder = "N"
    high: int | None = None

    def parse(self, text: str) -> int:
        if not re.fullmatch(r"[-+]?\d+", text):
            raise ValueError(f"{text!r} is not a whole number")
        return int(text)

    def checked(self, name: str, value: Any) -> int:
        check_count(name, value, self.high)
        return int(value)


@dataclass(frozen=True)
class Width(Kind):
    placeholder = "PIXELS"
    low_px: int
    high_px: int

    def parse(self, text: str) -> int:
        return Count().parse(text)

    def checked(self, name: str, value: Any) -> int:
        if value not in range(self.low_px, self.high_px + 1):
            raise OptionError(
                f"{name} is {value!r}; it must be from {self.low_px} to {self.high_px:,} pixels"
            )
        return int(value)


@dataclass(frozen=True)
class Time(Kind):
    placeholder = "TIME"
    low_s: float = 0
    high_s: float = _MAX_TIME_S

    def parse(self, text: str) -> float:
        if found := re.fullmatch(rf"{_NUMBER} ?({'|'.join(_UNITS_S)})", text):
            return float(found[1]) * _UNITS_S[found[2]]
        if not re.fullmatch(rf"(\d+:){{0,2}}{_NUMBER}", text):
            raise ValueError(f"{text!r} is not a time such as 90, 10s, 2m or 0:01:30.5")
        return float(sum(float(part) * 60**n for n, part in enumerate(reversed(text.split(":")))))

    def checked(self, name: str, value: Any) -> float:
        if not (isinstance(value, numbers.Real) and self.low_s <= float(value) <= self.high_s):
            raise OptionError(
                f"{name} is {value!r}; it must be from {self.low_s} to {self.high_s:,} seconds"
            )
        return float(value)


@dataclass(frozen=True)
class Choice(Kind):
    literal: object

    @property
    def choices(self) -> tuple[str, ...]:
        return get_args(self.literal)

    def checked(self, name: str, value: Any) -> str:
        if value not in self.choices:
            raise OptionError(f"{name} is {value!r}; choose from {', '.join(self.choices)}")
        return str(value)


class Aspect(Kind):
    placeholder = "W:H"

    def checked(self, name: str, value: Any) -> float:
        if not 1 / MAX_ASPECT <= (aspect := parse_aspect(value)) <= MAX_ASPECT:
            raise OptionError(
                f"{name} is {aspect:g}; it must be from 1:{MAX_ASPECT} to {MAX_ASPECT}:1"
            )
        return aspect


class TimecodeText(Kind):
    placeholder = "TIMECODE"

    def checked(self, name: str, value: Any) -> str:
        if not (isinstance(value, str) and is_timecode(value)):
            raise OptionError(f"{name} is {value!r}; write it as 01:00:00:00")
        return value


@dataclass(frozen=True)
class Several(Kind):
    """One value or more. A repeat counts once."""

    each: Kind

    def parse(self, text: str) -> Any:
        return self.each.parse(text)

    def checked(self, name: str, value: Any) -> tuple[Any, ...]:
        values = value if isinstance(value, Iterable) and not isinstance(value, str) else [value]
        return tuple(dict.fromkeys(self.each.checked(name, one) for one in values))


def parse_aspect(aspect: str | float) -> float:
    """From `16:9`, `16x9`, `16/9` or `1.78`."""
    width, height, *rest = [*re.split("[:x/]", str(aspect)), "1"]
    try:
        if len(rest) < 2:
            return float(width) / float(height)
    except ValueError, ZeroDivisionError:
        pass
    raise OptionError(f"the aspect is {aspect!r}; write it as 16:9")


def check_count(name: str, count: int, high: int | None = None) -> None:
    if not isinstance(count, numbers.Integral) or not 1 <= count <= (high or count):
        allowed = f"1 to {high:,}" if high else "1 or more"
        raise OptionError(f"{name} is {count!r}; it must be a whole number, {allowed}")
