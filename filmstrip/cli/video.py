"""`filmstrip VIDEO`."""

import argparse
from pathlib import Path

import filmstrip
from filmstrip.cli.common import add_json_option, printable, progress_bar, say
from filmstrip.cli.runner import add_runner_options, choose_job
from filmstrip.cli.summary_options import add_summary_options, summary_settings
from filmstrip.export.json_report import summary_json
from filmstrip.jobs.summarize.naming import default_strip
from filmstrip.provenance import Origin

_OTHER_COMMANDS = """other commands, each with its own --help:
  filmstrip rank PHOTO...   rank the photos of one series, best first
  filmstrip cull ALBUM      group an album into series, and choose the keepers
  filmstrip enhance PHOTO   improve a photo's colour and crop
  filmstrip batch DIR...    summarize every video in a library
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
        "-o",
        "--output",
        metavar="FILE",
        action="append",
        help="a strip (.jpg, .png, .webp), markers (.otio, .fcpxml, .xml, .edl, .csv), a page "
        "(.html), seek previews (.vtt, .bif) or .json; may be repeated "
        "(default: STEM.filmstrip.jpg in the current folder)",
    )
    add("--frames", metavar="DIR", help="also write each pick as a full-size still in DIR")
    add_json_option(parser)
    add("--version", action="version", version=f"filmstrip {filmstrip.__version__}")
    add_summary_options(parser)
    add_runner_options(parser)


def run(arguments: argparse.Namespace) -> None:
    outputs = arguments.output or [str(default_strip(arguments.video, Origin.of(arguments.video)))]
    with progress_bar(arguments.video.name) as on_progress:
        summary = choose_job("summarize", arguments)(
            arguments.video,
            output=outputs,
            frames_dir=arguments.frames,
            on_progress=on_progress,
            **summary_settings(arguments),
        )
    for warning in summary.warnings:
        say(f"warning: {warning}")
    if arguments.json:
        print(summary_json(summary), end="")
        return
    for pick in summary.frames:
        made = f"; enhanced: {', '.join(pick.enhancements)}" if pick.enhancements else ""
        figures = f"{pick.time_s:9.3f} s  {pick.timecode}  score {pick.score:.2f}"
        print(f"{figures}  {', '.join(pick.reasons)}{made}")
    stills = [f"{len(summary.frames)} stills in {arguments.frames}"] if arguments.frames else []
    print(printable(f"Wrote {', '.join([*outputs, *stills])}"))
