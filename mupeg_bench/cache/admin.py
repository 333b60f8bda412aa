"""Lists and clears the cache."""

import json
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock, Timeout
from tabulate import tabulate

from mupeg_bench.home import home
from mupeg_eval.errors import InputError
from mupeg_eval.outputs.atomic import naming_full_disk, write_json

ABOUT = "about.json"
_KEY_DIGITS = 24


def cache_folder() -> Path:
    """The folder that holds all entries."""
    return home().absolute() / "views"


def entry_at(key: str) -> Path:
    """The folder of the entry whose content has this digest."""
    return cache_folder() / key[:_KEY_DIGITS]


def _lock_file(folder: Path) -> Path:
    return folder.with_suffix(".lock")


@contextmanager
def claim_entry(folder: Path, name: str, edition: str, split: str) -> Iterator[None]:
    """Claim an entry in order to write it. A whole one is read with no lock."""
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        _lock_file(folder).touch()
    except OSError as error:
        raise InputError(
            f"{name} of {split} is not cached yet, and {folder.parent} cannot be written "
            f"({error.strerror}). Set MUPEG_HOME to a folder that can."
        ) from error
    with FileLock(_lock_file(folder)), naming_full_disk(folder.parent):
        write_json(folder / ABOUT, {"name": name, "edition": edition, "split": split})
        yield


@dataclass(frozen=True)
class Entry:
    """One step's results for one split."""

    edition: str
    split: str
    name: str
    size: int  # in bytes
    folder: Path


def entries(edition: str | None = None) -> list[Entry]:
    """Those of the edition with this name, or of all."""
    found = [
        Entry(
            **json.loads(about.read_bytes()),
            size=sum(file.stat().st_size for file in about.parent.iterdir()),
            folder=about.parent,
        )
        for about in cache_folder().glob(f"*/{ABOUT}")
    ]
    chosen = [entry for entry in found if edition in (None, entry.edition)]
    return sorted(chosen, key=lambda entry: (entry.edition, entry.split, entry.name))


def list_cache(edition: str | None = None) -> str:
    """The table that `mupeg cache` prints."""
    rows = [
        (entry.edition, entry.split, entry.name, entry.size / 1e6) for entry in entries(edition)
    ]
    table = tabulate(rows, ["edition", "split", "what", "MB"], floatfmt=",.1f")
    return f"{table}\n\n{sum(row[3] for row in rows):,.1f} MB in {cache_folder()}"


def clear_cache(edition: str | None = None) -> str:
    """Delete entries, and say what that freed. Editions, submissions and weights are not cached."""
    freed = 0
    busy = 0
    for entry in entries(edition):
        try:
            with FileLock(_lock_file(entry.folder), blocking=False):
                shutil.rmtree(entry.folder)
            freed += entry.size
        except Timeout:
            busy += 1
    kept = f" Kept {busy} that another program is computing." if busy else ""
    return f"Freed {freed / 1e6:,.1f} MB.{kept}"
