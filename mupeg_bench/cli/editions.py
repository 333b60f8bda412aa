"""Commands that get, check, show and hand on editions."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

from mupeg_bench.cli.options import Edition, Split, Workers

commands = Typer()


@commands.command("list")
def list_editions() -> None:
    """List the editions, and what of them is on this machine."""
    from mupeg_bench import catalogue

    print(catalogue.list_editions())


@commands.command()
def info(edition: Edition) -> None:
    """Describe an edition and its splits."""
    from mupeg_bench import catalogue

    print(catalogue.describe(edition))


@commands.command()
def verify(edition: Edition) -> None:
    """Check every file, and compare the boxes with the official truth."""
    from mupeg_bench.edition import open_edition
    from mupeg_bench.verify import verify

    print(verify(open_edition(edition)))


@commands.command()
def fetch(
    edition: Annotated[str, Argument(help="An edition's name.")],
    split: Annotated[
        list[str] | None, Option(help="Repeat it, or give `all`.  [default: gallery and pair]")
    ] = None,
    source: Annotated[
        str | None,
        Option("--from", metavar="URL", help="A published copy: http(s)://, hf:// or a folder."),
    ] = None,
    out: Annotated[Path | None, Option(help="Keep it in this folder, not by name.")] = None,
    workers: Workers = None,
) -> None:
    """Download an edition's splits, or simulate them on this machine."""
    from mupeg_bench import fetching

    print(fetching.fetch(edition, split or fetching.DEFAULT_SPLITS, source, out, workers).folder)


@commands.command()
def publish(
    edition: Edition,
    out: Annotated[Path, Option(help="A new or empty folder.")],
    without_labels: Annotated[
        bool, Option("--without-labels", help="For a contest: withhold who is in the scenes.")
    ] = False,
    permitted: Annotated[
        bool, Option("--permitted", help="You have the right to share this edition's footage.")
    ] = False,
) -> None:
    """Write a folder for a static host or the Hugging Face Hub."""
    from mupeg_bench.publishing import publish

    publish(edition, out, without_labels, permitted)
    print(out)


@commands.command()
def show(
    edition: Edition,
    scene: Annotated[
        str | None, Argument(help="A scene's id, or its position in the split.  [default: 0]")
    ] = None,
    split: Annotated[str | None, Option(help="[default: the scene's, or pair]")] = None,
    out: Annotated[Path, Option(help="The folder to write SCENE.png and SCENE.mp4 in.")] = Path(),
) -> None:
    """Draw a scene's boxes, masks and labels, as a contact sheet and an MP4."""
    from mupeg_bench.show import show

    print(*show(edition, scene, split, out), sep="\n")


@commands.command()
def export(
    edition: Edition,
    to: Annotated[str, Option(help="truth: the folder that the evaluator needs.")],
    out: Annotated[Path, Option(help="A new or empty folder.")],
    split: Split = "pair",
) -> None:
    """Write a split in another form."""
    from mupeg_bench.export import export

    export(edition, split, to, out)
    print(out)
