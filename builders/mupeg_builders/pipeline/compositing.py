"""Makes a build's scenes by cutting out single walks and laying them over one another."""

import shutil
import sys
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path

from mupeg_bench.nn.devices import map_on_device, segmenter_device
from mupeg_builders.pipeline.quality import write_quality_report
from mupeg_builders.pipeline.runner import Runner
from mupeg_builders.pipeline.tasks import RecordingTask, SceneJob, run_task
from mupeg_builders.planning.build_plan import BuildPlan
from mupeg_builders.planning.scene_plan import ScenePlan, walks_in
from mupeg_builders.sources.source import Walk
from mupeg_eval.editions.manifest import StoredSplit
from mupeg_eval.errors import InputError


class CompositingRunner(Runner[BuildPlan]):
    """One run of a build from a source of walks."""

    def run(self, scenes: Mapping[str, Sequence[ScenePlan]]) -> dict[str, StoredSplit]:
        """Also report on the masks of the walks that were read."""
        built = super().run(scenes)
        if summary := write_quality_report(self.workspace, self.plan.walks):
            print(summary, file=sys.stderr)
        return built

    def compose(self, jobs: list[SceneJob]) -> None:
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
        shutil.rmtree(self.workspace.scratch / "walks", ignore_errors=True)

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

    def _cutout_path(self, walk: Walk) -> Path:
        return self.workspace.scratch / "walks" / f"{self._source_digest('walk', [walk])}.npz"
