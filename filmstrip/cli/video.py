"""`filmstrip VIDEO`."""

import argparse
import itertools
import sys

import filmstrip
from filmstrip.cli.common import add_json_option, input_named, printable, progress_bar, say
from filmstrip.cli.runner import add_runner_options, choose_job
from filmstrip.cli.summary_options import add_summary_options, summary_settings
from filmstrip.export.formats import FORMATS
from filmstrip.export.json_report import summary_json
from filmstrip.jobs.summarize.naming import default_strip
from filmstrip.results.summary import Summary
from filmstrip.sources.given import as_source
from triage_model.errors import OptionError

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
    parser.epilog = f"A TIME is written 90, 1:30, 0:01:30.5, 10s or 2m.\n\n{_OTHER_COMMANDS}"
    add = parser.add_argument
    add("video", metavar="VIDEO", type=input_named, help="a file, a URL, or - for standard input")
    by_purpose = itertools.groupby(FORMATS, lambda ending: FORMATS[ending].purpose)
    formats = ", ".join(f"{purpose} ({' '.join(endings)})" for purpose, endings in by_purpose)
    add(
        "-o",
        "--output",
        metavar="FILE",
        action="append",
        help=f"by its ending: {formats}; - is standard output; may be repeated "
        "(default: STEM.filmstrip.jpg in the current folder)",
    )
    add("--format", metavar="ENDING", help="of what -o - writes (default: jpg)")
    add("--frames", metavar="DIR", help="also write each pick as a still in DIR")
    add_json_option(parser)
    add("--version", action="version", version=f"filmstrip {filmstrip.__version__}")
    add_summary_options(parser)
    add_runner_options(parser)


def run(arguments: argparse.Namespace) -> None:
    is_piped = "-" in (arguments.output or ())
    if is_piped and (arguments.json or sys.stdout.isatty()):
        problem = "--json needs it too" if arguments.json else "that is a terminal"
        raise OptionError(f"-o - writes to standard output, but {problem}")
    named = as_source(arguments.video)
    outputs = arguments.output or [str(default_strip(named))]
    with progress_bar(named.name) as on_progress:
        summary = choose_job("summarize", arguments)(
            arguments.video,
            output=[sys.stdout.buffer if output == "-" else output for output in outputs],
            output_format=arguments.format,
            frames_dir=arguments.frames,
            on_progress=on_progress,
            **summary_settings(arguments),
        )
    for warning in summary.warnings:
        say(f"warning: {warning}")
    if arguments.json:
        print(summary_json(summary), end="")
    elif not is_piped:
        _print_picks(summary)
        still_count = sum(len(pick.paths) for pick in summary.frames)
        stills = [f"{still_count} stills in {arguments.frames}"] if still_count else []
        print(printable(f"Wrote {', '.join([*outputs, *stills])}"))


def _print_picks(summary: Summary) -> None:
    for pick in summary.frames:
        rank = f"  rank {pick.rank}" if pick.rank else ""
        made = f"; enhanced: {', '.join(pick.enhancements)}" if pick.enhancements else ""
        figures = f"{pick.time_s:9.3f} s  {pick.timecode}{rank}  score {pick.score:.2f}"
        print(f"{figures}  {', '.join(pick.reasons)}{made}".rstrip())
