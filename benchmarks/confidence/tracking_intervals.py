"""How often the tracking scores' 95% intervals cover the true value, in simulation.

    python benchmarks/confidence/tracking_intervals.py [--trials N]

Each trial draws new subjects and scenes, simulates two trackers' boxes, and scores them with the
evaluator's own code. A person's odds of being missed, and of getting a new track, and the error
of their boxes depend on their own difficulty, on the others in the scene and on the scene itself.
The true value is the score of many trials' scenes together.
"""

import argparse
from collections import defaultdict
from dataclasses import dataclass

import numpy as np
from scipy.special import expit
from tabulate import tabulate

from mupeg_eval.arrays import Floats, Ints
from mupeg_eval.editions import bundled_root
from mupeg_eval.metrics.intervals import ClusterDesign
from mupeg_eval.metrics.overlaps import Overlaps, find_overlaps
from mupeg_eval.metrics.tracking import SCORES, paired_differences, tracking_scores
from mupeg_eval.tracks import Roster, Tracks
from mupeg_eval.truth import Truth, read_people

FRAMES = 8
SPACING = 100  # pixels between people, who are 40 wide
SUBJECT_STD, HINDRANCE_STD, SCENE_STD = 0.6, 0.3, 0.5  # of the effects on the log-odds
TRACKER_CORRELATION = 0.7
RIVAL_HANDICAP = 0.2
MISS_ODDS, SWITCH_ODDS, STRAY_ODDS = -2.2, -2.8, -3.0  # log-odds in each frame
JITTER = 3  # pixels
PEOPLE_FOR_TRUE_VALUE = 400_000
PAIRING_TABLES = ("open-v1/pair", "kth-v1/pair", "open-v1/solo", "open-v1/crowd", "open-mini/pair")
SEQUENCES = (7, 21)  # the fewest that get an interval, which is also MOT17's number, and many
PEOPLE_IN_SEQUENCE = (10, 40)


@dataclass(frozen=True)
class Cast:
    """Each person's scene and subject, and the design that the evaluator would use."""

    scene: Ints
    subject: Ints
    design: ClusterDesign


def shipped_cast(table: str) -> Cast:
    edition, split = table.split("/")
    people = read_people(bundled_root() / edition / "truth" / split)
    truth = Truth(sorted({person.subject for person in people}), people)
    return Cast(truth.roster.scene, truth.subject, ClusterDesign.of(truth))


def sequence_cast(sequences: int) -> Cast:
    """Recordings of unequal size that share nobody, as MOTChallenge's do."""
    index = np.arange(sequences)
    scene = np.repeat(index, np.geomspace(*PEOPLE_IN_SEQUENCE, sequences).astype(np.int64))
    return Cast(scene, np.arange(len(scene)), ClusterDesign(index, index, 0 * index))


def difficulty(scene: Ints, subject: Ints, rng: np.random.Generator) -> Floats:
    own, hindrance = rng.normal(size=(2, subject.max() + 1))[:, subject]
    partners = np.maximum(1, np.bincount(scene) - 1)[scene]
    others = (np.bincount(scene, hindrance)[scene] - hindrance) / np.sqrt(partners)
    of_scene = rng.normal(size=scene.max() + 1)[scene]
    return SUBJECT_STD * own + HINDRANCE_STD * others + SCENE_STD * of_scene


def track_people(true: Tracks, odds: Floats, rng: np.random.Generator) -> Tracks:
    """A tracker that misses, jitters, starts new tracks and strays."""
    miss, switch, stray = (
        rng.random((len(odds), FRAMES)) < expit(base + odds)[:, None]
        for base in (MISS_ODDS, SWITCH_ODDS, STRAY_ODDS)
    )
    person, frame = true.track, true.frame
    number = 2 * (FRAMES * person + (switch.cumsum(axis=1) - switch[:, :1])[person, frame])
    box = true.box.copy()
    box[:, 0] += rng.normal(size=len(box)) * JITTER * np.exp(odds[person] / 4)
    found, strayed = ~miss[person, frame], stray[person, frame]
    rows = np.concatenate([np.flatnonzero(found), np.flatnonzero(strayed)])
    number = np.concatenate([number[found], number[strayed] + 1])
    box = np.concatenate([box[found], box[strayed] + [0, 300, 0, 0]])
    scene = true.roster.scene[person[rows]]
    roster = Roster.of(scene, number)
    return Tracks.ordered(roster, roster.index(scene, number), frame[rows], box)


def simulate(scene: Ints, subject: Ints, rng: np.random.Generator) -> list[Overlaps]:
    """Two trackers' overlaps with one truth."""
    place = np.arange(len(scene)) - np.searchsorted(scene, scene)
    person, frame = np.divmod(np.arange(len(scene) * FRAMES), FRAMES)
    box = np.outer(place[person], [SPACING, 0, 0, 0]) + np.array([0.0, 0, 40, 100])
    true = Tracks.ordered(Roster(scene, place), person, frame, box)
    first, other = (difficulty(scene, subject, rng) for _ in range(2))
    second = TRACKER_CORRELATION * first + np.sqrt(1 - TRACKER_CORRELATION**2) * other
    return [
        find_overlaps(true, track_people(true, odds, rng))
        for odds in (first, second + RIVAL_HANDICAP)
    ]


def true_values(cast: Cast, rng: np.random.Generator) -> dict[str, tuple[float, float]]:
    """The first tracker's scores, and its lead, on many copies of the cast with new subjects."""
    copy = np.arange(PEOPLE_FOR_TRUE_VALUE // len(cast.scene))[:, None]
    scene = (cast.scene + copy * cast.design.scenes).ravel()
    subject = (cast.subject + copy * (cast.subject.max() + 1)).ravel()
    index = np.arange(scene.max() + 1)
    design = ClusterDesign(index, index, 0 * index)
    differences = paired_differences(*simulate(scene, subject, rng), design)
    return {name: (paired.a, paired.difference) for name, paired in differences.items()}


def coverage(cast: Cast, trials: int, seed: int = 0) -> dict[str, float]:
    rng = np.random.default_rng(seed)
    true = true_values(cast, rng)
    covered = defaultdict(list)
    for _ in range(trials):
        a, b = simulate(cast.scene, cast.subject, rng)
        scores = vars(tracking_scores(a, cast.design))
        differences = paired_differences(a, b, cast.design)
        for heading, name in SCORES.items():
            score, lead = true[name]
            covered[heading].append(scores[f"{name}_low"] <= score <= scores[f"{name}_high"])
            paired = differences[name]
            covered[f"Δ{heading}"].append(paired.low <= lead <= paired.high)
    return {heading: 100 * float(np.mean(hits)) for heading, hits in covered.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description="Coverage of the tracking scores' intervals.")
    parser.add_argument("--trials", type=int, default=1000)
    arguments = parser.parse_args()
    casts = {table: shipped_cast(table) for table in PAIRING_TABLES}
    casts |= {f"{count} sequences": sequence_cast(count) for count in SEQUENCES}
    rows = [
        {"table": name, "scenes": cast.design.scenes, **coverage(cast, arguments.trials)}
        for name, cast in casts.items()
    ]
    print(tabulate(rows, "keys", floatfmt=".1f"))


if __name__ == "__main__":
    main()
