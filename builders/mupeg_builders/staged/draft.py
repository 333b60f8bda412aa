"""Names a draft by the code that makes it, since no frozen digest vouches for its scenes."""

import hashlib
from functools import cache
from pathlib import Path

import mupeg_bench
import mupeg_builders
from mupeg_eval.digests import digest_of

DRAFT_DIGITS = 12
_BUILDERS, _BENCH = (Path(package.__path__[0]) for package in (mupeg_builders, mupeg_bench))
_FOLDERS = (_BUILDERS / "simulator", _BUILDERS / "staged", _BENCH / "compositing")
_SUFFIXES = (".py", ".json", ".npz")


@cache
def draft_digest() -> str:
    """Of every file that decides a staged scene. It is the same wherever they are installed."""
    files = [path for folder in _FOLDERS for path in folder.rglob("*") if path.suffix in _SUFFIXES]
    # Git may change line ends.
    contents = (
        path.read_bytes().replace(b"\r\n", b"\n") for path in [*files, _BUILDERS / "draws.py"]
    )
    return digest_of(sorted(hashlib.sha256(data).hexdigest() for data in contents))[:DRAFT_DIGITS]
