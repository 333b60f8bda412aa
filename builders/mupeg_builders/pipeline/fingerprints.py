"""Checks that a source's files are there, and fingerprints their content."""

import hashlib
from collections.abc import Sequence
from pathlib import Path

from mupeg_bench.media.recordings import frame_files
from mupeg_bench.workers import Workers
from mupeg_builders.sources.source import Source, Walk
from mupeg_eval.digests import digest_of, file_digest
from mupeg_eval.errors import InputError, printable


def check_present(source: Source, walks: Sequence[Walk]) -> None:
    """Name every missing file at once."""
    paths = {path for walk in walks if not source.is_optional(walk) for path in source.files(walk)}
    if missing := sorted(path for path in paths if not path.exists()):
        heading = f"{len(missing)} of the {len(paths)} files that the walks need are missing:"
        listing = [f"  {printable(str(path))}" for path in missing]
        raise InputError("\n".join([heading, *listing, source.layout]))


def fingerprint_walks(source: Source, walks: Sequence[Walk], workers: Workers) -> dict[str, str]:
    """By walk id: a digest that changes when the walk's files, or its place in them, do."""
    paths = list(dict.fromkeys(path for walk in walks for path in source.files(walk)))
    digests = workers.map(content_digest, paths, "checking sources")
    content = dict(zip(paths, digests, strict=True))
    source.check_contents(content)
    return {
        walk.id: digest_of([content[path] for path in source.files(walk)], source.settings(walk))
        for walk in walks
    }


def content_digest(path: Path) -> str | None:
    """Of a file or a folder of frames; None if there is neither."""
    if not path.is_dir():
        return file_digest(path) if path.exists() else None
    files = frame_files(path)
    return digest_of([(file.name, hashlib.sha256(file.read_bytes()).hexdigest()) for file in files])
