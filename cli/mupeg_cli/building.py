"""The command that builds editions."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from mupeg_cli.device import Device
from mupeg_cli.options import Commands, Force, Scheduler, Workers

commands = Commands()


@commands.command()
def build(
    recipe: Annotated[str | None, Argument(help="An edition's name, or a recipe file.")] = None,
    source: Annotated[Path | None, Option(help="The dataset's folder.")] = None,
    walks: Annotated[Path | None, Option(help="A table of your own footage.")] = None,
    scenes: Annotated[
        Path | None, Option(help="A table of your annotated recordings of several people.")
    ] = None,
    out: Annotated[Path | None, Option(help="[default: kept by name, if official]")] = None,
    split: Annotated[list[str] | None, Option(help="Repeat it for more.  [default: all]")] = None,
    seed: Annotated[int | None, Option(help="Draw other scenes than the recipe's.")] = None,
    segmenter: Annotated[
        str | None,
        Option(
            help="network, network-ensemble, subtraction, deeplabv3, sam2 or given. Only sam2 "
            "gives masks to --scenes."
        ),
    ] = None,
    weights: Annotated[Path | None, Option(help="The segmenter's weights: safetensors.")] = None,
    workers: Workers = None,
    scheduler: Scheduler = None,
    device: Device = None,
    force: Force = False,
) -> None:
    """Make an edition of single walks or of real scenes. Run it again to resume or repair."""
    from mupeg_bench.nn.devices import use_device
    from mupeg_builders.build import build

    with use_device(device):
        edition = build(
            recipe,
            source,
            out,
            walks=walks,
            scenes=scenes,
            splits=split,
            seed=seed,
            segmenter=segmenter,
            weights=weights,
            workers=workers,
            scheduler=scheduler,
            force=force,
        )
    print(edition.folder)
