"""Writes a split in the forms that other tools read."""

import shutil
from collections.abc import Callable
from pathlib import Path

from mupeg_bench.edition import Edition, EditionName
from mupeg_bench.fetching import obtain
from mupeg_bench.files import whole_folder
from mupeg_bench.store.shard import MEND
from mupeg_eval.errors import InputError


def _truth(edition: Edition, split: str, out: Path) -> None:
    folder = edition.truth_folder(split)
    for file in edition.split(split).truth:
        if fault := file.fault(edition.folder, checksum=True):
            raise InputError(f"{fault} {MEND}")
        shutil.copyfile(folder / Path(file.path).name, out / Path(file.path).name)


EXPORTS: dict[str, Callable[[Edition, str, Path], None]] = {"truth": _truth}


def export(edition: EditionName, split: str, to: str, out: Path) -> None:
    if to not in EXPORTS:
        raise InputError(f"There is no export to {to!r}. Choose from {', '.join(EXPORTS)}.")
    with whole_folder(out) as partial:
        EXPORTS[to](obtain(edition, [split]), split, partial)
