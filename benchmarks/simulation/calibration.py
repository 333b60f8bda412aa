"""How hard the people of `open-v2` are for `gei`, and how much the head alone gives away.

    python -m benchmarks.simulation.calibration [--one-body]

Tuning subjects walk alone, seen from the side. Probes have other days, outfits and cameras than the
gallery. They are filmed twice over: as the real people of KTH were, whose scores are the aim, and
as the edition films them. Only masks are drawn.
"""

from collections.abc import Callable
from copy import copy
from dataclasses import replace
from itertools import count
from typing import NamedTuple

import numpy as np
import typer
from scipy.spatial.distance import cdist
from scipy.stats import hypergeom, sem
from tabulate import tabulate

from mupeg_baselines.classic.templates import NO_WINDOWS, frames_used, mean_samples
from mupeg_bench.editions.scene_record import SceneMasks, SceneRecord
from mupeg_bench.views.silhouette import WIDTH
from mupeg_bench.views.view import TrackView
from mupeg_builders.draws import Draws
from mupeg_builders.endless.datasets import silhouettes_of
from mupeg_builders.recipe import parse_recipe, read_recipe
from mupeg_builders.simulator import FPS, Population
from mupeg_builders.simulator.common.exact import Floats
from mupeg_builders.simulator.places.framing import STEEPEST
from mupeg_builders.simulator.places.place import nth_place
from mupeg_builders.simulator.scene_filming import film_scene
from mupeg_builders.simulator.staging import Role, plan_routes, stage
from mupeg_builders.sources.source import Walk
from mupeg_builders.staged.plan import STEEPEST_SIDE_GALLERY, Shoot, StagedPlan
from mupeg_builders.staged.runner import roles_in
from mupeg_builders.staged.scripts import Part, Script

POOL = "dev"
GALLERY_SIZE, HEAD_GALLERY_SIZE = 25, 50
HEAD = slice(11 * WIDTH)  # the top 11 rows of a flattened energy image
PROBE_WALKS = {"normal": 2, "bag": 1, "coat": 1}  # of each subject
SQUARE_ON = np.radians(5)


def film_as_edition(shoot: Shoot, roles: list[Role], seed: int) -> SceneRecord:
    """Up to 30° from side-on, and behind whatever stands in the place."""
    place = nth_place(POOL, shoot.script.camera)
    (actor,) = stage(Draws(seed, "routes", shoot.key), place.floor, roles, "single")
    return film_scene(place, {1: actor}, Draws(), masks_only=True)


def film_as_kth(shoot: Shoot, roles: list[Role], seed: int) -> SceneRecord:
    """Straight across the picture, with nothing in the way."""
    place = nth_place(POOL, shoot.script.camera)
    floor = replace(place.floor, obstacles=())
    for attempt in count():
        draws = Draws(seed, "routes", shoot.key, attempt)
        (route,) = plan_routes(copy(draws), floor, roles, "single")
        if abs(np.sin(route.headings[0])) <= np.sin(SQUARE_ON):
            break
    (actor,) = stage(draws, floor, roles, "single")
    record = film_scene(place, {1: actor}, Draws(), masks_only=True)
    assert record.masks is not None
    return replace(record, masks=SceneMasks(record.masks.full, record.masks.full))


class Conditions(NamedTuple):
    """How walks are filmed, and how many of them are enrolled."""

    film: Callable[[Shoot, list[Role], int], SceneRecord]
    steepest_probe: float  # degrees of pitch
    gallery_walks: int


CONDITIONS = {
    "as KTH": Conditions(film_as_kth, STEEPEST_SIDE_GALLERY, gallery_walks=4),
    "as the edition": Conditions(film_as_edition, STEEPEST, gallery_walks=1),
}


class Experiment(NamedTuple):
    """The edition's tuning subjects, under one set of conditions."""

    plan: StagedPlan
    population: Population
    conditions: Conditions

    def energy_images(self, role: str, scenario: str, number: int) -> Floats:
        """The templates that `gei` makes of one new walk of each subject."""
        cameras = self._cameras(role)
        images = []
        for subject in self.plan.gallery("dev_gallery"):
            name = f"{subject}-calibration-{role}-{scenario}{number}"
            # Someone's gallery walks share a camera, as they share a day.
            camera = Draws(subject if role == "gallery" else name).choice(cameras)
            script = Script("single", camera, (Part(scenario, "side"),))
            shoot = Shoot(name, POOL, script, (Walk(name, subject, role, scenario, name),))
            roles = roles_in(shoot, self.plan.seed, self.population)
            record = self.conditions.film(shoot, roles, self.plan.seed)
            track = TrackView(name, 1, *silhouettes_of(record, 1))
            images.append(mean_samples(track, frames_used(track, NO_WINDOWS), FPS))
        return np.vstack(images)

    def _cameras(self, role: str) -> list[int]:
        first = self.plan.options.gallery_cameras
        numbers, steepest = range(first), float(STEEPEST_SIDE_GALLERY)
        if role == "probe":
            numbers = range(first, first + self.plan.options.probe_cameras)
            steepest = self.conditions.steepest_probe
        return [number for number in numbers if nth_place(POOL, number).camera.pitch <= steepest]


def rank_one(gallery: list[Floats], probes: list[Floats], size: int, part: slice) -> str:
    """The per cent named correctly, over every gallery of `size` subjects, and its standard error.

    Each array of `gallery` and of `probes` has one walk of every subject.
    """
    shares = []
    for walks in probes:
        distances = np.min([cdist(walks[:, part], known[:, part]) for known in gallery], axis=0)
        rivals = (distances < distances.diagonal()[:, None]).sum(axis=1)
        shares.append(hypergeom.pmf(0, len(walks) - 1, rivals, size - 1))  # that none is drawn
    by_subject = 100 * np.mean(shares, axis=0)
    return f"{by_subject.mean():.0f} ± {sem(by_subject):.0f}"


def main(one_body: bool = False) -> None:
    """Print the per cent of walks that are named correctly."""
    recipe = parse_recipe(read_recipe("open-v2"))
    plan = StagedPlan(recipe, recipe.seed)
    rows = []
    for name, conditions in CONDITIONS.items():
        experiment = Experiment(plan, plan.options.people.replace(one_body=one_body), conditions)
        walks = range(conditions.gallery_walks)
        gallery = [experiment.energy_images("gallery", "normal", number) for number in walks]
        probes = {
            scenario: [experiment.energy_images("probe", scenario, n) for n in range(walk_count)]
            for scenario, walk_count in PROBE_WALKS.items()
        }
        for enrolled in sorted({len(gallery), 1}, reverse=True):
            known = gallery[:enrolled]
            whole = [rank_one(known, walks, GALLERY_SIZE, slice(None)) for walks in probes.values()]
            head = rank_one(known, probes["normal"], HEAD_GALLERY_SIZE, HEAD)
            rows.append((name, enrolled, *whole, head))
    print(tabulate(rows, ("filmed", "gallery walks", *PROBE_WALKS, "head, normal"), "github"))


if __name__ == "__main__":
    typer.run(main)
