"""Commands that score submissions."""

from pathlib import Path
from typing import Annotated

import typer

from mupeg_cli.device import Device
from mupeg_cli.options import (
    Commands,
    Force,
    FormatOption,
    JsonOption,
    SubmissionArgument,
)
from mupeg_eval.startup import lean_process

commands = Commands()


def _on_this_machine(edition: str | None) -> str | None:
    """The folder of a named edition's build, where that has more truth than the package."""
    if edition is None:
        return None
    from mupeg_bench.editions.edition import edition_folder
    from mupeg_eval.editions.edition import fuller_copy

    return fuller_copy(edition, edition_folder(edition))


def _editions_of(*runs: Path) -> list[str]:
    """The editions that the runs state, each as `--edition` would find it."""
    from mupeg_eval.scoring.evaluation import stated_editions

    return [_on_this_machine(name) or name for name in stated_editions(runs)]


def _edition_for(edition: str | None, truth: Path | None, *runs: Path) -> str | None:
    """The given edition or, with no truth either, the first that a run states."""
    return edition if edition or truth else next(iter(_editions_of(*runs)), None)


EditionOption = Annotated[
    str | None,
    typer.Option(
        help="An edition's name or built folder. Default: method.toml's.", callback=_on_this_machine
    ),
]
RunArgument = Annotated[
    Path, typer.Argument(help="A predictions.csv, a folder, a zip, or a bundled baseline's name.")
]
SplitOption = Annotated[str | None, typer.Option(help="Default: method.toml's, or pair or street.")]
TruthOption = Annotated[
    Path | None,
    typer.Option(help="One split's truth folder, or MOTChallenge sequences, instead of --edition."),
]
PlotOption = Annotated[
    Path | None,
    typer.Option(help="Draw accuracy by overlap, or an open split's DIR: .png, .svg or .pdf."),
]
InputsOption = Annotated[
    str | None, typer.Option(help="video, masks, boxes or pose. Default: method.toml's.")
]


@commands.command()
@lean_process()
def evaluate(
    submission: SubmissionArgument,
    edition: EditionOption = None,
    split: SplitOption = None,
    truth: TruthOption = None,
    inputs: InputsOption = None,
    style: FormatOption = "terminal",
    as_json: JsonOption = False,
    plot: PlotOption = None,
    force: Force = False,
) -> None:
    """Score a submission, beside the bundled baselines."""
    from mupeg_eval import evaluate
    from mupeg_eval.reports.printing import show_report

    edition = _edition_for(edition, truth, submission)
    report = evaluate(submission, edition, split, truth, inputs)
    show_report(report, "json" if as_json else style, plot, force)


@commands.command("import")
def import_results(
    edition: Annotated[
        str, typer.Argument(help="An edition's name, or a built folder.", callback=_on_this_machine)
    ],
    out: Annotated[Path, typer.Option(help="The submission folder to write.")],
    split: Annotated[
        str | None, typer.Option(help="Default: pair, or street on real scenes.")
    ] = None,
    tracks: Annotated[
        Path | None, typer.Option(help="A folder of MOTChallenge result files, or a tracks.csv.")
    ] = None,
    embeddings: Annotated[
        Path | None, typer.Option(help="An .npy or .npz with a row for each item of the index.")
    ] = None,
    distances: Annotated[
        Path | None, typer.Option(help="An .npy or .npz: the index's probes by its gallery items.")
    ] = None,
    index: Annotated[
        Path | None,
        typer.Option(help="A table of each item's scene, track and, for windows, start."),
    ] = None,
    metric: Annotated[str, typer.Option(help="euclidean or cosine.")] = "euclidean",
    inputs: Annotated[
        str | None,
        typer.Option(help="masks, boxes or pose. Default: the index's; with --tracks, video."),
    ] = None,
    name: Annotated[str | None, typer.Option(help="The method's name.")] = None,
    training: Annotated[str | None, typer.Option(help="The data trained on, or none.")] = None,
    link: Annotated[str | None, typer.Option(help="To the paper or the code.")] = None,
    style: FormatOption = "terminal",
    as_json: JsonOption = False,
    force: Force = False,
) -> None:
    """Make a submission from a tracker's files, embeddings or distances, and score it."""
    from mupeg_eval import import_results
    from mupeg_eval.reports.printing import show

    report = import_results(
        out,
        edition,
        split,
        tracks=tracks,
        embeddings=embeddings,
        distances=distances,
        index=index,
        metric=metric,
        inputs=inputs,
        name=name,
        training=training,
        link=link,
        force=force,
    )
    if report:
        show(report, "json" if as_json else style)
    unscored = "" if report else " This copy of the edition lacks the truth to score it by."
    typer.echo(f"Wrote {out}.{unscored}", err=True)


@commands.command()
@lean_process()
def compare(
    a: RunArgument,
    b: RunArgument,
    edition: EditionOption = None,
    split: SplitOption = None,
    truth: TruthOption = None,
    inputs: InputsOption = None,
    style: FormatOption = "terminal",
    as_json: JsonOption = False,
) -> None:
    """Say whether two submissions differ by more than noise."""
    from mupeg_eval import compare
    from mupeg_eval.reports.printing import show

    edition = _edition_for(edition, truth, a, b)
    show(compare(a, b, edition, split, truth, inputs), "json" if as_json else style)


@commands.command()
@lean_process()
def table(
    runs: Annotated[
        list[Path] | None, typer.Argument(help="Submissions, or bundled baselines' names.")
    ] = None,
    baseline: Annotated[
        list[str] | None, typer.Option(help="Add a bundled baseline. Repeat it, or give `all`.")
    ] = None,
    edition: Annotated[
        list[str] | None,
        typer.Option(help="An edition's name or built folder. Repeat it. Default: the runs'."),
    ] = None,
    split: Annotated[list[str] | None, typer.Option(help="Repeat it. Default: the runs'.")] = None,
    score: Annotated[
        list[str] | None,
        typer.Option(
            help="Such as subject, behind, hota, rank1 or scenario. Repeat it. "
            "Default: those that rank the leaderboard."
        ),
    ] = None,
    truth: TruthOption = None,
    inputs: InputsOption = None,
    style: Annotated[
        str, typer.Option("--format", help="terminal, markdown, latex, csv or json.")
    ] = "terminal",
    as_json: JsonOption = False,
    out: Annotated[
        list[Path] | None,
        typer.Option(help="Also write it to a .tex, .md, .csv, .json or .txt file. Repeat it."),
    ] = None,
    plot: PlotOption = None,
    force: Force = False,
) -> None:
    """Set runs and baselines side by side in one table, for a paper."""
    from mupeg_eval import results_table
    from mupeg_eval.reports.printing import show

    editions = [_on_this_machine(name) or name for name in edition or ()]
    if not editions and truth is None:
        editions = _editions_of(*runs or ())
    results = results_table(
        runs or (), baseline or (), editions, split or (), score or (), truth=truth, inputs=inputs
    )
    show(results, "json" if as_json else style)
    for path in out or ():
        results.save(path, force)
        typer.echo(f"Wrote {path}", err=True)
    for path in results.plot(plot, force) if plot else ():
        typer.echo(f"Wrote {path}", err=True)


@commands.command()
def cite(
    editions: Annotated[
        list[str] | None,
        typer.Argument(help="Editions' names or built folders. Default: every bundled edition."),
    ] = None,
) -> None:
    """Print BibTeX for the benchmark, its paper and the editions' sources, and the versions."""
    from mupeg_eval import cite

    print(cite(*(_on_this_machine(name) or name for name in editions or ())))


@commands.command()
def validate(
    first: Annotated[str, typer.Argument(metavar="ORIGINAL|BASELINE")],
    second: Annotated[str, typer.Argument(metavar="SOLO|EDITION")],
    edition: EditionOption = None,
    inputs: InputsOption = None,
    style: FormatOption = "terminal",
    as_json: JsonOption = False,
    device: Device = None,
) -> None:
    """Test whether compositing alone changes a method's accuracy.

    Give its submissions for original and solo, or a baseline and an edition to run it on.
    """
    from mupeg_eval.reports.printing import show
    from mupeg_eval.scoring import validation

    if validation.names_submissions(first, second):
        result = validation.validate(first, second, edition, inputs)
    else:
        from mupeg_baselines.registry import find_baseline
        from mupeg_baselines.running.run import run_baseline
        from mupeg_bench.nn.devices import use_device

        with use_device(device):
            result = validation.validate_by_running(
                lambda split, out: run_baseline(first, second, split, out),
                _on_this_machine(second) or second,
                find_baseline(first).inputs,
            )
    show(result, "json" if as_json else style)
