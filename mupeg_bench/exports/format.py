"""What an export format is."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from mupeg_bench.editions.edition import EditionName
from mupeg_bench.scenes import Scenes, load
from mupeg_bench.workers import Workers
from mupeg_eval.outputs.atomic import atomic_text
from mupeg_eval.tables.rows import write_rows


@dataclass(frozen=True)
class Options:
    """The choices that only some formats take. Each is None unless the user made it.

    Attributes:
        detections: Whether to add public detections. By default they are added if they can be.
        tracks: A bundled tracker's name, or the path of tracks, to follow at tier `video`.
        windows: Whether to add each window of the probes.
    """

    detections: bool | None = None
    tracks: str | None = None
    windows: bool | None = None


@dataclass(frozen=True)
class Request:
    """What the user asked to export."""

    edition: EditionName
    splits: Sequence[str]
    inputs: str
    labels: bool
    workers: Workers
    options: Options

    def load(self) -> list[Scenes]:
        """Formats read through the loader, so that its rules on tiers and labels are theirs."""
        return [load(self.edition, split, self.inputs, self.labels) for split in self.splits]


@dataclass(frozen=True)
class Format:
    """A form that another tool reads.

    Attributes:
        write: Fills an empty folder, and returns a sentence on what is in it.
        tiers: The tiers that it can hold, the default first.
        options: The fields of `Options` that it reads.
    """

    write: Callable[[Request, Path], str]
    tiers: tuple[str, ...]
    options: tuple[str, ...] = ()


def write_scene_table(splits: Sequence[Scenes], out: Path) -> None:
    """scenes.csv, and subjects.csv where the loader gives subjects.

    An open split's `people` is blank.
    """
    rows = (
        (scene.id, "" if scenes.is_open else scene.people, *scene.shape, scene.fps, scenes.split)
        for scenes in splits
        for scene in map(scenes.scene, range(len(scenes)))
    )
    with atomic_text(out / "scenes.csv") as stream:
        write_rows(stream, ["scene", "people", "frames", "height", "width", "fps", "split"], rows)
    labels = [
        (scene, track, subject)
        for scenes in splits
        for scene, people in (scenes.subjects or {}).items()
        for track, subject in people.items()
    ]
    if labels:
        with atomic_text(out / "subjects.csv") as stream:
            write_rows(stream, ["scene", "track", "subject"], labels)


def summary(splits: Sequence[Scenes]) -> str:
    """A sentence on each split that was written."""
    return " ".join(
        f"Wrote {len(scenes):,} scenes of {scenes.split} at tier {scenes.inputs}, "
        f"{'without' if scenes.subjects is None else 'with'} their subjects."
        for scenes in splits
    )
