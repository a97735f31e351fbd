"""`filmstrip model`."""

import argparse
import json
import logging
from pathlib import Path
from typing import get_args

from filmstrip.cli.common import add_force_option, add_json_option, add_model_options, printable
from triage_model.errors import needs_extra
from triage_model.runtime.model_folder import EncoderName

_DATA_HELP = (
    "a CSV of ratings or of votes, choices saved by the album viewer, a folder with labels.csv, "
    "or the Photo Triage benchmark's folder"
)


def describe(parser: argparse.ArgumentParser) -> None:
    parser.description = "Train and evaluate models on people's judgements of photos."
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    def add_command(
        name: str, summary: str, data_help: str = _DATA_HELP
    ) -> argparse.ArgumentParser:
        command = commands.add_parser(name, help=summary, description=summary.capitalize() + ".")
        command.add_argument("data", metavar="DATA", type=Path, help=data_help)
        add_model_options(command)
        return command

    train = add_command("train", "fine-tune the preference model, or train a new one")
    train.set_defaults(job=_train)
    add = train.add_argument
    add("-o", "--output", metavar="DIR", type=Path, required=True, help="the model folder to make")
    add(
        "--steps", type=int, default=500, help="batches of about 25 pictures (default: %(default)s)"
    )
    add(
        "--encoder",
        choices=get_args(EncoderName),
        help="start afresh on this encoder, not from a trained model",
    )
    add("--no-faults", action="store_true", help="learn from DATA alone, with no synthetic faults")
    add("--fold", type=int, choices=range(5), help="leave this fifth of the train split out")
    add("--seed", type=int, default=0, help="for the random choices (default: %(default)s)")

    evaluate = add_command("evaluate", "measure how well a model agrees with people")
    evaluate.set_defaults(job=_evaluate)
    add = evaluate.add_argument
    add(
        "--split",
        choices=("train", "val", "test"),
        help="the rows to use (default: val, or all if there are no splits)",
    )
    add(
        "--fold",
        type=int,
        choices=range(5),
        help="use the fifth of the train split that `train --fold` left out",
    )
    add(
        "--baselines",
        action="store_true",
        help="also fit and measure the feature baselines of Chang et al.",
    )
    add(
        "--plot",
        metavar="FILE",
        type=Path,
        help="draw accuracy against agreement, as .png, .svg or .pdf",
    )
    add_json_option(evaluate)

    bank = add_command(
        "bank",
        "mine pairs of worse and better photos for `filmstrip enhance`",
        f"a folder with before/ and after/, a CSV with those columns, or {_DATA_HELP}",
    )
    bank.set_defaults(job=_make_bank)
    add = bank.add_argument
    add("-o", "--output", metavar="FILE", type=Path, required=True, help="the bank to write")
    add("--synthetic", action="store_true", help="add pairs made by spoiling the best photos")

    attractiveness = add_command(
        "attractiveness",
        "fit a scorer for `filmstrip score`",
        "a CSV with the columns file, tags and favourites",
    )
    attractiveness.set_defaults(job=_fit_attractiveness)
    add = attractiveness.add_argument
    add(
        "-o",
        "--output",
        metavar="FILE",
        type=Path,
        help="where to write the scorer; without it, only report",
    )
    add(
        "--target",
        metavar="COLUMN",
        default="favourites",
        help="the column to predict (default: favourites)",
    )
    add(
        "--threshold",
        type=float,
        help="the least value of an attractive photo (default: just over the median)",
    )
    add_json_option(attractiveness)
    for command in (evaluate, bank, attractiveness):
        add_force_option(command)


def run(arguments: argparse.Namespace) -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(logging.Formatter("filmstrip: %(message)s"))
    for package in ("filmstrip", "triage_model"):
        logging.getLogger(package).setLevel(logging.INFO)
        logging.getLogger(package).handlers = [handler]
    arguments.job(arguments)


def _train(arguments: argparse.Namespace) -> None:
    with needs_extra("train", "training"):
        from filmstrip.jobs.model.train import Recipe, train
    recipe = Recipe(
        step_count=arguments.steps,
        encoder=arguments.encoder,
        faults=not arguments.no_faults,
        held_out_fold=arguments.fold,
        seed=arguments.seed,
    )
    train(arguments.data, arguments.output, recipe, model=arguments.model, device=arguments.device)
    print(printable(f"Wrote {arguments.output}"))


def _evaluate(arguments: argparse.Namespace) -> None:
    from filmstrip.export.evaluation import (
        check_plot,
        evaluation_json,
        evaluation_table,
        write_agreement_plot,
    )
    from filmstrip.jobs.model.evaluate import evaluate

    if arguments.plot:
        check_plot(arguments.plot, force=arguments.force)
    evaluation = evaluate(
        arguments.data,
        split=arguments.split,
        fold=arguments.fold,
        baselines=arguments.baselines,
        model=arguments.model,
        device=arguments.device,
    )
    print(evaluation_json(evaluation) if arguments.json else evaluation_table(evaluation))
    if arguments.plot:
        write_agreement_plot(evaluation, arguments.plot, force=arguments.force)


def _make_bank(arguments: argparse.Namespace) -> None:
    with needs_extra("train", "mining a bank"):
        from filmstrip.jobs.model.bank import make_bank

    bank = make_bank(
        arguments.data,
        arguments.output,
        synthetic=arguments.synthetic,
        force=arguments.force,
        model=arguments.model,
        device=arguments.device,
    )
    counts = f"{len(bank.grades)} colour pairs and {len(bank.crops)} crop pairs"
    print(printable(f"Wrote {arguments.output}, with {counts}"))


def _fit_attractiveness(arguments: argparse.Namespace) -> None:
    from filmstrip.export.evaluation import markdown_table

    with needs_extra("train", "fitting a scorer"):
        from filmstrip.jobs.model.attractiveness import fit_attractiveness
    threshold, figures = fit_attractiveness(
        arguments.data,
        arguments.output,
        target=arguments.target,
        threshold=arguments.threshold,
        force=arguments.force,
        model=arguments.model,
        device=arguments.device,
    )
    if arguments.json:
        print(
            json.dumps(
                {
                    "threshold": threshold,
                    "features": {name: vars(f) for name, f in figures.items()},
                },
                indent=2,
            )
        )
        return
    rows = [
        (name, f"{f.break_even_point:.3f}", f"{f.kendall_tau_b:.3f}") for name, f in figures.items()
    ]
    print(f"Five-fold cross-validation; attractive means {threshold:g} or more\n")
    print(markdown_table([("Features", "Break-even point", "Kendall's tau-b"), *rows]))
