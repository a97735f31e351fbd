"""`filmstrip enhance`."""

import argparse

from filmstrip.cli.common import add_json_option, printable, say
from filmstrip.cli.runner import add_runner_options, choose_job
from filmstrip.export.json_report import enhancement_json
from filmstrip.options import DEFAULT_QUALITY


def describe(parser: argparse.ArgumentParser) -> None:
    parser.description = "Improve a photo's colour and crop, where the model clearly prefers that."
    add = parser.add_argument
    add("photo", metavar="PHOTO", help="JPEG, HEIC, AVIF, WebP, PNG, TIFF or RAW")
    add("-o", "--output", metavar="FILE", required=True, help="the extension chooses the format")
    add("--no-crop", action="store_true", help="crop no further than --aspect needs")
    add("--no-color", "--no-colour", action="store_true", help="leave the colour alone")
    add("--aspect", metavar="W:H", help="the shape of the result, such as 16:9 or 9:16")
    add("--compare", metavar="FILE", help="also write a before and after picture")
    add(
        "--quality",
        metavar="N",
        type=int,
        default=DEFAULT_QUALITY,
        help="for lossy formats, 1 to 100 (default: %(default)s)",
    )
    add("--force", action="store_true", help="replace existing files, though never PHOTO")
    add("--bank", metavar="FILE", help="a bank made by `filmstrip model bank`")
    add_json_option(parser)
    add_runner_options(parser)


def run(arguments: argparse.Namespace) -> None:
    result = choose_job("enhance", arguments)(
        arguments.photo,
        arguments.output,
        crop=not arguments.no_crop,
        color=not arguments.no_color,
        aspect=arguments.aspect,
        compare=arguments.compare,
        quality=arguments.quality,
        force=arguments.force,
    )
    for warning in result.warnings:
        say(f"warning: {warning}")
    if arguments.json:
        print(enhancement_json(result, arguments.output), end="")
        return
    if result.changes:
        print(", ".join(result.changes).capitalize())
        print(f"The model prefers this to the original with probability {result.preference:.0%}")
    else:
        print("Unchanged: no change was clearly better than the original")
    print(printable(f"Wrote {', '.join(filter(None, (arguments.output, arguments.compare)))}"))
