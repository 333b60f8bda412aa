"""Gathers a split's composed scenes into shards, and writes its truth."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from operator import call
from pathlib import Path
from typing import Any

from mupeg_bench.editions.edition import BuiltEdition
from mupeg_bench.editions.shard import SceneHeader, StoredScene, scene_shapes
from mupeg_bench.editions.shard_writer import merge_shards
from mupeg_bench.editions.workspace import Workspace
from mupeg_bench.workers import Workers
from mupeg_builders.pipeline.tasks import SceneJob
from mupeg_eval import limits
from mupeg_eval.digests import digest_of
from mupeg_eval.editions.manifest import StoredFile, StoredSplit
from mupeg_eval.errors import InputError
from mupeg_eval.outputs.atomic import atomic_write
from mupeg_eval.scene_shapes import SHAPES_TABLE, write_shapes
from mupeg_eval.tables.rows import Row
from mupeg_eval.truth import read_truth, write_truth

SHARD_BYTES = 256 * 10**6
_VISIBLE_DIGITS = 4
_OBSTACLE = 0  # in place of a track id
_TABLES = ("gallery.csv", "people.csv", "tracks.csv.gz", SHAPES_TABLE)


def check_scorable(split: str, rows: int) -> None:
    """Say now, not after hours of work, that the evaluator would refuse so many true boxes."""
    if rows > limits.TABLE_LINES:
        factor = math.ceil(rows * limits.FACTOR / limits.TABLE_LINES)
        raise InputError(
            f"The truth of {split} may have {rows:,} rows, past the evaluator's limit of "
            f"{limits.TABLE_LINES:,}. Set MUPEG_LIMIT_FACTOR={factor} here and on any workers."
        )


def pack_split(
    workspace: Workspace,
    name: str,
    jobs: Sequence[SceneJob],
    gallery: Sequence[str],
    source_digest: str,
    workers: Workers,
) -> StoredSplit:
    """Write a split's truth and shards in parallel, and describe them for the manifest."""
    plan = jobs[0].split
    scenes = [StoredScene(job.path, job.scene.id) for job in jobs]
    truth = partial(_write_truth, jobs=jobs, gallery=gallery)
    split = pack_scenes(workspace, name, scenes, truth, source_digest, workers)
    return replace(split, role=plan.role, tuning=plan.tuning, is_open=plan.is_open)


def pack_scenes(
    workspace: Workspace,
    name: str,
    scenes: Sequence[StoredScene],
    truth: Callable[[Path], None],
    source_digest: str,
    workers: Workers,
    further_tables: Sequence[str] = (),
) -> StoredSplit:
    """Make a closed split of probes from shards of one scene each. `truth` fills its folder."""
    folder = workspace.folder
    tasks: list[Callable[[], Any]] = [partial(_digested_truth, folder / "truth" / name, truth)]
    for number, batch in enumerate(_batches(scenes)):
        path = f"shards/{name}-{number:03}.h5"
        tasks.append(partial(_write_shard, folder, path, workspace.scratch, batch))
    (frames, digest, boxes_digest), *shards = workers.map(call, tasks, f"packing {name}")
    scene_digests = [scene_digest for _, digests in shards for scene_digest in digests]
    tables = (*_TABLES, *further_tables)
    return StoredSplit(
        role="probe",
        tuning=False,
        frames=frames,
        digest=digest,
        boxes_digest=boxes_digest,
        masks_digest=digest_of(scene_digests),
        source_digest=source_digest,
        shards=[shard for shard, _ in shards],
        truth=[StoredFile.describe(folder, f"truth/{name}/{table}") for table in tables],
    )


def write_scenes_truth(
    folder: Path, scenes: Sequence[StoredScene], people: Iterable[Row], gallery: Sequence[str]
) -> None:
    """The tables that every split has. Boxes and shapes are read from the scenes."""
    tracks = (
        (scene.id, *row, round(visible, _VISIBLE_DIGITS))
        for scene in scenes
        for row, visible in zip(scene.tracks().tolist(), scene.visible().tolist(), strict=True)
    )
    write_truth(folder, gallery, people, tracks)
    write_shapes(folder, scene_shapes(scenes))


def lacks_shapes(split: StoredSplit) -> bool:
    """Whether a split was stored without the table of its scenes' lengths and sizes."""
    return not any(file.path.endswith(f"/{SHAPES_TABLE}") for file in split.truth)


def with_shapes(workspace: Workspace, name: str) -> StoredSplit:
    """Add the table of scenes to a finished split that was stored without it."""
    edition = BuiltEdition(workspace.folder, workspace.manifest)
    write_shapes(edition.truth_folder(name), scene_shapes(edition.scenes(name)))
    added = StoredFile.describe(edition.folder, f"truth/{name}/{SHAPES_TABLE}")
    return replace(edition.split(name), truth=[*edition.split(name).truth, added])


def _batches(scenes: Sequence[StoredScene]) -> Iterator[list[StoredScene]]:
    """The scenes of each shard."""
    batch: list[StoredScene] = []
    filled = 0
    for scene in scenes:
        size = scene.shard.stat().st_size
        if batch and filled + size > SHARD_BYTES:
            yield batch
            batch, filled = [], 0
        batch.append(scene)
        filled += size
    yield batch


def _write_shard(
    folder: Path, path: str, scratch: Path, scenes: Sequence[StoredScene]
) -> tuple[StoredFile, list[str]]:
    """Returns the shard, and the digest of each of its scenes' masks."""
    with atomic_write(folder / path, scratch) as shard:
        merge_shards(shard, [scene.shard for scene in scenes])
    described = StoredFile.describe(folder, path, [scene.id for scene in scenes])
    return described, [scene.masks_digest() for scene in scenes]


def _digested_truth(folder: Path, write: Callable[[Path], None]) -> tuple[int, str, str | None]:
    """Returns the number of frames, and the truth's two digests."""
    for leftover in folder.glob(".*.partial"):  # of a run that was killed here
        leftover.unlink()
    write(folder)
    truth = read_truth(folder)
    assert truth.shapes is not None
    return int(truth.shapes.frames.sum()), truth.digest, truth.boxes_digest


def _write_truth(folder: Path, jobs: Sequence[SceneJob], gallery: Sequence[str]) -> None:
    scenes = [StoredScene(job.path, job.scene.id) for job in jobs]
    people = (
        row
        for job, scene in zip(jobs, scenes, strict=True)
        for row in job.scene.truth_rows(_front_track(job, scene.header()))
    )
    write_scenes_truth(folder, scenes, people, gallery)


def _front_track(job: SceneJob, header: SceneHeader) -> int | None:
    if job.split.obstacles:
        return _OBSTACLE
    return None if header.front_to_back is None else header.front_to_back[0]
