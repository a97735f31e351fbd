"""`filmstrip VIDEO`."""

import argparse
import re
from pathlib import Path
from typing import get_args

import filmstrip
from filmstrip.cli.common import add_json_option, printable, progress_bar, say
from filmstrip.cli.runner import add_runner_options, choose_job
from filmstrip.export.json_report import summary_json
from filmstrip.options import DEFAULT_FRAME_COUNT, Effort, StillFormat

_OTHER_COMMANDS = """other commands, each with its own --help:
  filmstrip rank PHOTO...   rank the photos of one series, best first
  filmstrip score PHOTO...  score how attractive photos are
  filmstrip serve           run the gRPC service
  filmstrip model ...       train or evaluate a model"""


def describe(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s VIDEO [-n N] [-o FILE] [options]"
    parser.description = "Pick the best frame in each window of a video, and draw them as a strip."
    parser.epilog = _OTHER_COMMANDS
    add = parser.add_argument
    add("video", metavar="VIDEO", type=Path, help="the video file")
    add(
        "-n",
        type=int,
        default=DEFAULT_FRAME_COUNT,
        help="how many frames to pick (default: %(default)s)",
    )
    add(
        "-o",
        "--output",
        metavar="FILE",
        action="append",
        help="where to write the result, as .jpg, .png, .webp or .json; may be repeated "
        "(default: STEM.filmstrip.jpg in the current folder)",
    )
    add("--frames", metavar="DIR", help="also write each pick as a full-size still in DIR")
    add(
        "--frame-format",
        choices=get_args(StillFormat),
        default="jpg",
        help="of the stills (default: jpg)",
    )
    add(
        "--effort",
        choices=get_args(Effort),
        default="balanced",
        help="how hard to look (default: balanced)",
    )
    add(
        "--start",
        metavar="TIME",
        type=_seconds,
        help="ignore frames before TIME, such as 90, 1:30 or 0:01:30.5",
    )
    add("--end", metavar="TIME", type=_seconds, help="ignore frames from TIME on")
    add("--width", metavar="PIXELS", type=int, help="the width of the strip")
    add("--compare", action="store_true", help="draw uniform sampling above the picks")
    add_json_option(parser)
    add_runner_options(parser)
    add("--version", action="version", version=f"filmstrip {filmstrip.__version__}")


def run(arguments: argparse.Namespace) -> None:
    outputs = arguments.output or [f"{arguments.video.stem}.filmstrip.jpg"]
    with progress_bar(arguments.video.name) as on_progress:
        summary = choose_job("summarize", arguments)(
            arguments.video,
            arguments.n,
            output=outputs,
            frames_dir=arguments.frames,
            frame_format=arguments.frame_format,
            effort=arguments.effort,
            start_s=arguments.start,
            end_s=arguments.end,
            width_px=arguments.width,
            compare=arguments.compare,
            on_progress=on_progress,
        )
    for warning in summary.warnings:
        say(f"warning: {warning}")
    if arguments.json:
        print(summary_json(summary), end="")
        return
    for pick in summary.frames:
        print(
            f"{pick.time_s:9.3f} s  {pick.timecode}  score {pick.score:.2f}  "
            + ", ".join(pick.reasons)
        )
    stills = [f"{len(summary.frames)} stills in {arguments.frames}"] if arguments.frames else []
    print(printable(f"Wrote {', '.join([*outputs, *stills])}"))


def _seconds(text: str) -> float:
    if not re.fullmatch(r"(\d+:){0,2}(\d+\.?\d*|\.\d+)s?", text):
        raise argparse.ArgumentTypeError(f"{text!r} is not a time such as 90, 1:30 or 0:01:30.5")
    parts = text.removesuffix("s").split(":")
    return float(sum(float(part) * 60**power for power, part in enumerate(reversed(parts))))
