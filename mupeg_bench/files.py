"""Folders that appear only when whole, digests, and the folder where editions and caches live."""

import hashlib
import json
import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import platformdirs

from mupeg_eval.errors import InputError
from mupeg_eval.files import writing


def home() -> Path:
    chosen = os.environ.get("MUPEG_HOME")
    return Path(chosen).expanduser() if chosen else platformdirs.user_cache_path("mupeg-bench")


@contextmanager
def whole_folder(path: Path) -> Iterator[Path]:
    """Yield a folder to fill. On success its content moves to `path`, which must hold nothing."""
    if path.exists() and (not path.is_dir() or any(path.iterdir())):
        raise InputError(f"{path} already holds something. Choose a new or empty folder.")
    path = path.resolve()
    partial = path.parent / f".{uuid.uuid4().hex}.partial"
    partial.mkdir(parents=True)
    try:
        yield partial
        if path.exists():
            # It may be someone's working directory, so it stays.
            for child in list(partial.iterdir()):
                shutil.move(child, path)
        else:
            partial.replace(path)
    finally:
        shutil.rmtree(partial, ignore_errors=True)


def write_json(path: Path, content: object) -> None:
    with writing(path) as file:
        file.write(json.dumps(content, indent=1) + "\n")


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def digest_of(*content: object) -> str:
    """SHA-256 of anything that JSON can hold."""
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()
