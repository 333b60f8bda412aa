"""95% intervals that allow for scenes sharing subjects."""

import math
from itertools import combinations

import numpy as np
from scipy.special import stdtrit

from mupeg_eval.arrays import Floats, Ints

_FEWEST_SUBJECTS = 4
_MOST_TO_ENUMERATE = 8  # a cast of k subjects has 2^k subsets


class Casts:
    """Which subjects are in which scene."""

    def __init__(self, scene: Ints, subject: Ints) -> None:
        self._scene, self._subject = scene, subject
        casts: list[list[int]] = [[] for _ in range(scene.max() + 1)]
        for its_scene, its_subject in zip(scene.tolist(), subject.tolist(), strict=True):
            casts[its_scene].append(its_subject)
        self.scenes = len(casts)
        self._sizes = np.bincount(scene)

        # Inclusion and exclusion over subsets of a cast counts each pair of scenes that share
        # anyone exactly once, without listing the pairs, whose number grows with the square.
        subsets: dict[tuple[int, ...], int] = {}
        members = [
            (index, subsets.setdefault(subset, len(subsets)))
            for index, cast in enumerate(casts)
            if len(cast) <= _MOST_TO_ENUMERATE
            for size in range(1, len(cast) + 1)
            for subset in combinations(sorted(cast), size)
        ]
        self._member, self._subset = np.array(members, np.int64).reshape(-1, 2).T
        self._sign = np.array([1 if len(subset) % 2 else -1 for subset in subsets])
        self._large = {
            index: np.unique(scene[np.isin(subject, cast)])
            for index, cast in enumerate(casts)
            if len(cast) > _MOST_TO_ENUMERATE
        }

    def shared_sum(self, values: Floats) -> float:
        """Σ vᵢvⱼ over ordered pairs of scenes that share a subject, each with itself too."""
        total = (self._sign * np.bincount(self._subset, values[self._member]) ** 2).sum()
        both_ways = np.where(self._sizes > _MOST_TO_ENUMERATE, values, 2 * values)
        return float(
            total + sum(values[i] * both_ways[near].sum() for i, near in self._large.items())
        )

    def variance(self, correct: Floats, total: Floats) -> tuple[float, float] | None:
        """V and the t quantile, or None when too few subjects take part to tell."""
        n = len(np.unique(self._subject[total[self._scene] > 0]))
        if n < _FEWEST_SUBJECTS:
            return None
        items = total.sum()
        residual = (correct * items - correct.sum() * total) / items  # exactly 0 when all agree
        factor = n * (n - 1) / ((n - 2) * (n - 3))
        spread = max(self.shared_sum(residual) * factor, (residual**2).sum())
        return float(spread / items**2), float(stdtrit(n - 1, 0.975))


def accuracy_interval(casts: Casts, correct: Floats, total: Floats) -> tuple[float, float]:
    """`correct` and `total` have a value for each scene."""
    found = casts.variance(correct, total)
    if found is None:
        return 0.0, 1.0
    variance, t = found
    p = float(correct.sum() / total.sum())
    size = p * (1 - p) / variance if variance else float(total.sum())
    centre = (p + t * t / (2 * size)) / (1 + t * t / size)
    half = t * math.sqrt(p * (1 - p) / size + (t / (2 * size)) ** 2) / (1 + t * t / size)
    return max(0.0, min(p, centre - half)), min(1.0, max(p, centre + half))


def difference_interval(casts: Casts, gain: Floats, total: Floats) -> tuple[float, float]:
    """`gain` is one method's correct items less the other's, for each scene."""
    found = casts.variance(gain, total)
    if found is None:
        return -1.0, 1.0
    variance, t = found
    difference = float(gain.sum() / total.sum())
    half = t * math.sqrt(variance)
    return max(-1.0, difference - half), min(1.0, difference + half)
