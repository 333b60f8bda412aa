"""Stores real scenes as a split, and skips the work that an earlier run has done."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path

from mupeg_bench.editions.shard import StoredScene
from mupeg_bench.editions.shard_writer import write_scene
from mupeg_bench.editions.workspace import Workspace
from mupeg_bench.workers import Workers
from mupeg_builders.draws import Draws
from mupeg_builders.pipeline.fingerprints import content_digest
from mupeg_builders.pipeline.packing import pack_scenes, write_scenes_truth
from mupeg_builders.planning.pairing import draw_scene_id
from mupeg_builders.real_scenes.masks import write_masked
from mupeg_builders.real_scenes.people import RealScene
from mupeg_builders.real_scenes.street import Street
from mupeg_builders.sources.source import COPY_HINT
from mupeg_eval.digests import digest_of
from mupeg_eval.editions import STREET
from mupeg_eval.editions.manifest import StoredSplit
from mupeg_eval.errors import InputError, printable
from mupeg_eval.outputs.atomic import atomic_write
from mupeg_eval.truth.annotations import STORED_ANNOTATIONS, write_annotations


@dataclass(frozen=True)
class StreetRunner:
    """One run of the build of a `Street`."""

    street: Street
    scenes: Mapping[str, RealScene]  # in the order of their ids, which is no order at all
    workspace: Workspace
    workers: Workers

    @classmethod
    def of(cls, street: Street, workspace: Workspace, workers: Workers) -> "StreetRunner":
        """Name each scene by the seed and its footage, so that the name is no label."""
        paths = [*street.known_footage, *(scene.sequence.footage for scene in street.scenes)]
        digests = dict(
            zip(paths, workers.map(content_digest, paths, "checking scenes"), strict=True)
        )
        origins = {digests[path]: path for path in street.known_footage}
        scenes = {}
        for scene in street.scenes:
            footage = scene.sequence.footage
            if (digest := digests[footage]) in origins:
                copy = f"{footage} is the same footage as {origins[digest]}."
                is_known = origins[digest] in street.known_footage
                hint = COPY_HINT if is_known else "It would count twice. Leave one of the two out."
                raise InputError(f"{printable(copy)} {hint}")
            origins[digest] = footage
            scenes[draw_scene_id(Draws(workspace.manifest.seed or 0, STREET, digest or ""))] = scene
        return cls(street, dict(sorted(scenes.items())), workspace, workers)

    def run(self) -> dict[str, StoredSplit]:
        """Build the split. Returns it for the manifest, unless that has it whole already."""
        people = [scene.people for scene in self.scenes.values()]
        source_digest = digest_of(self._fingerprints, people, self.street.gallery)
        if self.workspace.holds(STREET, source_digest):
            return {}
        stored = self._encode()
        if self.street.masks_by:
            masked = {scene.shard.with_suffix(".masked"): scene for scene in stored}
            write_masked(masked, self.workers)
            stored = [StoredScene(path, scene.id) for path, scene in masked.items()]
        truth = partial(_write_truth, self.scenes, stored, self.street.gallery)
        split = pack_scenes(
            self.workspace, STREET, stored, truth, source_digest, self.workers, [STORED_ANNOTATIONS]
        )
        is_open, masks_by = self.street.is_open, self.street.masks_by
        return {STREET: replace(split, is_open=is_open, real_scenes=True, masks_by=masks_by)}

    @cached_property
    def _fingerprints(self) -> dict[str, str]:
        """A digest of all that each scene's shard is made from, which leaves out people's names."""
        return {name: scene.fingerprint(name) for name, scene in self.scenes.items()}

    def _encode(self) -> list[StoredScene]:
        folder = self.workspace.scratch / STREET
        stored = [
            StoredScene(folder / f"{fingerprint}.h5", name)
            for name, fingerprint in self._fingerprints.items()
        ]
        jobs = [(self.scenes[scene.id], scene) for scene in stored if not scene.shard.exists()]
        if faults := list(filter(None, self.workers.map(_encode_scene, jobs, "storing scenes"))):
            hint = "Then run the same command again: it keeps the work that is done."
            raise InputError("\n".join([*faults, hint]))
        return stored


def _encode_scene(job: tuple[RealScene, StoredScene]) -> str | None:
    """Returns what is wrong with the footage, so that one bad file does not stop the others."""
    scene, target = job
    try:
        with atomic_write(target.shard) as draft:
            write_scene(draft, target.id, scene.record())
    except InputError as error:
        return str(error)
    return None


def _write_truth(
    scenes: Mapping[str, RealScene], stored: list[StoredScene], gallery: list[str], folder: Path
) -> None:
    people = (row for name, scene in scenes.items() for row in scene.people_rows(name))
    write_scenes_truth(folder, stored, people, gallery)
    write_annotations(
        folder, (row for name, scene in scenes.items() for row in scene.annotation_rows(name))
    )
