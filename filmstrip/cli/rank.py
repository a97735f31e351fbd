"""`filmstrip rank`."""

import argparse

from filmstrip.cli.common import add_json_option, add_photos_argument, printable
from filmstrip.cli.runner import add_runner_options, choose_job
from filmstrip.export.json_report import result_json


def describe(parser: argparse.ArgumentParser) -> None:
    parser.description = "Rank the photos of one series, best first."
    add_photos_argument(parser)
    add_json_option(parser)
    add_runner_options(parser)


def run(arguments: argparse.Namespace) -> None:
    ranking = choose_job("rank_series", arguments)(arguments.photos)
    if arguments.json:
        print(result_json(ranking), end="")
        return
    print("rank   wins  score  photo")
    for photo in ranking.photos:
        figures = f"{photo.rank:4}  {photo.win_probability:5.0%}  {photo.score:5.2f}"
        print(f"{figures}  {printable(photo.path)}  ({', '.join(photo.reasons)})")
