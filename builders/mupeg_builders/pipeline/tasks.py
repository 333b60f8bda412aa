"""The work of a build, in tasks that a local pool and a cluster run alike.

A task reads the source and the scratch folder, and leaves whole files in the scratch folder.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from mupeg_bench.compositing.compositor import Composite, Layer, Obstacle, Order
from mupeg_bench.compositing.segmented_walk import SegmentedWalk
from mupeg_bench.editions.shard_writer import write_scene
from mupeg_builders.draws import Draws
from mupeg_builders.pipeline.cutouts import load_walk, save_walk
from mupeg_builders.pipeline.obstacles import place_obstacles
from mupeg_builders.pipeline.quality import record_quality, record_thumbnails
from mupeg_builders.planning.scene_plan import ScenePlan
from mupeg_builders.recipe import SplitPlan
from mupeg_builders.simulator.rendering.noise import with_noise
from mupeg_builders.sources.source import Source, Walk
from mupeg_eval.errors import InputError
from mupeg_eval.outputs.atomic import atomic_write


@dataclass(frozen=True)
class SceneJob:
    """A scene to compose, and the file in the scratch folder that will hold it."""

    scene: ScenePlan
    split: SplitPlan
    path: Path


@dataclass(frozen=True)
class RecordingTask:
    """Reads one recording, keeps some of its walks, and composes the scenes set in them."""

    source: Source
    order: Order
    scratch: Path
    cutouts: Mapping[str, Path]  # by walk id: where it is kept, or would be
    keep: Sequence[Walk] = ()
    jobs: Sequence[SceneJob] = ()


def run_task(task: RecordingTask) -> str | None:
    """Return what was wrong with the recording, so that one run reports every bad file."""
    try:
        for walk, footage in _walks(task):
            for job in task.jobs:
                if job.scene.background == walk:
                    _compose(task, job, footage)
    except InputError as error:
        return str(error)
    return None


def _walks(task: RecordingTask) -> Iterator[tuple[Walk, SegmentedWalk]]:
    """Yield each walk that the task needs, from its cut-out if an earlier task saved one."""
    backgrounds = [job.scene.background for job in task.jobs]
    wanted = {walk.id: walk for walk in [*task.keep, *backgrounds]}
    unread = []
    for walk in wanted.values():
        if task.cutouts[walk.id].exists():
            yield walk, load_walk(task.cutouts[walk.id])
        else:
            unread.append(walk)
    if not unread:
        return
    for walk, footage in task.source.read(unread):
        _check_not_blank(task.source, walk, footage)
        if not task.source.simulated:
            record_quality(task.scratch, walk, footage)
        if task.source.may_hold_copies:
            record_thumbnails(task.scratch, walk, footage, task.source.files(walk)[0].name)
        if walk in task.keep:
            save_walk(task.cutouts[walk.id], footage)
        yield walk, footage


def _check_not_blank(source: Source, walk: Walk, footage: SegmentedWalk) -> None:
    if not walk.may_be_blank and not any(mask.data.size for mask in footage.masks):
        files = " and ".join(map(str, source.files(walk)))
        raise InputError(
            f"{files}: the masks of walk {walk.id} are blank. Check that the file shows the "
            "person walking in those frames, or try another --segmenter."
        )


def _compose(task: RecordingTask, job: SceneJob, background: SegmentedWalk) -> None:
    scene = job.scene
    layers = _layers(task, scene, background)
    composite = Composite(layers, task.order, _obstacles(job, background), job.split.cut_out)
    labels = {"direction": scene.direction, "scenario": scene.background.scenario}
    record = composite.record([person.track for person in scene.people], labels)
    if background.noise:
        noisy = with_noise(record.frames, background.noise, Draws("noise", scene.id))
        record = replace(record, frames=noisy)
    with atomic_write(job.path) as partial:
        write_scene(partial, scene.id, record, task.source.codec)


def _layers(task: RecordingTask, scene: ScenePlan, background: SegmentedWalk) -> list[Layer]:
    """The background's walk, then the pasted ones, each mirrored if need be to go its way."""
    layers = [Layer(background, scene.people[0].start, scene.mirrored)]
    for person in scene.people[1:]:
        footage = load_walk(task.cutouts[person.walk.id])
        rightwards = background.heads_right ^ scene.mirrored ^ person.opposite
        layers.append(Layer(footage, person.start, mirror=footage.heads_right != rightwards))
    return layers


def _obstacles(job: SceneJob, background: SegmentedWalk) -> list[Obstacle]:
    if not job.split.obstacles:
        return []
    as_shown = background.mirrored() if job.scene.mirrored else background
    return place_obstacles(as_shown, job.split.obstacles, Draws("obstacles", job.scene.id))
