"""Runs the steps of a build in order, and skips the work that an earlier run has done."""

import json
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Generic, Protocol, TypeVar

from mupeg_bench.editions.workspace import Workspace
from mupeg_bench.workers import Workers
from mupeg_builders.pipeline.packing import lacks_shapes, pack_split, with_shapes
from mupeg_builders.pipeline.tasks import SceneJob
from mupeg_builders.planning.scene_plan import ScenePlan, walks_in
from mupeg_builders.recipe import Recipe
from mupeg_builders.sources.source import Walk
from mupeg_eval.digests import digest_of
from mupeg_eval.editions.manifest import Manifest, StoredSplit
from mupeg_eval.editions.official import disagreements
from mupeg_eval.errors import InputError
from mupeg_eval.outputs.atomic import write_json


class Plan(Protocol):
    """What decides every scene of an edition."""

    @property
    def recipe(self) -> Recipe: ...

    @property
    def manifest(self) -> Manifest: ...

    def scenes(self, split: str) -> Sequence[ScenePlan]: ...

    def gallery(self, split: str) -> list[str]: ...


AnyPlan = TypeVar("AnyPlan", bound=Plan)


@dataclass(frozen=True)
class Runner(ABC, Generic[AnyPlan]):
    """One run of a build. A subclass says how scenes are made."""

    plan: AnyPlan
    workspace: Workspace
    fingerprints: dict[str, str]  # by walk id
    workers: Workers

    @abstractmethod
    def compose(self, jobs: list[SceneJob]) -> None:
        """Leave each job's scene at its path."""

    def run(self, scenes: Mapping[str, Sequence[ScenePlan]]) -> dict[str, StoredSplit]:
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

        self.compose([job for name in jobs for job in jobs[name] if not job.path.exists()])
        for name in jobs:
            packed[name] = self._pack(name, jobs[name], digests[name])

        updated = {name: packed[name] for name in unfinished}
        for name in scenes:
            if name not in unfinished and lacks_shapes(self.workspace.manifest.splits[name]):
                updated[name] = with_shapes(self.workspace, name)
        return updated

    def _source_digest(self, name: str, walks: Iterable[Walk]) -> str:
        """Scratch files are named by all that they are made from, so none is ever stale."""
        sources = sorted((walk.id, self.fingerprints[walk.id]) for walk in walks)
        return digest_of(self.plan.manifest.identity, name, sources)

    def _check_other_splits(self, scenes: Mapping[str, Sequence[ScenePlan]]) -> None:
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

    def _jobs(self, name: str, scenes: Sequence[ScenePlan]) -> list[SceneJob]:
        split = self.plan.recipe.splits[name]
        return [SceneJob(scene, split, self._scene_path(scene)) for scene in scenes]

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
