"""Commands of the leaderboard."""

from pathlib import Path
from typing import Annotated

import typer

from mupeg_cli.options import Commands, Force, FormatOption, JsonOption, SubmissionArgument
from mupeg_eval.startup import lean_process

commands = Commands()
RootOption = Annotated[
    Path | None, typer.Option(help="A clone of the project. Default: this one, or the package.")
]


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
    from mupeg_eval.reports.printing import show

    folder, report = submit(submission, root, baseline=baseline, overwrite=replace)
    show(report, "terminal")
    typer.echo(f"Wrote {folder}. Commit it, and open a pull request.", err=True)


@commands.command()
@lean_process()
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
    fresh: Annotated[
        bool, typer.Option("--fresh", help="Score the baselines again too, as --html does.")
    ] = False,
    force: Force = False,
) -> None:
    """Rank the entries."""
    from mupeg_eval.leaderboard import boards, entries
    from mupeg_eval.leaderboard.listing import STORED_NOTE, render_boards

    root = entries.find_root(root)
    if added_since is not None:
        entries.check_only_additions(root, entries.find_root(added_since))
    if write_scores:
        boards.write_baseline_scores(root)
    ranked = boards.score_boards(root, edition, split, fresh or bool(html or added_since))
    typer.echo(render_boards(ranked, "json" if as_json else style))
    if any(board.stored for board in ranked) and not write_scores:
        typer.echo(f"note: {STORED_NOTE}", err=True)
    if html is not None:
        from mupeg_eval.leaderboard.page import write_page

        typer.echo(f"Wrote {write_page(ranked, html, force)}", err=True)
