"""Runs the steps of a build in order, and skips the work that an earlier run has done."""

import json
import shutil
import sys
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from mupeg_bench.editions.workspace import Workspace
from mupeg_bench.nn.devices import map_on_device, segmenter_device
from mupeg_bench.workers import Workers
from mupeg_builders.pipeline.packing import lacks_shapes, pack_split, with_shapes
from mupeg_builders.pipeline.quality import write_quality_report
from mupeg_builders.pipeline.tasks import RecordingTask, SceneJob, run_task
from mupeg_builders.planning.build_plan import BuildPlan
from mupeg_builders.planning.scene_plan import ScenePlan, walks_in
from mupeg_builders.sources.source import Walk
from mupeg_eval.digests import digest_of
from mupeg_eval.editions.manifest import StoredSplit
from mupeg_eval.editions.official import disagreements
from mupeg_eval.errors import InputError
from mupeg_eval.outputs.atomic import write_json


@dataclass(frozen=True)
class Runner:
    """One run of a build."""

    plan: BuildPlan
    workspace: Workspace
    fingerprints: dict[str, str]  # by walk id
    workers: Workers

    def run(self, scenes: dict[str, list[ScenePlan]]) -> dict[str, StoredSplit]:
        """Build the splits that `scenes` names. Returns those that the manifest must be given."""
        self._check_other_splits(scenes)
        digests = {name: self._source_digest(name, walks_in(scenes[name])) for name in scenes}
        unfinished = [name for name in scenes if not self.workspace.holds(name, digests[name])]
        packed = {
            name: split
            for name in unfinished
            if (split := self._packed_before(name, digests[name]))
        }
        jobs = {name: self._jobs(name, scenes[name]) for name in unfinished if name not in packed}

        self._compose([job for name in jobs for job in jobs[name] if not job.path.exists()])
        shutil.rmtree(self.workspace.scratch / "walks", ignore_errors=True)
        for name in jobs:
            packed[name] = self._pack(name, jobs[name], digests[name])
        if summary := write_quality_report(self.workspace, self.plan.walks):
            print(summary, file=sys.stderr)

        updated = {name: packed[name] for name in unfinished}
        for name in scenes:
            if name not in unfinished and lacks_shapes(self.workspace.manifest.splits[name]):
                updated[name] = with_shapes(self.workspace, name)
        return updated

    def _source_digest(self, name: str, walks: Iterable[Walk]) -> str:
        """Scratch files are named by all that they are made from, so none is ever stale."""
        sources = sorted((walk.id, self.fingerprints[walk.id]) for walk in walks)
        return digest_of(self.plan.manifest.identity, name, sources)

    def _check_other_splits(self, scenes: dict[str, list[ScenePlan]]) -> None:
        """A split added after the table of walks has changed would not go with the gallery."""
        for name, split in self.workspace.manifest.splits.items():
            if name in scenes or split.real_scenes:
                continue
            stored = [scene for shard in split.shards for scene in shard.scenes]
            if stored != [scene.id for scene in self.plan.scenes(name)]:
                raise self.workspace.mismatch(name)

    def _packed_before(self, name: str, source_digest: str) -> StoredSplit | None:
        """The split, if an interrupted run got as far as packing it."""
        checkpoint = self._checkpoint_path(source_digest)
        if not checkpoint.exists():
            return None
        split = StoredSplit.parse(name, json.loads(checkpoint.read_bytes()))
        return None if split.faults(self.workspace.folder, checksum=True) else split

    def _jobs(self, name: str, scenes: list[ScenePlan]) -> list[SceneJob]:
        split = self.plan.recipe.splits[name]
        return [SceneJob(scene, split, self._scene_path(scene)) for scene in scenes]

    def _compose(self, jobs: list[SceneJob]) -> None:
        """Segment the recordings that have a walk to paste; then compose, a recording a task."""
        pasted_from = {person.walk.recording for job in jobs for person in job.scene.people[1:]}
        to_cut_out: dict[str, list[Walk]] = defaultdict(list)
        needed = walks_in(job.scene for job in jobs)
        unread = [walk for walk in needed if not self._cutout_path(walk).exists()]
        for walk in unread:
            if walk.recording in pasted_from:
                to_cut_out[walk.recording].append(walk)
        set_in: dict[str, list[SceneJob]] = defaultdict(list)
        for job in jobs:
            set_in[job.scene.background.recording].append(job)
        self.plan.source.segmenter.announce(walks=len(unread))
        self._run([self._task(walks, []) for walks in to_cut_out.values()], "cutting out walks")
        self._run([self._task([], its_jobs) for its_jobs in set_in.values()], "composing scenes")

    def _task(self, keep: list[Walk], jobs: list[SceneJob]) -> RecordingTask:
        walks = [*keep, *walks_in(job.scene for job in jobs)]
        return RecordingTask(
            source=self.plan.source.narrowed(walks),
            order=self.plan.recipe.order,
            scratch=self.workspace.scratch,
            cutouts={walk.id: self._cutout_path(walk) for walk in walks},
            keep=keep,
            jobs=jobs,
        )

    def _run(self, tasks: list[RecordingTask], label: str) -> None:
        if self.plan.source.uses_segmenter:
            results = map_on_device(segmenter_device(), self.workers, run_task, tasks, label)
        else:
            results = self.workers.map(run_task, tasks, label)
        if faults := [fault for fault in results if fault]:
            hint = "Then run the same command again: it keeps the work that is done."
            raise InputError("\n".join([*dict.fromkeys(faults), hint]))

    def _pack(self, name: str, jobs: list[SceneJob], source_digest: str) -> StoredSplit:
        gallery = self.plan.gallery(name)
        split = pack_split(self.workspace, name, jobs, gallery, source_digest, self.workers)
        if faults := disagreements(self.plan.manifest, name, split):
            hint = "Fetch it from a mirror, and report this as a fault of ours."
            raise InputError("\n".join([*faults, hint]))
        write_json(self._checkpoint_path(source_digest), split.as_entry())
        for job in jobs:
            job.path.unlink()
        return split

    def _checkpoint_path(self, source_digest: str) -> Path:
        return self.workspace.scratch / f"{source_digest}.json"

    def _scene_path(self, scene: ScenePlan) -> Path:
        digest = self._source_digest(scene.id, walks_in([scene]))
        return self.workspace.scratch / "scenes" / f"{digest}.h5"

    def _cutout_path(self, walk: Walk) -> Path:
        return self.workspace.scratch / "walks" / f"{self._source_digest('walk', [walk])}.npz"
