"""The options that `filmstrip VIDEO` and `filmstrip batch` share."""

import argparse
import re
from typing import Any, get_args

from filmstrip.options import (
    DEFAULT_FRAME_COUNT,
    DEFAULT_SPRITE_WIDTH_PX,
    DecoderName,
    EdlDialect,
    Effort,
    StillFormat,
)

_UNITS_S = {"ms": 0.001, "s": 1, "m": 60, "min": 60, "h": 3600}
_NUMBER = r"(\d+\.?\d*|\.\d+)"


def add_summary_options(parser: argparse.ArgumentParser) -> None:
    """Each option's destination is its name in `filmstrip.summarize`."""
    names = []
    group = parser.add_argument_group("windows (give at most one of the first four)")

    def add(*flags: str, **details: Any) -> None:
        names.append(group.add_argument(*flags, **details).dest)

    def add_time(name: str, explanation: str) -> None:
        add(f"--{name}", dest=f"{name}_s", metavar="TIME", type=_seconds, help=explanation)

    def add_choice(flag: str, choices: object, default: str, explanation: str) -> None:
        add(
            flag,
            choices=get_args(choices),
            default=default,
            help=f"{explanation} (default: {default})",
        )

    add("-n", type=int, help=f"how many equal windows (default: {DEFAULT_FRAME_COUNT})")
    add_time("every", "windows of this length, such as 10s or 2m")
    add("--shots", action="store_true", help="a window for each shot")
    add("--poster", action="store_true", help="the single best frame, alone and at full size")
    add_time("start", "ignore frames before TIME, such as 90, 1:30 or 0:01:30.5")
    add_time("end", "ignore frames from TIME on")

    group = parser.add_argument_group("picking")
    add_choice("--effort", Effort, "balanced", "how hard to look")
    add("--lut", metavar="FILE", help="a .cube table for log footage")
    add(
        "--enhance",
        action="store_true",
        help="improve each pick's colour, where that clearly helps",
    )
    add_choice("--decoder", DecoderName, "pyav", "the library that decodes")
    parser.add_argument("--bank", metavar="FILE", help="for --enhance, a bank of your own")

    group = parser.add_argument_group("output")
    add("--width", dest="width_px", metavar="PIXELS", type=int, help="the width of the strip")
    add("--compare", action="store_true", help="draw uniform sampling above the picks")
    add_choice("--frame-format", StillFormat, "jpg", "of the stills")
    add(
        "--sprite-width",
        dest="sprite_width_px",
        metavar="PIXELS",
        type=int,
        help=f"of each picture in .vtt, .bif and .html (default: {DEFAULT_SPRITE_WIDTH_PX})",
    )
    add_choice("--edl-dialect", EdlDialect, "avid", "whose kind of markers an .edl holds")
    add("--timeline-start", metavar="TIMECODE", help="of timelines (default: the source's own)")
    add(
        "--force", action="store_true", help="replace files that are not Filmstrip's own, or edited"
    )
    parser.set_defaults(summary_option_names=names)


def summary_settings(arguments: argparse.Namespace) -> dict[str, Any]:
    return {name: getattr(arguments, name) for name in arguments.summary_option_names}


def _seconds(text: str) -> float:
    if found := re.fullmatch(rf"{_NUMBER} ?({'|'.join(_UNITS_S)})", text):
        return float(found[1]) * _UNITS_S[found[2]]
    if not re.fullmatch(rf"(\d+:){{0,2}}{_NUMBER}", text):
        raise argparse.ArgumentTypeError(f"{text!r} is not a time such as 90, 10s, 2m or 0:01:30.5")
    return float(sum(float(part) * 60**n for n, part in enumerate(reversed(text.split(":")))))
