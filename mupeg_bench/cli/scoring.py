"""Commands that score and rank submissions."""

import typer

commands = typer.Typer()
