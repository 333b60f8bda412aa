"""Commands that score and rank submissions."""

from pathlib import Path
from typing import Annotated

import typer

from mupeg_bench.cli.options import Split

commands = typer.Typer()


def _on_this_machine(edition: str | None) -> str | None:
    if edition is None:
        return None
    from mupeg_bench.edition import edition_folder
    from mupeg_eval.editions import fuller_copy

    return fuller_copy(edition, edition_folder(edition))


SubmissionArgument = Annotated[Path, typer.Argument(help="A predictions.csv, a folder or a zip.")]
EditionOption = Annotated[
    str | None,
    typer.Option(
        help="An edition's name or built folder. Default: method.toml's.", callback=_on_this_machine
    ),
]
SplitOption = Annotated[str | None, typer.Option(help="Default: method.toml's, or pair.")]
TruthOption = Annotated[
    Path | None, typer.Option(help="One split's truth folder, instead of --edition.")
]
InputsOption = Annotated[
    str | None, typer.Option(help="The tier: video, masks or boxes. Default: method.toml's.")
]
RootOption = Annotated[
    Path | None, typer.Option(help="A clone of the project. Default: this one, or the package.")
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


@commands.command("import")
def import_results(
    edition: Annotated[
        str, typer.Argument(help="An edition's name, or a built folder.", callback=_on_this_machine)
    ],
    out: Annotated[Path, typer.Option(help="The submission folder to write.")],
    split: Split = "pair",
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
        str | None, typer.Option(help="The tier: masks or boxes; with --tracks, video by default.")
    ] = None,
    name: Annotated[str | None, typer.Option(help="The method's name.")] = None,
    training: Annotated[str | None, typer.Option(help="The data trained on, or none.")] = None,
    link: Annotated[str | None, typer.Option(help="To the paper or the code.")] = None,
    style: FormatOption = "terminal",
    as_json: JsonOption = False,
) -> None:
    """Make a submission from a tracker's files, embeddings or distances, and score it."""
    from mupeg_eval import import_results
    from mupeg_eval.output import show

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
    )
    if report:
        show(report, "json" if as_json else style)
    unscored = "" if report else " This copy of the edition lacks the truth to score it by."
    typer.echo(f"Wrote {out}.{unscored}", err=True)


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


@commands.command()
def validate(
    first: Annotated[str, typer.Argument(metavar="ORIGINAL|BASELINE")],
    second: Annotated[str, typer.Argument(metavar="SOLO|EDITION")],
    edition: EditionOption = None,
    inputs: InputsOption = None,
    style: FormatOption = "terminal",
    as_json: JsonOption = False,
) -> None:
    """Test whether compositing alone changes a method's accuracy.

    Give its submissions for original and solo, or a baseline and an edition to run it on.
    """
    from mupeg_eval import validation
    from mupeg_eval.output import show

    if validation.names_submissions(first, second):
        result = validation.validate(first, second, edition, inputs)
    else:
        from mupeg_baselines.registry import find_baseline
        from mupeg_baselines.run import run_baseline

        result = validation.validate_by_running(
            lambda split, out: run_baseline(first, second, split, out),
            _on_this_machine(second) or second,
            find_baseline(first).inputs,
        )
    show(result, "json" if as_json else style)


@commands.command()
def submit(
    submission: SubmissionArgument,
    root: RootOption = None,
    replace: Annotated[
        bool, typer.Option("--replace", help="Replace your earlier entry of this name.")
    ] = False,
    baseline: Annotated[
        bool, typer.Option("--baseline", help="For maintainers: store a bundled baseline.")
    ] = False,
) -> None:
    """Check a submission and write it into the leaderboard folder, ready for a pull request."""
    from mupeg_eval.leaderboard.submit import submit
    from mupeg_eval.output import show

    folder, report = submit(submission, root, baseline=baseline, overwrite=replace)
    show(report, "terminal")
    typer.echo(f"Wrote {folder}. Commit it, and open a pull request.", err=True)


@commands.command()
def leaderboard(
    edition: Annotated[str | None, typer.Option(help="Default: every edition.")] = None,
    split: Annotated[str | None, typer.Option(help="Default: every split.")] = None,
    style: FormatOption = "terminal",
    as_json: JsonOption = False,
    html: Annotated[Path | None, typer.Option(help="Also write the page to this folder.")] = None,
    root: RootOption = None,
    added_since: Annotated[
        Path | None, typer.Option(help="An earlier clone: refuse any change but new entries.")
    ] = None,
    write_scores: Annotated[
        bool, typer.Option("--write-scores", help="Regenerate the baselines' scores files.")
    ] = False,
) -> None:
    """Score every entry again, and rank them."""
    from mupeg_eval.leaderboard import boards, entries
    from mupeg_eval.leaderboard.listing import render_boards
    from mupeg_eval.leaderboard.page import write_page

    root = entries.find_root(root)
    if added_since is not None:
        entries.check_only_additions(root, entries.find_root(added_since))
    ranked = boards.score_boards(root, edition, split)
    typer.echo(render_boards(ranked, "json" if as_json else style))
    if write_scores:
        boards.write_baseline_scores(root)
    if html is not None:
        typer.echo(f"Wrote {write_page(ranked, html)}", err=True)
