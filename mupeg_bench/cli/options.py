"""Arguments that several commands share."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

Edition = Annotated[str, Argument(help="An edition's name, or a built folder.")]
Split = Annotated[str, Option(help="Which split.")]
Workers = Annotated[int | None, Option(min=1, help="Local processes.  [default: one a core]")]
Scheduler = Annotated[
    str | None, Option(metavar="ADDRESS", help="Run on this Dask cluster, over a shared folder.")
]
SubmissionArgument = Annotated[Path, Argument(help="A predictions.csv, a folder or a zip.")]
FormatOption = Annotated[str, Option("--format", help="terminal, markdown, latex or json.")]
JsonOption = Annotated[bool, Option("--json", help="Short for --format json.")]
