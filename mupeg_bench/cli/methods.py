"""Commands that run the bundled methods."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option, Typer

from mupeg_bench.cli.options import Edition, Scheduler, Split, Workers

commands = Typer()


@commands.command()
def demo() -> None:
    """Run a baseline on the small bundled edition, and score it."""
    from mupeg_baselines.demo import run_demo

    print(run_demo())


@commands.command()
def baseline(
    name: Annotated[str, Argument(help="A bundled baseline, such as gei.")],
    edition: Edition,
    out: Annotated[Path, Option(help="The submission folder to write.")],
    split: Split = "pair",
    workers: Workers = None,
    scheduler: Scheduler = None,
) -> None:
    """Run a baseline, and write its submission."""
    from mupeg_baselines.run import run_baseline

    run_baseline(name, edition, split, out, workers, scheduler)
    print(out)


@commands.command()
def reproduce(
    name: Annotated[str, Argument(help="A bundled baseline, or `all`.")] = "all",
    edition: Edition = "open-mini",
    split: Split = "pair",
    workers: Workers = None,
    scheduler: Scheduler = None,
) -> None:
    """Run baselines again, and exit 1 if they differ from their bundled scores."""
    from mupeg_baselines.reproduce import reproduce

    result = reproduce(None if name == "all" else name, edition, split, workers, scheduler)
    print(result)
    raise Exit(0 if result.holds else 1)
