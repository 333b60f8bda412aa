"""How often the 95% intervals cover the true value, in simulations on the shipped pairing tables.

    python benchmarks/confidence/intervals.py [--trials N] [TRUTH_FOLDER ...]

Each trial draws new subjects. A person's odds of being named depend on their own difficulty, on
how much the others in the scene hinder a partner, on the scene's direction and on the scene
itself. The true value is the mean over all subjects that could be drawn.
"""

import argparse
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy.optimize import brentq
from scipy.special import expit
from tabulate import tabulate

from mupeg_eval.arrays import Floats, Ints
from mupeg_eval.editions import bundled_root
from mupeg_eval.metrics.counts import Correctness
from mupeg_eval.scoring.comparison import paired_difference
from mupeg_eval.scoring.target import Target
from mupeg_eval.truth import Truth, read_people

CALIBRATION_TRIALS = 300  # on which a method's overall level is set
SCENE_STD = 0.5
METHOD_CORRELATION = 0.7  # the correlation between two methods' difficulties
SHARED_LUCK = 0.7  # how often two methods meet the same luck with a person


@dataclass(frozen=True)
class World:
    """Two methods' accuracies, and the standard deviations of the effects on their log-odds."""

    accuracy: float
    rival_accuracy: float
    subject_std: float
    hindrance_std: float
    same_direction_cost: float = 1.0


WORLDS = {
    "70%, mild": World(0.70, 0.67, 0.5, 0.3),
    "70%": World(0.70, 0.67, 1.0, 0.7),
    "50%, strong": World(0.50, 0.45, 1.5, 1.0),
    "85%": World(0.85, 0.85, 1.0, 0.7),
    "82%, steep": World(0.82, 0.80, 1.0, 0.7, same_direction_cost=3.0),
    "98%": World(0.98, 0.97, 1.0, 0.7),
}


def first_people(truth: Truth) -> Ints:
    """The position of each scene's first person."""
    return np.flatnonzero(np.diff(truth.roster.scene, prepend=-1))


def intercept(odds: Floats, accuracy: float) -> float:
    """What must be added to the log-odds for this mean accuracy."""
    return brentq(lambda shift: expit(odds + shift).mean() - accuracy, -20, 20)


def log_odds(truth: Truth, world: World, rng: np.random.Generator, trials: int) -> Floats:
    """For each trial and person, before the method's overall level is added."""
    scene, subject = truth.roster.scene, truth.subject
    own, hindrance = rng.normal(size=(2, trials, len(truth.gallery)))[:, :, subject]
    in_scene = np.add.reduceat(hindrance, first_people(truth), axis=1)
    partners = np.maximum(1, truth.scene_sizes - 1)
    others = (in_scene[:, scene] - hindrance) / np.sqrt(partners)[scene]
    of_scene = rng.normal(size=(trials, len(truth.scenes)))[:, scene]
    return world.subject_std * own + world.hindrance_std * others + SCENE_STD * of_scene


def simulate(truth: Truth, world: World, trials: int, seed: int) -> dict[str, np.ndarray]:
    """What two methods get right, by level: arrays of method × trial × item."""
    rng = np.random.default_rng(seed)
    first, other = (log_odds(truth, world, rng, trials) for _ in range(2))
    odds = np.stack(
        [first, METHOD_CORRELATION * first + np.sqrt(1 - METHOD_CORRELATION**2) * other]
    )
    same_way = np.array([person.direction == "same" for person in truth.people])
    odds -= world.same_direction_cost * same_way
    for method, wanted in zip(odds, (world.accuracy, world.rival_accuracy), strict=True):
        method += intercept(method[:CALIBRATION_TRIALS], wanted)
    luck = rng.random(odds.shape)
    luck[1] = np.where(rng.random(first.shape) < SHARED_LUCK, luck[0], luck[1])
    named = luck < expit(odds)
    return {"subject": named, "group": np.logical_and.reduceat(named, first_people(truth), axis=2)}


def coverage(truth: Truth, world: World, trials: int, seed: int = 0) -> dict[str, float]:
    target = Target(truth, None, None)
    scenes = {"subject": truth.roster.scene, "group": np.arange(len(truth.scenes))}
    covered = {}
    for level, right in simulate(truth, world, trials, seed).items():
        true_a, true_b = right.mean(axis=(1, 2))
        found = [
            paired_difference(Correctness(scenes[level], a), Correctness(scenes[level], b), target)
            for a, b in zip(*right, strict=True)
        ]
        covered[level] = np.mean([paired.a.low <= true_a <= paired.a.high for paired in found])
        covered[f"{level} difference"] = np.mean(
            [paired.low <= true_a - true_b <= paired.high for paired in found]
        )
    return covered


def pairing_table(folder: Path) -> Truth:
    people = read_people(folder)
    return Truth(sorted({person.subject for person in people}), people)


def main() -> None:
    parser = argparse.ArgumentParser(description="Coverage of the 95% intervals.")
    parser.add_argument("folders", nargs="*", type=Path, help="default: every shipped truth")
    parser.add_argument("--trials", type=int, default=10_000)
    arguments = parser.parse_args()
    shipped = sorted(path.parent for path in bundled_root().glob("*/truth/*/people.csv*"))
    rows, seen = [], set()
    for folder in arguments.folders or shipped:
        truth = pairing_table(folder)
        shape = (len(truth.scenes), len(truth.people), len(truth.gallery))
        if shape in seen or (not arguments.folders and folder.name.endswith(("gallery", "train"))):
            continue
        seen.add(shape)
        table = f"{folder.parents[1].name} {folder.name}: {shape[0]} scenes of {shape[2]} subjects"
        for name, world in WORLDS.items():
            shares = coverage(truth, world, arguments.trials)
            percentages = {level: 100 * share for level, share in shares.items()}
            rows.append({"table": table, "world": name, **percentages})
    print(tabulate(rows, "keys", floatfmt=".1f"))


if __name__ == "__main__":
    main()
