"""`filmstrip batch`."""

import argparse

import filmstrip
from filmstrip.cli.common import add_json_option, add_model_options, printable, progress_bar, say
from filmstrip.cli.summary_options import add_summary_options, summary_settings
from filmstrip.export.json_report import result_json
from filmstrip.options import DEFAULT_STALL_S
from triage_model.errors import InputError


def describe(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s DIR... -o DIR [options]"
    parser.description = "Summarize every video in some folders. Finished work is skipped."
    add = parser.add_argument
    add(
        "folders",
        metavar="DIR",
        nargs="+",
        help="searched with their subfolders; or URLs, such as s3://BUCKET/PREFIX",
    )
    add(
        "-o",
        "--output",
        metavar="DIR",
        required=True,
        help="a folder or a prefix, which mirrors their layout",
    )
    add(
        "--format",
        metavar="EXTENSION",
        action="append",
        help="what to write for each video, such as otio or vtt; may be repeated (default: jpg)",
    )
    add("--frames", action="store_true", help="also write each pick as a full-size still")
    add(
        "--workers",
        metavar="COUNT",
        type=int,
        help="videos at once (default: half the cores, at least 2)",
    )
    add("--scheduler", metavar="ADDRESS", help="run on this Dask cluster, which shares the storage")
    add(
        "--stall-seconds",
        metavar="N",
        type=float,
        default=DEFAULT_STALL_S,
        help="give up on a video that makes no progress for this long (default: %(default)s)",
    )
    add_json_option(parser)
    add_model_options(parser)
    add_summary_options(parser)


def run(arguments: argparse.Namespace) -> None:
    with progress_bar("batch") as on_progress:
        report = filmstrip.batch(
            arguments.folders,
            arguments.output,
            formats=arguments.format or ["jpg"],
            frames=arguments.frames,
            workers=arguments.workers,
            scheduler=arguments.scheduler,
            stall_s=arguments.stall_seconds,
            bank=arguments.bank,
            model=arguments.model,
            device=arguments.device,
            on_progress=on_progress,
            **summary_settings(arguments),
        )
    for warning in report.warnings:
        say(f"warning: {warning}")
    for failure in report.failures:
        say(f"failed: {failure.path}: {failure.cause}")
    counts = (
        f"Done: {len(report.done)}  Skipped: {len(report.skipped)}  Failed: {len(report.failures)}"
    )
    print(result_json(report).rstrip() if arguments.json else printable(counts), flush=True)
    if report.failures:
        raise InputError(
            f"{len(report.failures)} could not be summarized; the rest are in {arguments.output}"
        )
