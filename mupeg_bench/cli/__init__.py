"""The `mupeg` command. Commands import lazily, so that `--help` stays quick, and hold no logic."""

import sys

import typer

from mupeg_bench.cli import building, editions, methods, ranking, scoring

app = typer.Typer(
    help="Gait recognition with several people in view: build, load, score and rank.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for group in (methods, editions, building, scoring, ranking):
    app.add_typer(group.commands)


def main() -> None:
    from mupeg_eval.errors import InputError

    try:
        app()
    except (InputError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(2)
