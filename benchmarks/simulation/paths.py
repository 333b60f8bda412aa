"""Compares the routes of open-v2's tuning street with real pedestrians', and plots some.

python -m benchmarks.simulation.paths UCY PLOT.png
"""

from itertools import groupby
from pathlib import Path

import numpy as np
import typer
from matplotlib.figure import Figure
from tabulate import tabulate

from mupeg_builders.draws import Draws
from mupeg_builders.recipe import parse_recipe, read_recipe
from mupeg_builders.simulator.authoring.fit_paths import SCENES, read_parties
from mupeg_builders.simulator.authoring.path_statistics import (
    SAMPLE_SECONDS,
    Track,
    measure_parties,
)
from mupeg_builders.simulator.motion.gait import TICKS_PER_SECOND
from mupeg_builders.simulator.places.place import nth_place
from mupeg_builders.simulator.routes.route import Route
from mupeg_builders.simulator.staging import plan_routes
from mupeg_builders.simulator.world.floor import Floor
from mupeg_builders.staged.plan import StagedPlan
from mupeg_builders.staged.runner import roles_in

SAMPLE_TICKS = round(SAMPLE_SECONDS * TICKS_PER_SECOND)
PLOT_SHAPE = (3, 4)
SHARES = ("party_size", "stands")  # whose means say more than their quartiles

Street = tuple[Floor, list[list[Route]]]  # party by party


def plan_streets() -> list[Street]:
    """Every scene of `dev_street`."""
    recipe = parse_recipe(read_recipe("open-v2"))
    plan = StagedPlan(recipe, recipe.seed)
    streets = []
    for scene in plan.scenes("dev_street"):
        shoot = scene.shoot
        floor = nth_place(shoot.pool, shoot.script.camera).floor
        roles = roles_in(shoot, plan.seed, plan.options.people)
        routes = plan_routes(Draws(plan.seed, "routes", shoot.key), floor, roles, "street")
        parties = groupby(zip(roles, routes, strict=True), lambda pair: pair[0].party)
        streets.append((floor, [[route for _, route in party] for _, party in parties]))
    return streets


def plot(streets: list[Street], out: Path) -> None:
    """Seen from above, with a colour for each party and a dot for each sample."""
    figure = Figure(figsize=(16, 12), layout="tight")
    for axes, (floor, parties) in zip(figure.subplots(*PLOT_SHAPE).flat, streets, strict=False):
        axes.fill(*floor.whole.corners.T, color="0.92")
        for obstacle in floor.obstacles:
            axes.fill(*obstacle.footprint.corners.T, color="0.3")
        for number, party in enumerate(parties):
            for route in party:
                points = route.positions[route.scene][::SAMPLE_TICKS]
                axes.plot(*points.T, ".-", color=f"C{number}")
                axes.plot(*points[-1], "o", color=f"C{number}")
        axes.set_aspect("equal", "datalim")
    figure.savefig(out)


def summary(name: str, values: np.ndarray) -> str:
    """The mean, or else the quartiles."""
    figures = [values.mean()] if name in SHARES else np.quantile(values, [0.25, 0.5, 0.75])
    return " / ".join(f"{figure:.2f}" for figure in figures)


def main(ucy: Path, out: Path) -> None:
    """Print each statistic of the real and the planned paths, and write the plot to OUT."""
    streets = plan_streets()
    real = measure_parties(party for scene in SCENES for party in read_parties(ucy / scene))
    planned = measure_parties(
        [Track(0, route.positions[route.scene][::SAMPLE_TICKS]) for route in party]
        for _, parties in streets
        for party in parties
    )
    rows = [(name, summary(name, real[name]), summary(name, planned[name])) for name in real]
    print(tabulate(rows, ["statistic", "real", "planned"], disable_numparse=True))
    plot(streets, out)


if __name__ == "__main__":
    typer.run(main)
