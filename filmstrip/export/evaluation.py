"""An evaluation as a table, as JSON and as a plot."""

import dataclasses
import json
from collections.abc import Sequence
from pathlib import Path

from filmstrip.disk.outputs import Outputs, check_can_fill
from triage_model.errors import OptionError, needs_extra
from triage_model.training.metrics import Evaluation

_COLUMNS = (
    ("pairs_right", "Pairs right", ".1%"),
    ("top_pick_loss", "Top pick loses", ".3f"),
    ("log_likelihood", "Log-likelihood", ".3f"),
    ("calibration_error", "Calibration error", ".3f"),
)


def markdown_table(rows: Sequence[Sequence[str]]) -> str:
    """The first row is the header."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    ruled = [rows[0], ["-" * width for width in widths], *rows[1:]]
    return "\n".join(f"| {' | '.join(map(str.ljust, row, widths, strict=True))} |" for row in ruled)


def evaluation_table(evaluation: Evaluation) -> str:
    ours = evaluation.methods["Filmstrip"]
    columns = [column for column in _COLUMNS if getattr(ours, column[0]) is not None]
    rows = [["Method", *(title for _, title, _ in columns)]]
    for name, figures in evaluation.methods.items():
        values = [(getattr(figures, field), style) for field, _, style in columns]
        rows.append(
            [name, *("" if value is None else format(value, style) for value, style in values)]
        )
    lines = [
        f"{evaluation.series_count} series, {ours.pair_count} clear pairs",
        "",
        markdown_table(rows),
    ]
    if evaluation.score_correlations:
        each = ", ".join(f"{subset} {r:.2f}" for subset, r in evaluation.score_correlations.items())
        lines += ["", f"Correlation of score with rating: {each}"]
    return "\n".join(lines)


def evaluation_json(evaluation: Evaluation) -> str:
    return json.dumps(dataclasses.asdict(evaluation), indent=2)


def check_plot(path: Path, *, force: bool) -> None:
    if path.suffix.lower() not in (".png", ".svg", ".pdf"):
        raise OptionError(f"{path}: unknown plot format; end the name in .png, .svg or .pdf")
    check_can_fill(path.parent)
    Outputs(force=force).check(path)
    with needs_extra("train", "--plot"):
        import matplotlib  # noqa: F401


def write_agreement_plot(evaluation: Evaluation, path: Path, *, force: bool) -> None:
    from matplotlib.figure import Figure

    agreement, right = zip(*evaluation.accuracy_by_agreement, strict=True)
    figure = Figure(figsize=(6, 4), layout="constrained")
    axes = figure.subplots()
    axes.plot(agreement, right, "o-", label="Filmstrip")
    axes.plot([0.5, 1], [0.5, 1], "--", color="grey", label="Average human")
    axes.set(xlabel="Agreement among people", ylabel="Pairs right", xlim=(0.5, 1), ylim=(0, 1.02))
    axes.legend(loc="lower right")
    with Outputs(force=force) as outputs, outputs.open(path) as file:
        figure.savefig(file, format=path.suffix[1:].lower())
