"""Lists and clears the cache."""

import json
import shutil
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock, Timeout
from tabulate import tabulate

from mupeg_bench.files import home

ABOUT = "about.json"


def cache_folder() -> Path:
    return home().absolute() / "views"


def lock_of(folder: Path) -> Path:
    return folder.with_suffix(".lock")


@dataclass(frozen=True)
class Entry:
    edition: str
    split: str
    name: str
    size: int
    folder: Path


def entries(edition: str | None = None) -> list[Entry]:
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
    rows = [(it.edition, it.split, it.name, it.size / 1e6) for it in entries(edition)]
    table = tabulate(rows, ["edition", "split", "what", "MB"], floatfmt=",.1f")
    return f"{table}\n\n{sum(row[3] for row in rows):,.1f} MB in {cache_folder()}"


def clear_cache(edition: str | None = None) -> str:
    """Editions, submissions and trained weights are not cached, and stay."""
    freed, busy = 0, 0
    for entry in entries(edition):
        try:
            with FileLock(lock_of(entry.folder), blocking=False):
                shutil.rmtree(entry.folder)
            freed += entry.size
        except Timeout:
            busy += 1
    kept = f" Kept {busy} that another program is computing." if busy else ""
    return f"Freed {freed / 1e6:,.1f} MB.{kept}"
