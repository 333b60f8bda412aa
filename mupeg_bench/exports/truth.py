"""The folder that the standalone evaluator needs."""

import shutil
from pathlib import Path

from mupeg_bench.exports.format import Format, Request
from mupeg_bench.fetching import obtain
from mupeg_bench.store.shard import MEND
from mupeg_eval.errors import InputError


def _write(request: Request, out: Path) -> str:
    edition = obtain(request.edition, [request.split])
    folder = edition.truth_folder(request.split)
    for file in edition.split(request.split).truth:
        if fault := file.fault(edition.folder, checksum=True):
            raise InputError(f"{fault} {MEND}")
        shutil.copyfile(folder / Path(file.path).name, out / Path(file.path).name)
    return "Wrote the truth. It is for scoring: keep it from the method."


TRUTH = Format(_write, ("boxes",))
