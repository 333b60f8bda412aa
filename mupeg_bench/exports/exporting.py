"""What `mupeg export` does, whatever the format."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from mupeg_bench.editions.edition import EditionName, default_split
from mupeg_bench.exports.format import Options, Request
from mupeg_bench.exports.registry import FORMATS, find_format
from mupeg_bench.hub.fetching import obtain
from mupeg_bench.workers import open_workers
from mupeg_eval.errors import InputError
from mupeg_eval.outputs.destination import Destination


def export(
    edition: EditionName,
    splits: Sequence[str],
    to: str,
    out: Path,
    inputs: str | None = None,
    labels: bool = False,
    workers: int | None = None,
    force: bool = False,
    **choices: Any,
) -> str:
    """Fill `out`, and return a line on what it holds. With no `splits`, the default is meant.

    `choices` are the fields of `Options`.
    """
    options = Options(**choices)
    _check_options(to, options)
    inputs = _chosen_tier(to, inputs, options)
    splits = _chosen_splits(edition, splits)
    command = f"mupeg export --to {to}" + "".join(f" --split {split}" for split in splits)
    destination = Destination(out, command, force, exclusive=True)
    with destination.draft() as draft, open_workers(workers) as pool:
        return find_format(to).write(Request(edition, splits, inputs, labels, pool, options), draft)


def _check_options(to: str, options: Options) -> None:
    for option, value in vars(options).items():
        if value is not None and option not in find_format(to).options:
            takers = (name for name in FORMATS if option in find_format(name).options)
            raise InputError(
                f"An export to {to} has no {option}. That option goes with --to {next(takers)}."
            )


def _chosen_tier(to: str, inputs: str | None, options: Options) -> str:
    if options.tracks is not None:
        if inputs not in (None, "video"):
            raise InputError(
                "An export along --tracks is at tier video, and has silhouettes. Leave out "
                "--inputs or --tracks."
            )
        return "video"
    tiers = find_format(to).tiers
    if inputs and inputs not in tiers:
        takes_tracks = "tracks" in find_format(to).options
        raise InputError(
            f"An export to {to} cannot be of tier {inputs!r}"
            f"{' without --tracks' if takes_tracks and inputs == 'video' else ''}. "
            f"Give --inputs {' or '.join(tiers)}, or leave it out."
        )
    return inputs or tiers[0]


def _chosen_splits(edition: EditionName, splits: Sequence[str]) -> list[str]:
    if "all" in splits:
        return sorted(obtain(edition, ["all"]).manifest.splits)
    return sorted(set(splits)) or [default_split(edition)]
