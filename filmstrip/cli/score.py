"""`filmstrip score`."""

import argparse

from filmstrip.cli.common import add_json_option, add_photos_argument, printable
from filmstrip.cli.runner import add_runner_options, choose_job
from filmstrip.export.json_report import result_json


def describe(parser: argparse.ArgumentParser) -> None:
    parser.description = "Score how attractive each photo is."
    add_photos_argument(parser)
    add = parser.add_argument
    add("--scorer", metavar="FILE", help="a scorer made by `filmstrip model attractiveness`")
    add(
        "--tags",
        metavar="TAGS",
        help="tags for every photo, such as 'sunset, beach' (default: each photo's keywords)",
    )
    add_json_option(parser)
    add_runner_options(parser)


def run(arguments: argparse.Namespace) -> None:
    scores = choose_job("score_photos", arguments)(
        arguments.photos,
        tags=arguments.tags or (),
    )
    if arguments.json:
        print(result_json(scores), end="")
        return
    for photo in scores.photos:
        verdict = "attractive" if photo.is_attractive else "not attractive"
        fitted = "" if photo.attractiveness is None else f", {verdict} ({photo.attractiveness:.2f})"
        print(f"{printable(photo.path)}: score {photo.score:.2f}{fitted}")
        print(
            "  "
            + ", ".join(
                f"{name.replace('_', ' ')} {value:.2f}" for name, value in photo.features.items()
            )
        )
