"""The export formats, by name. A format's module is imported when the format is first used."""

from pkgutil import resolve_name
from typing import TYPE_CHECKING

from mupeg_eval.errors import InputError

if TYPE_CHECKING:  # `mupeg --help` lists the names, and must not wait for the loaders
    from mupeg_bench.exports.format import Format

FORMATS = {
    "truth": "mupeg_bench.exports.truth:TRUTH",
    "mp4": "mupeg_bench.exports.mp4:MP4",
    "mot": "mupeg_bench.exports.mot:MOT",
    "opengait": "mupeg_bench.exports.opengait.layout:OPENGAIT",
    "hf": "mupeg_bench.exports.hf:HF",
}


def find_format(name: str) -> "Format":
    """The format that is registered as `name`."""
    if name not in FORMATS:
        raise InputError(f"There is no export to {name!r}. Choose from {', '.join(FORMATS)}.")
    export_format: Format = resolve_name(FORMATS[name])
    return export_format
