"""`filmstrip enhance`."""

import argparse
import json
import os
import sys
from typing import Any

from filmstrip.cli.common import add_json_option, printable, progress_bar, say
from filmstrip.cli.runner import add_runner_options, choose_job
from filmstrip.export.json_report import enhancement_json
from filmstrip.options import DEFAULT_QUALITY, PHOTO_EXTENSIONS
from filmstrip.results.enhancement import Enhancement, Enhancements
from triage_model.errors import InputError, OptionError

_SETTINGS = ("strength", "aspect", "pad", "keep", "quality", "force")


def describe(parser: argparse.ArgumentParser) -> None:
    parser.description = "Correct the colour of photos, level them, and crop them as people would."
    add = parser.add_argument
    add(
        "photos",
        metavar="PHOTO",
        nargs="+",
        help="JPEG, HEIC, AVIF, WebP, PNG, TIFF or RAW, or a folder of them",
    )
    add(
        "-o",
        "--output",
        metavar="FILE",
        required=True,
        help="the extension chooses the format; for several photos, a folder",
    )
    add("--no-crop", action="store_true", help="do not level, and crop only as --aspect needs")
    add("--no-color", "--no-colour", action="store_true", help="leave the colour alone")
    add(
        "--strength",
        metavar="X",
        type=float,
        default=1,
        help="how much of the colour change to make, 0 to 2 (default: 1)",
    )
    add("--aspect", metavar="W:H", help="the shape of the result, such as 16:9 or 9:16")
    add("--pad", action="store_true", help="add bars where --aspect would cut the subject")
    add(
        "--keep",
        metavar="X,Y",
        type=_point,
        help="a point to keep, in shares of the width and height from the top left: 0.8,0.4",
    )
    add("--compare", metavar="FILE", help="also write a before and after picture")
    add(
        "--format",
        choices=[extension[1:] for extension in PHOTO_EXTENSIONS],
        help="of the results in a folder (default: each photo's own)",
    )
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
    settings = {name: getattr(arguments, name) for name in _SETTINGS}
    settings |= {"crop": not arguments.no_crop, "color": not arguments.no_color}
    names_folder = arguments.output.endswith(("/", os.sep)) or any(
        map(os.path.isdir, (arguments.output, *arguments.photos))
    )
    (_run_many if names_folder or len(arguments.photos) > 1 else _run_one)(arguments, settings)


def _run_one(arguments: argparse.Namespace, settings: dict[str, Any]) -> None:
    if arguments.format:
        raise OptionError("--format is for a folder of results; here -o's extension chooses")
    if (is_piped := arguments.output == "-") and (arguments.json or sys.stdout.isatty()):
        raise OptionError("-o - writes to standard output, so redirect that and leave --json out")
    result = choose_job("enhance", arguments)(
        sys.stdin.buffer if arguments.photos == ["-"] else arguments.photos[0],
        None if is_piped else arguments.output,
        compare=arguments.compare,
        **settings,
    )
    for warning in result.warnings:
        say(f"warning: {warning}")
    if arguments.json:
        print(enhancement_json(result, arguments.output), end="")
        return
    if is_piped:
        sys.stdout.buffer.write(result.data)
        return
    print(_in_words(result).capitalize())
    print(printable(f"Wrote {', '.join(filter(None, (arguments.output, arguments.compare)))}"))


def _run_many(arguments: argparse.Namespace, settings: dict[str, Any]) -> None:
    for option in ("compare", "server"):
        if getattr(arguments, option):
            raise OptionError(f"--{option} takes one photo, and a file for -o")
    if "-" in arguments.photos:
        raise OptionError("- reads one photo from standard input, and needs a file for -o")
    if arguments.output == "-" or arguments.output.lower().endswith(tuple(PHOTO_EXTENSIONS)):
        raise OptionError(f"{arguments.output}: for several photos or a folder, -o names a folder")
    with progress_bar("Enhancing") as show:
        results: Enhancements = choose_job("enhance_all", arguments)(
            arguments.photos,
            arguments.output,
            format=arguments.format,
            on_progress=show,
            **settings,
        )
    warnings = [f"{one.photo}: {w}" for one in results.photos for w in one.enhancement.warnings]
    for warning in (*warnings, *results.skipped):
        say(f"warning: {warning}")
    if arguments.json:
        photos = [
            {
                "photo": str(one.photo),
                **json.loads(enhancement_json(one.enhancement, str(one.path))),
            }
            for one in results.photos
        ]
        print(json.dumps({"photos": photos, "skipped": results.skipped}, indent=2))
    else:
        for one in results.photos:
            print(printable(f"{one.path}: {_in_words(one.enhancement)}"))
    if count := len(results.skipped):
        raise InputError(f"{count} of {count + len(results.photos)} could not be read")


def _in_words(result: Enhancement) -> str:
    return ", ".join(result.changes) or "unchanged: no change was clearly better than the original"


def _point(text: str) -> tuple[float, float]:
    try:
        x, y = map(float, text.split(","))
    except ValueError:
        raise argparse.ArgumentTypeError(f"{text!r} is not a point such as 0.8,0.4") from None
    return x, y
