"""Measures the simulator, for docs/reference/simulator.md.

    python benchmarks/simulator.py gait | recognition | picture

No test subject of `open-v1` is drawn here.
"""

import json
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace
from typing import cast

import numpy as np
import typer
from numpy.typing import NDArray
from PIL import Image
from tabulate import tabulate

from mupeg_baselines.classic.templates import Gallery, Templates, frames_used, mean_samples
from mupeg_baselines.colour import histogram
from mupeg_bench.compositing.compositor import Composite, Layer
from mupeg_bench.compositing.segmented_walk import SegmentedWalk
from mupeg_bench.scenes import Scene
from mupeg_bench.views.silhouette import align_track
from mupeg_builders.draws import Draws
from mupeg_builders.simulator import FPS, SCENARIOS, render_walk
from mupeg_builders.simulator.assets import ASSETS
from mupeg_builders.simulator.filming import film, stage_walk
from mupeg_builders.simulator.gait_parameters import measure_walker, sole_contact
from mupeg_builders.simulator.subject import Subject, draw_subject
from mupeg_builders.simulator.walker import draw_walker

SEED = 1
GALLERY_SIZE = 50
ENROLLED_WALKS = 4
PROBE_WALKS = 2
WALK_METRES = 5.0

ANIMATION_SIZE = (384, 288)
ANIMATION_ROWS = slice(44, 256)
# Subject, scenario, first frame, and whether they head right.
ANIMATED = (("dev09", "normal", 0, False), ("dev15", "bag", 0, True), ("dev22", "coat", 28, False))
PORTRAIT_SIZE = (480, 360)
PORTRAIT_CROP = np.s_[65:325, 176:304]
PORTRAIT_SUBJECTS = [f"dev{number:02}" for number in range(1, 9)]

app = typer.Typer(add_completion=False, help=__doc__)


def spare_subjects(count: int, first: int = 0) -> list[Subject]:
    """Subjects who are in no edition."""
    return [draw_subject(SEED, f"spare{number}") for number in range(first, first + count)]


@app.command()
def gait(subjects: int = 500) -> None:
    """Simulated walking beside the recordings, and how still the feet stand."""
    walkers = [
        draw_walker(Draws("gait", number), subject, "normal", WALK_METRES)
        for number, subject in enumerate(spare_subjects(subjects))
    ]
    walks = [measure_walker(walker) for walker in walkers]
    rows = []
    for name, real in json.loads((ASSETS / "real_walks.json").read_bytes())["walks"].items():
        values = np.array([walk[name] for walk in walks])
        inside = np.mean((values >= real["least"]) & (values <= real["most"]))
        rows.append(
            (
                name,
                "{mean:.3g} ± {deviation:.2g}".format(**real),
                "{least:.3g} to {most:.3g}".format(**real),
                f"{values.mean():.3g} ± {values.std(ddof=1):.2g}",
                f"{inside:.0%}",
            )
        )
    print(tabulate(rows, ("", "real", "real range", "simulated", "in that range"), "github"))

    contacts = [sole_contact(walker.at_frame_rate(FPS)) for walker in walkers]
    slips, lowest = (1000 * np.concatenate(column) for column in zip(*contacts, strict=True))
    print(
        f"\nSlip a frame: mean {slips.mean():.2f} mm, 99% under {np.quantile(slips, 0.99):.1f} mm"
    )
    print(f"Lowest point: {lowest.min():.1f} to {lowest.max():.1f} mm from the floor")


def energy_image(walk: SegmentedWalk) -> Templates:
    """The template of `gei`."""
    scene = cast(Scene, SimpleNamespace(id="", shape=(len(walk), *walk.size[::-1])))
    track = align_track(scene, 0, dict(enumerate(walk.masks)))
    return mean_samples(track, frames_used(track, np.zeros(0, np.intp)), FPS)


def colour_histogram(walk: SegmentedWalk) -> Templates:
    """The template of `colour`."""
    frames = zip(Composite([Layer(walk)]).frames(), walk.masks, strict=True)
    histograms = [histogram(frame, mask) for frame, mask in frames if mask.width]
    return np.mean(histograms, axis=0, keepdims=True)


def rank_one(
    people: list[Subject],
    scenarios: tuple[str, ...],
    methods: dict[str, Callable[[SegmentedWalk], Templates]],
    key: int,
) -> dict[str, float]:
    """The accuracy (%) of each method in each scenario. `key` seeds the walks."""

    def templates(scenario: str, walks: range) -> dict[str, Templates]:
        rows = []
        for number, subject in enumerate(people):
            for walk in walks:
                footage = film(stage_walk(subject, Draws(key, number, scenario, walk), scenario))
                rows.append([method(footage) for method in methods.values()])
        return dict(zip(methods, map(np.vstack, zip(*rows, strict=True)), strict=True))

    names = np.arange(len(people)).astype(str)
    enrolled = templates("normal", range(ENROLLED_WALKS))
    scores = {}
    for scenario in scenarios:
        probes = templates(scenario, range(ENROLLED_WALKS, ENROLLED_WALKS + PROBE_WALKS))
        for method in methods:
            gallery = Gallery(names.repeat(ENROLLED_WALKS).tolist(), enrolled[method], None)
            answers = [name for name, _ in gallery.nearest(probes[method])]
            scores[f"{method}, {scenario}"] = 100 * np.mean(answers == names.repeat(PROBE_WALKS))
    return scores


@app.command()
def recognition(galleries: int = 3) -> None:
    """Rank-1 accuracy (%) on single walks, for several galleries of 50 subjects."""
    columns = []
    for key in range(galleries):
        people = spare_subjects(GALLERY_SIZE, key * GALLERY_SIZE)
        scores = rank_one(people, SCENARIOS, {"gei": energy_image, "colour": colour_histogram}, key)
        # Body, haircut and posture are the first subject's: only gait differs.
        clones = [replace(people[0], gait=subject.gait) for subject in people]
        columns.append(scores | rank_one(clones, ("normal",), {"gei, one body": energy_image}, key))
    rows = {name: [column[name] for column in columns] for name in sorted(columns[0])}
    table = [(name, *scores, np.mean(scores)) for name, scores in rows.items()]
    print(tabulate(table, ("", *range(1, galleries + 1), "mean"), "github", floatfmt=".0f"))


def write_animation(path: Path) -> None:
    """Three walks in one scene."""
    layers = []
    for name, scenario, start, rightwards in ANIMATED:
        walk = render_walk(SEED, name, "shown", scenario, ANIMATION_SIZE)
        layers.append(Layer(walk, start, mirror=walk.heads_right != rightwards))
    frames = [frame[ANIMATION_ROWS] for frame in Composite(layers).frames()]
    # One palette for all frames keeps the still parts of the picture from flickering.
    sample = Image.fromarray(np.vstack(frames[::10]))
    palette = sample.quantize(255, Image.Quantize.MAXCOVERAGE, kmeans=1000)
    first, *rest = (
        Image.fromarray(frame).quantize(palette=palette, dither=Image.Dither.NONE)
        for frame in frames
    )
    first.save(path, save_all=True, append_images=rest, duration=1000 // FPS, loop=0, optimize=True)


def portrait(name: str, scenario: str) -> NDArray[np.uint8]:
    """The subject, as they pass the middle of the picture."""
    walk = render_walk(SEED, name, f"{name}-{scenario}1", scenario, PORTRAIT_SIZE)
    off_centre = [abs(mask.left + mask.width / 2 - PORTRAIT_SIZE[0] / 2) for mask in walk.masks]
    frames = list(Composite([Layer(walk)]).frames())
    return frames[int(np.argmin(off_centre))][PORTRAIT_CROP]


@app.command()
def picture(out: Path = Path("docs/images")) -> None:
    """Write an animation of three walks in one scene, and a sheet of subjects."""
    out.mkdir(parents=True, exist_ok=True)
    write_animation(out / "simulator.gif")
    rows = [
        np.hstack([portrait(name, scenario) for name in PORTRAIT_SUBJECTS])
        for scenario in SCENARIOS
    ]
    Image.fromarray(np.vstack(rows)).save(out / "simulator-subjects.jpg", quality=88)


if __name__ == "__main__":
    app()
