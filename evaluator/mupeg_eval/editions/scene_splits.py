"""Which split a scene belongs to, for files that were made on another than the one given."""

from collections.abc import Collection, Iterable, Sequence

from mupeg_eval.editions import gallery_for
from mupeg_eval.editions.edition import Edition
from mupeg_eval.errors import InputError


def splits_of(edition: Edition, scenes: Collection[str]) -> dict[str, str]:
    """The split of each of `scenes` that the edition has."""
    if not (wanted := set(scenes)):
        return {}
    shipped = (path.name for path in edition.folder.glob("truth/*") if path.is_dir())
    return {
        scene: split
        for split in edition.manifest.splits or shipped
        for scene in edition.scene_ids(split)
        if scene in wanted
    }


def refuse_other_splits(name: str, found: Iterable[str], given: Sequence[str]) -> None:
    """Say which splits to give, if the file `name` has probes of others than those `given`."""
    if others := sorted(split for split in set(found) - {*given} if split != gallery_for(split)):
        raise InputError(
            f"{name} has scenes that belong to {' and '.join(others)}, not to "
            f"{' or '.join(given)}. Give --split {' or --split '.join(others)}, or take them out."
        )
