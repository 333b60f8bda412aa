"""Commands that score and rank submissions."""

from pathlib import Path
from typing import Annotated

import typer

commands = typer.Typer()

SubmissionArgument = Annotated[Path, typer.Argument(help="A predictions.csv, a folder or a zip.")]
EditionOption = Annotated[
    str | None, typer.Option(help="An edition's name or built folder. Default: method.toml's.")
]
SplitOption = Annotated[str | None, typer.Option(help="Default: method.toml's, or pair.")]
TruthOption = Annotated[
    Path | None, typer.Option(help="One split's truth folder, instead of --edition.")
]
InputsOption = Annotated[
    str | None, typer.Option(help="The tier: video, masks or boxes. Default: method.toml's.")
]
FormatOption = Annotated[str, typer.Option("--format", help="terminal, markdown, latex or json.")]
JsonOption = Annotated[bool, typer.Option("--json", help="Short for --format json.")]


@commands.command()
def evaluate(
    submission: SubmissionArgument,
    edition: EditionOption = None,
    split: SplitOption = None,
    truth: TruthOption = None,
    inputs: InputsOption = None,
    style: FormatOption = "terminal",
    as_json: JsonOption = False,
    plot: Annotated[
        Path | None, typer.Option(help="Draw accuracy by overlap to this .png, .svg or .pdf.")
    ] = None,
) -> None:
    """Score a submission, beside the bundled baselines."""
    from mupeg_eval import evaluate
    from mupeg_eval.output import show_report

    report = evaluate(submission, edition, split, truth, inputs)
    show_report(report, "json" if as_json else style, plot)


@commands.command()
def compare(
    a: SubmissionArgument,
    b: SubmissionArgument,
    edition: EditionOption = None,
    split: SplitOption = None,
    truth: TruthOption = None,
    inputs: InputsOption = None,
    style: FormatOption = "terminal",
    as_json: JsonOption = False,
) -> None:
    """Say whether two submissions differ by more than noise."""
    from mupeg_eval import compare
    from mupeg_eval.output import show

    show(compare(a, b, edition, split, truth, inputs), "json" if as_json else style)
