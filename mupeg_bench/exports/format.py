"""What an export format is."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from mupeg_bench.edition import EditionName
from mupeg_bench.executor import Workers
from mupeg_bench.scenes import Scenes, load
from mupeg_eval.files import writing
from mupeg_eval.rows import write_rows


@dataclass(frozen=True)
class Request:
    edition: EditionName
    split: str
    inputs: str
    labels: bool
    workers: Workers

    def scenes(self) -> Scenes:
        """Formats read through the loader, so that its rules on tiers and labels are theirs."""
        return load(self.edition, self.split, self.inputs, self.labels)


@dataclass(frozen=True)
class Format:
    write: Callable[[Request, Path], str]  # fills a folder, and says what is in it
    tiers: tuple[str, ...]  # those that it can hold, the default first


def write_scene_table(scenes: Scenes, out: Path) -> None:
    """scenes.csv, and subjects.csv where the loader gives subjects."""
    with writing(out / "scenes.csv") as stream:
        each = map(scenes.scene, range(len(scenes)))
        rows = ((scene.id, scene.people, *scene.shape, scene.fps) for scene in each)
        write_rows(stream, ["scene", "people", "frames", "height", "width", "fps"], rows)
    if scenes.subjects is not None:
        with writing(out / "subjects.csv") as stream:
            named = ((scene, *it) for scene, its in scenes.subjects.items() for it in its.items())
            write_rows(stream, ["scene", "track", "subject"], named)


def summary(scenes: Scenes) -> str:
    labels = "without" if scenes.subjects is None else "with"
    return f"Wrote {len(scenes):,} scenes at tier {scenes.inputs}, {labels} their subjects."
