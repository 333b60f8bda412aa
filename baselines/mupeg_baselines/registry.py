"""Baselines by name. A new one is one file and one line here."""

from pkgutil import resolve_name

from mupeg_baselines.baseline import Baseline
from mupeg_eval.errors import InputError

BASELINES = {
    "gei": "mupeg_baselines.gei:BASELINE",
    "gei-reconstructed": "mupeg_baselines.gei_reconstructed:BASELINE",
    "boxes-only": "mupeg_baselines.boxes_only:BASELINE",
    "colour": "mupeg_baselines.colour:BASELINE",
    "hofmann-gei": "mupeg_baselines.hofmann.baselines:HOFMANN_GEI",
    "hofmann-colour": "mupeg_baselines.hofmann.baselines:HOFMANN_COLOUR",
    "blob-gei": "mupeg_baselines.hofmann.baselines:BLOB_GEI",
    "blob-colour": "mupeg_baselines.hofmann.baselines:BLOB_COLOUR",
    "segmented-gei": "mupeg_baselines.segmented_gei:BASELINE",
}


def find_baseline(name: str) -> Baseline:
    if name not in BASELINES:
        raise InputError(f"There is no baseline {name!r}. Choose from {', '.join(BASELINES)}.")
    baseline: Baseline = resolve_name(BASELINES[name])
    return baseline
