"""How often the 95% intervals of the DIR, and of paired differences, cover the true value.

    python benchmarks/confidence/open_set.py [--trials N] [--seed N]

Each trial draws new subjects and strangers for a fixed table of scenes, and two methods score
them. Some subjects are easy to name, some are often named falsely, some people often raise an
alarm, and each resembles one subject most. The true value is the DIR at the threshold that gives
the stated false-alarm rate over all the trials together.
"""

import argparse
from dataclasses import dataclass
from itertools import product

import numpy as np
from tabulate import tabulate

from mupeg_eval.arrays import Floats, Ints, pack
from mupeg_eval.metrics.open_set.claims import FALSE_ALARM_PERCENT, Claims
from mupeg_eval.metrics.open_set.intervals import DirEstimator
from mupeg_eval.truth import Truth
from mupeg_eval.truth.people import Person

METHOD_CORRELATION = 0.7  # between two methods' effects, and between their noise
SCENE_STD = 0.3
RIVAL_HANDICAP = 0.2  # of the second method's separation
LOOKALIKE_SHARE = 0.5  # how often a wrong name is that of the person's lookalike


@dataclass(frozen=True)
class Layout:
    """A table of scenes. Half of the people who could appear in them are strangers."""

    scenes: int
    subjects: int
    smallest: int
    largest: int


@dataclass(frozen=True)
class World:
    """In units of a score's noise: the lead of a right name, and the spread of lasting effects."""

    separation: float
    subject_std: float
    false_claim_std: float


LAYOUTS = [
    Layout(50, 60, 2, 7),
    Layout(300, 50, 2, 2),
    Layout(250, 100, 2, 6),
    Layout(1000, 500, 1, 5),
]
WORLDS = {
    "independent": World(2.5, 0.0, 0.0),
    "recurring": World(3.0, 0.7, 0.4),
    "weak, strongly recurring": World(2.2, 1.0, 0.6),
    "accurate": World(4.5, 0.7, 0.4),
}


def make_truth(layout: Layout, rng: np.random.Generator) -> Truth:
    names = [f"{number:05}" for number in range(2 * layout.subjects)]
    people = []
    for scene in range(layout.scenes):
        size = rng.integers(layout.smallest, layout.largest + 1)
        for track, number in enumerate(rng.choice(len(names), size, replace=False).tolist()):
            enrolled = number < layout.subjects
            people.append(
                Person(f"{scene:05}", track, names[number], "mixed", "normal", enrolled=enrolled)
            )
    return Truth(names[: layout.subjects], people)


def two_methods(count: int, rng: np.random.Generator) -> Floats:
    """Standard normal values, with a row for each method."""
    first, other = rng.normal(size=(2, count))
    second = METHOD_CORRELATION * first + np.sqrt(1 - METHOD_CORRELATION**2) * other
    return np.stack([first, second])


def draw_rows(truth: Truth, world: World, rng: np.random.Generator) -> list[tuple[Ints, Floats]]:
    """Each method's rows, as keys and scores. A track answers with the better of two names."""
    scene, identity = truth.roster.scene, truth.identity
    people, gallery = len(truth.people), len(truth.gallery)
    lookalike = rng.integers(gallery, size=2 * gallery)[identity]
    anyone = rng.integers(gallery, size=people)
    wrong_name = np.where(rng.random(people) < LOOKALIKE_SHARE, lookalike, anyone)
    lasting = two_methods(2 * gallery, rng)[:, identity] + two_methods(gallery, rng)[:, wrong_name]
    wrong_score = world.false_claim_std * lasting + two_methods(people, rng)
    right_score = (
        world.separation
        - np.array([[0], [RIVAL_HANDICAP]])
        + world.subject_std * two_methods(2 * gallery, rng)[:, identity]
        + SCENE_STD * two_methods(len(truth.scenes), rng)[:, scene]
        + two_methods(people, rng)
    )
    is_right = truth.enrolled & (right_score > wrong_score)
    names = np.where(is_right, truth.subject, wrong_name)
    scores = np.where(is_right, right_score, wrong_score)
    return [(pack(scene, name), score) for name, score in zip(names, scores, strict=True)]


def true_dirs(truth: Truth, trials: list[tuple[Ints, Floats]]) -> dict[str, float]:
    """One method's DIR at each level, with all the trials pooled."""
    true_keys = pack(truth.roster.scene, truth.subject)[truth.enrolled]
    true, false = [], []
    for keys, scores in trials:
        surest_first = np.argsort(-scores)
        claims, first = np.unique(keys[surest_first], return_index=True)
        is_true = np.isin(claims, true_keys)
        true.append(scores[surest_first][first][is_true])
        false.append(scores[surest_first][first][~is_true])
    true_scores, false_scores = np.concatenate(true), np.sort(np.concatenate(false))[::-1]
    dirs = {}
    for level, percent in FALSE_ALARM_PERCENT.items():
        threshold = false_scores[len(trials) * len(truth.people) * percent // 100]
        dirs[level] = (true_scores > threshold).sum() / (len(trials) * len(true_keys))
    return dirs


def coverage(truth: Truth, world: World, trials: int, rng: np.random.Generator) -> dict[str, float]:
    """The true DIRs, and the share of trials in which each interval covers its true value."""
    estimator = DirEstimator(truth)
    rows = [draw_rows(truth, world, rng) for _ in range(trials)]
    true_a, true_b = (true_dirs(truth, list(method)) for method in zip(*rows, strict=True))
    claims = [[Claims.from_scores(*method, truth) for method in trial] for trial in rows]
    shares = {f"true {level}": share for level, share in true_a.items()}
    for level in FALSE_ALARM_PERCENT:
        counts = [estimator.count(a, level) for a, _ in claims]
        shares[level] = np.mean([count.low <= true_a[level] <= count.high for count in counts])
        gain = true_a[level] - true_b[level]
        paired = [estimator.difference(a, b, level) for a, b in claims]
        shares[f"{level} difference"] = np.mean([low <= gain <= high for _, low, high in paired])
    return shares


def main() -> None:
    parser = argparse.ArgumentParser(description="Coverage of the open-set intervals.")
    parser.add_argument("--trials", type=int, default=2000)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    rng = np.random.default_rng(arguments.seed)
    truths = [make_truth(layout, rng) for layout in LAYOUTS]
    rows = []
    for truth, (name, world) in product(truths, WORLDS.items()):
        shares = coverage(truth, world, arguments.trials, rng)
        size = {"people": len(truth.people), "gallery": len(truth.gallery), "world": name}
        rows.append(size | {key: 100 * share for key, share in shares.items()})
    print(tabulate(rows, "keys", floatfmt=".1f"))


if __name__ == "__main__":
    main()
