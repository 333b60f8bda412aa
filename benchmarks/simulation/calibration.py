"""How hard the people of `open-v2` are for `gei`, and how much the head alone gives away.

    python -m benchmarks.simulation.calibration [--seed 3] [--subjects 50] [--rounds 3]

It films the masks of the edition's own `dev_gallery`, and of the side views of its `dev_original`.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated, NamedTuple

import numpy as np
import typer
from numpy.typing import NDArray
from scipy.spatial.distance import cdist
from scipy.stats import hypergeom
from tabulate import tabulate

from mupeg_baselines.classic.templates import NO_WINDOWS, frames_used, mean_samples
from mupeg_bench.views.silhouette import WIDTH
from mupeg_bench.views.view import TrackView
from mupeg_builders.endless.datasets import silhouettes_of
from mupeg_builders.recipe import parse_recipe, read_recipe
from mupeg_builders.simulator import FPS, SCENARIOS
from mupeg_builders.simulator.common.exact import Floats
from mupeg_builders.staged.plan import StagedPlan, StagedScene
from mupeg_builders.staged.runner import record_of

GALLERY_SIZE, HEAD_GALLERY_SIZE = 25, 50
WHOLE = slice(None)
HEAD = slice(11 * WIDTH)  # the top 11 rows of a flattened energy image


class Walks(NamedTuple):
    """Each walk's subject, and the template that `gei` makes of it."""

    subjects: NDArray[np.str_]
    templates: Floats


def film(plan: StagedPlan, scenes: Sequence[StagedScene]) -> Walks:
    """Each scene shows one person."""
    options = plan.options
    templates = []
    for scene in scenes:
        record = record_of(scene, plan.seed, options.people, options.size, masks_only=True)
        track = TrackView(scene.id, 1, *silhouettes_of(record, 1))
        templates.append(mean_samples(track, frames_used(track, NO_WINDOWS), FPS))
    subjects = [scene.people[0].walk.subject for scene in scenes]
    return Walks(np.array(subjects), np.vstack(templates))


def rank_one(gallery: Walks, probes: Walks, size: int, part: slice) -> str:
    """The per cent named correctly, over every gallery of `size` subjects, and its standard error.

    The error allows for a subject's probes being alike.
    """
    enrolled = np.unique(gallery.subjects)
    to_walks = cdist(probes.templates[:, part], gallery.templates[:, part])
    distances = np.stack([to_walks[:, gallery.subjects == s].min(axis=1) for s in enrolled], axis=1)
    is_own = probes.subjects[:, None] == enrolled
    rivals = (distances < distances[is_own][:, None]).sum(axis=1)
    shares = 100 * hypergeom.pmf(0, len(enrolled) - 1, rivals, size - 1)  # that none is drawn
    error = np.linalg.norm((shares - shares.mean()) @ is_own) / len(shares)
    return f"{shares.mean():.0f} ± {error:.0f}"


def side_views(scenes: Sequence[StagedScene], scenario: str) -> list[StagedScene]:
    """Those of the scenes that show this scenario from the side."""
    return [scene for scene in scenes if scene.shoot.script.parts[0][:2] == (scenario, "side")]


def main(
    seed: Annotated[int | None, typer.Option(help="Another seed has other subjects.")] = None,
    subjects: Annotated[int, typer.Option(min=HEAD_GALLERY_SIZE, help="Fewer are quicker.")] = 100,
    rounds: Annotated[int, typer.Option(min=1, help="Times as many probes as it has.")] = 1,
    one_body: bool = False,
) -> None:
    """Print the per cent of walks that are named correctly."""
    recipe = parse_recipe(read_recipe("open-v2"))
    usual = StagedPlan(recipe, recipe.seed).options
    staging = usual.model_dump() | {
        "dev": subjects,
        "pair_scenes": rounds * usual.pair_scenes,
        "population": {"one_body": one_body},
    }
    plan = StagedPlan(replace(recipe, staging=staging), recipe.seed if seed is None else seed)

    gallery = film(plan, plan.scenes("dev_gallery"))
    originals = plan.scenes("dev_original")
    probes = {scenario: film(plan, side_views(originals, scenario)) for scenario in SCENARIOS}
    scores = [rank_one(gallery, walks, GALLERY_SIZE, WHOLE) for walks in probes.values()]
    head = rank_one(gallery, probes["normal"], HEAD_GALLERY_SIZE, HEAD)
    row = [sum(len(walks.subjects) for walks in probes.values()), *scores, head]
    print(tabulate([row], ("probes", *SCENARIOS, "the head, normal"), "github"))


if __name__ == "__main__":
    typer.run(main)
