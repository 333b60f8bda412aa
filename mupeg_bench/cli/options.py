"""Arguments that several commands share."""

from typing import Annotated

from typer import Argument, Option

Edition = Annotated[str, Argument(help="An edition's name, or a built folder.")]
Split = Annotated[str, Option(help="Which split.")]
Workers = Annotated[int | None, Option(min=1, help="Local processes.  [default: one a core]")]
Scheduler = Annotated[
    str | None, Option(metavar="ADDRESS", help="Run on this Dask cluster, over a shared folder.")
]
