"""Gathers a split's composed scenes into shards, and writes its truth."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from mupeg_bench.files import whole_file
from mupeg_bench.store.manifest import StoredFile, StoredSplit
from mupeg_bench.store.shard import StoredScene, merge_shards
from mupeg_bench.store.workspace import Workspace
from mupeg_bench.verify import masks_digest
from mupeg_builders.tasks import SceneJob
from mupeg_eval.truth import read_truth, write_truth

SHARD_BYTES = 256 * 10**6


def pack_split(
    workspace: Workspace,
    name: str,
    jobs: Sequence[SceneJob],
    gallery: Sequence[str],
    source_digest: str,
) -> StoredSplit:
    folder, plan = workspace.folder, jobs[0].split
    shards = []
    for number, batch in enumerate(_batches(jobs)):
        path = f"shards/{name}-{number:03}.h5"
        with whole_file(folder / path, workspace.scratch) as partial:
            merge_shards(partial, [job.path for job in batch])
        shards.append(StoredFile.describe(folder, path, [job.scene.id for job in batch]))
    scenes = [StoredScene(job.path, job.scene.id) for job in jobs]
    headers = [scene.header() for scene in scenes]
    people = (
        row
        for job, header in zip(jobs, headers, strict=True)
        for row in job.scene.truth_rows(0 if plan.obstacles else header.front_to_back[0])
    )
    truth_folder = folder / "truth" / name
    write_truth(truth_folder, gallery, people, _track_rows(scenes))
    truth = read_truth(truth_folder)
    return StoredSplit(
        plan.role,
        plan.tuning,
        sum(header.frames for header in headers),
        truth.digest,
        truth.boxes_digest,
        masks_digest(scenes),
        source_digest,
        shards,
        [
            StoredFile.describe(folder, f"truth/{name}/{file.name}")
            for file in _tables(truth_folder)
        ],
    )


def _tables(folder: Path) -> list[Path]:
    return [folder / name for name in ("gallery.csv", "people.csv", "tracks.csv.gz")]


def _batches(jobs: Sequence[SceneJob]) -> Iterator[list[SceneJob]]:
    batch: list[SceneJob] = []
    filled = 0
    for job in jobs:
        size = job.path.stat().st_size
        if batch and filled + size > SHARD_BYTES:
            yield batch
            batch, filled = [], 0
        batch.append(job)
        filled += size
    yield batch


def _track_rows(scenes: Sequence[StoredScene]) -> Iterator[Sequence[object]]:
    for scene in scenes:
        for row, visible in zip(scene.tracks().tolist(), scene.visible().tolist(), strict=True):
            yield scene.id, *row, round(visible, 4)
