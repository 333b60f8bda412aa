"""Checks that a source's files are there, and fingerprints their content."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

from tqdm import tqdm

from mupeg_bench.files import digest_of, file_digest
from mupeg_bench.recordings import frame_files
from mupeg_builders.sources.source import Source, Walk
from mupeg_eval.errors import InputError, printable


def check_present(source: Source, walks: Sequence[Walk]) -> None:
    paths = {path for walk in walks if not source.is_optional(walk) for path in source.files(walk)}
    if missing := sorted(path for path in paths if not path.exists()):
        heading = f"{len(missing)} of the {len(paths)} files that the walks need are missing:"
        listing = [f"  {printable(str(path))}" for path in missing]
        raise InputError("\n".join([heading, *listing, source.layout]))


def stamp_recordings(source: Source, walks: Sequence[Walk]) -> dict[str, str]:
    """By walk id: a digest that changes when the walk's files, or its place in them, do."""

    @cache
    def content(path: Path) -> object:
        if path.is_dir():
            return [(file.name, file_digest(file)) for file in frame_files(path)]
        return file_digest(path) if path.exists() else None

    return {
        walk.id: digest_of([content(path) for path in source.files(walk)], source.settings(walk))
        for walk in tqdm(walks, "checking sources", delay=2)
    }
