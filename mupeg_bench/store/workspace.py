"""Adding splits to an edition's folder: one writer at a time, and never over another edition."""

import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from filelock import FileLock, Timeout

from mupeg_bench.store.manifest import MANIFEST, Manifest, StoredSplit
from mupeg_eval.errors import InputError

UNFINISHED = ".unfinished"


@dataclass
class Workspace:
    folder: Path
    manifest: Manifest  # with the splits that were already finished

    @property
    def scratch(self) -> Path:
        """Holds what lets interrupted work go on. It is removed once the work is done."""
        return _scratch(self.folder, self.manifest)

    def finish(self, splits: dict[str, StoredSplit]) -> None:
        self.manifest = replace(self.manifest, splits={**self.manifest.splits, **splits})
        if splits:
            self.manifest.write(self.folder)
        shutil.rmtree(self.folder / UNFINISHED)


@contextmanager
def open_workspace(folder: Path, wanted: Manifest) -> Iterator[Workspace]:
    """Claim `folder` for the edition that `wanted` describes, apart from its splits."""
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file. Choose a folder for the edition.")
    _check_owner(folder, wanted)
    folder.mkdir(parents=True, exist_ok=True)
    lock = FileLock(folder / ".lock")
    try:
        lock.acquire(timeout=0)
    except Timeout:
        print(f"Waiting for another process that is writing {folder}", file=sys.stderr)
        lock.acquire()
    try:
        _check_owner(folder, wanted)
        workspace = Workspace(folder, replace(wanted, splits={}))
        if (folder / MANIFEST).exists():
            workspace.manifest = Manifest.read(folder)
        workspace.scratch.mkdir(parents=True, exist_ok=True)
        yield workspace
    finally:
        lock.release()


def _scratch(folder: Path, manifest: Manifest) -> Path:
    return folder / UNFINISHED / manifest.identity[:12]


def _check_owner(folder: Path, wanted: Manifest) -> None:
    if (folder / MANIFEST).exists():
        found = Manifest.read(folder)
        if found.identity != wanted.identity:
            how = " from another recipe or seed" if found.edition == wanted.edition else ""
            raise InputError(
                f"{folder} already holds {found.edition}{how}. Choose another folder with --out, "
                "or delete this one first."
            )
    elif not _scratch(folder, wanted).exists():
        for path in (folder / name for name in ("shards", "truth", "quality")):
            if path.exists():
                raise InputError(
                    f"{path} exists and is not part of this edition. Choose another folder with "
                    "--out, or move it away."
                )
