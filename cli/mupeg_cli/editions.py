"""Commands that get, check, show and hand on editions."""

from pathlib import Path
from typing import Annotated

from typer import Argument, BadParameter, Option, echo

from mupeg_bench.exports.registry import FORMATS
from mupeg_cli.device import Device
from mupeg_cli.options import Commands, Edition, Force, Workers

commands = Commands()
*_OTHER_FORMATS, _LAST_FORMAT = FORMATS


@commands.command("list")
def list_editions() -> None:
    """List the editions, and what of them is on this machine."""
    from mupeg_bench.hub import catalogue

    print(catalogue.list_editions())


@commands.command()
def info(edition: Edition) -> None:
    """Describe an edition and its splits."""
    from mupeg_bench.hub import catalogue

    print(catalogue.describe(edition))


@commands.command()
def verify(edition: Edition) -> None:
    """Check every file, and compare the boxes with the official truth."""
    from mupeg_bench.editions.edition import open_edition
    from mupeg_bench.editions.verify import verify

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
    force: Force = False,
) -> None:
    """Download an edition's splits, or simulate them on this machine."""
    from mupeg_bench.hub import fetching

    splits = split or fetching.DEFAULT_SPLITS
    print(fetching.fetch(edition, splits, source, out, workers, force).folder)


@commands.command()
def publish(
    edition: Edition,
    out: Annotated[Path, Option(help="A new or empty folder.")],
    without_labels: Annotated[
        bool, Option("--without-labels", help="For a contest: withhold who is in the scenes.")
    ] = False,
    inputs: Annotated[
        str | None,
        Option(help="The contest's tier: its test scenes hold no more.  [default: video]"),
    ] = None,
    permitted: Annotated[
        bool, Option("--permitted", help="You have the right to share this edition's footage.")
    ] = False,
    force: Force = False,
) -> None:
    """Write a folder for a static host or the Hugging Face Hub."""
    from mupeg_bench.hub.publishing import publish

    publish(edition, out, without_labels, permitted, force, inputs)
    print(out)


@commands.command()
def show(
    edition: Edition,
    scene: Annotated[
        str | None, Argument(help="A scene's id, or its position in the split.")
    ] = None,
    split: Annotated[
        str | None, Option(help="[default: the scene's or the submission's, or street, or pair]")
    ] = None,
    submission: Annotated[
        Path | None, Option(help="Mark its answers on the page, and put its failures first.")
    ] = None,
    inputs: Annotated[
        str | None, Option(help="The submission's tier.  [default: method.toml's]")
    ] = None,
    out: Annotated[
        Path | None, Option(help="A folder.  [default: EDITION-SPLIT; for one scene, this one]")
    ] = None,
    workers: Workers = None,
    force: Force = False,
) -> None:
    """Write a page that plays a split's scenes, or draw one scene as a contact sheet and an MP4."""
    if scene is None:
        from mupeg_bench.viewer.site import write_site

        print(write_site(edition, split, submission, inputs, out, workers, force))
    elif submission is not None:
        raise BadParameter("it goes on the page. Leave out SCENE.", param_hint="--submission")
    else:
        from mupeg_bench.viewer.single_scene import show

        print(*show(edition, scene, split, out or Path(), force), sep="\n")


@commands.command()
def export(
    edition: Edition,
    to: Annotated[str, Option(help=f"{', '.join(_OTHER_FORMATS)} or {_LAST_FORMAT}.")],
    out: Annotated[Path, Option(help="A new or empty folder.")],
    split: Annotated[
        list[str] | None, Option(help="Repeat it, or give `all`.  [default: street, or else pair]")
    ] = None,
    inputs: Annotated[
        str | None,
        Option(
            help="The tier: masks, boxes or pose for hf; pose for opengait; and boxes for the "
            "gt.txt files of mot.  [default: video; for opengait, masks]"
        ),
    ] = None,
    labels: Annotated[
        bool, Option("--labels", help="Name the people of a test split too.")
    ] = False,
    detections: Annotated[
        bool | None,
        Option(
            "--detections/--no-detections",
            help="For mot: run the bundled detector.  [default: if the torch extra is installed]",
        ),
    ] = None,
    tracks: Annotated[
        str | None,
        Option(help="For opengait: follow a tracker's files, or a bundled tracker, at tier video."),
    ] = None,
    windows: Annotated[
        bool | None, Option("--windows", help="For opengait: add each window of the probes.")
    ] = None,
    workers: Workers = None,
    device: Device = None,
    force: Force = False,
) -> None:
    """Write a split in the form that another tool reads."""
    from mupeg_bench.exports.exporting import export
    from mupeg_bench.nn.devices import use_device

    choices = {"detections": detections, "tracks": tracks, "windows": windows}
    with use_device(device):
        summary = export(edition, split or [], to, out, inputs, labels, workers, force, **choices)
    echo(summary, err=True)
    print(out)
