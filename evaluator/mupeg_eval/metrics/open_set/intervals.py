"""95% intervals for the DIR, whose threshold is itself estimated from the split.

The DIR is linearised about its threshold. A false claim that is accepted uses up some of the
allowance, and so counts as the true claims that it displaces. That makes the DIR a sum over
people and false claims, whose variance is estimated with scenes and subjects as clusters.
"""

import math
from dataclasses import dataclass

import numpy as np

from mupeg_eval.arrays import Flags, Floats, Ints, pack, sum_by
from mupeg_eval.metrics.counts import Count
from mupeg_eval.metrics.intervals import (
    FEWEST_DISAGREEMENTS,
    FEWEST_SUBJECTS,
    t_quantile,
    wilson_interval,
)
from mupeg_eval.metrics.open_set.claims import Claims
from mupeg_eval.truth import Truth

# The curve's slope is measured this far to either side, in the log of the false-alarm rate.
_SLOPE_REACH_IN_ERRORS = 4.0
_LONGEST_SLOPE_REACH = 1.5
_SLOPE_FREEDOM = 4  # for each false claim allowed: about how many lie within that reach
_FEWEST_SCENES = 4


@dataclass(frozen=True, eq=False)
class _Influence:
    """What each person and each accepted false claim adds to the number identified."""

    scene: Ints
    subject: Ints  # the person's own, or the one who is falsely claimed
    value: Floats
    alarms: Floats  # for each scene, what its false claims add beyond its part of the allowance
    slope_freedom: float  # degrees of freedom of the slopes that these values rest on

    def __sub__(self, other: "_Influence") -> "_Influence":
        return _Influence(
            np.concatenate([self.scene, other.scene]),
            np.concatenate([self.subject, other.subject]),
            np.concatenate([self.value, -other.value]),
            self.alarms - other.alarms,
            self.slope_freedom + other.slope_freedom,
        )


@dataclass(frozen=True, eq=False)
class DirEstimator:
    """Counts the DIR of the enrolled people, or of some of them, at the whole split's threshold."""

    truth: Truth

    def count(self, claims: Claims, level: str, among: Flags | None = None) -> Count:
        """The DIR at `dir_1` or `dir_10`, with Wilson's interval at the effective sample size."""
        people = self.truth.enrolled if among is None else self.truth.enrolled & among
        correct, total = int(claims.identified(level)[people].sum()), int(people.sum())
        if not total:
            return Count(0, 0)
        share = correct / total
        estimate = self._variance(self._influence(claims, level, people), people)
        if estimate is None:
            return Count(correct, total, share, 0.0, 1.0)
        variance, t = estimate
        smoothed = _smoothed_share(correct, total)
        binomial_variance = total * smoothed * (1 - smoothed)
        effective_size = total * binomial_variance / max(variance, binomial_variance)
        return Count(correct, total, share, *wilson_interval(share, effective_size, t))

    def difference(self, a: Claims, b: Claims, level: str) -> tuple[float, float, float]:
        """A's DIR less B's, each at its own threshold, and the ends of the interval."""
        people = self.truth.enrolled
        total = int(people.sum())
        difference = (int(a.identified(level).sum()) - int(b.identified(level).sum())) / total
        influence = self._influence(a, level, people) - self._influence(b, level, people)
        if (estimate := self._variance(influence, people)) is None:
            return difference, -1.0, 1.0
        variance, t = estimate
        margin = t * math.sqrt(max(variance, FEWEST_DISAGREEMENTS)) / total
        return difference, max(-1.0, difference - margin), min(1.0, difference + margin)

    def _influence(self, claims: Claims, level: str, people: Flags) -> _Influence:
        allowed = claims.allowed(level)
        identified = claims.identified(level)
        displaced = _slope(claims.person_cost[people], allowed) / (allowed + 0.5)
        of_false = -displaced * _accepted_shares(claims.false_cost, allowed)
        # Every person, stranger or not, adds an equal part to the allowance.
        allowance = of_false.sum() / len(people)
        of_person = people * (identified - identified[people].mean()) - allowance
        false_scene, sizes = claims.false_scene[: len(of_false)], self.truth.scene_sizes
        return _Influence(
            np.concatenate([self.truth.roster.scene, false_scene]),
            np.concatenate([self.truth.identity, claims.false_subject[: len(of_false)]]),
            np.concatenate([of_person, of_false]),
            np.bincount(false_scene, of_false, len(sizes)) - allowance * sizes,
            _SLOPE_FREEDOM * (allowed + 1) if of_false.any() else math.inf,
        )

    def _variance(self, influence: _Influence, people: Flags) -> tuple[float, float] | None:
        """The variance of the number identified, and the t quantile; None for too few subjects.

        Clustering by the subject of a claim catches those who are often missed or often falsely
        named. It cannot see a stranger who often raises alarms, who has a term of their own.
        """
        subjects = len(np.unique(self.truth.identity[people]))
        if subjects < FEWEST_SUBJECTS or len(self.truth.scenes) < _FEWEST_SCENES:
            return None
        by_scene = _clustered_squares(influence.scene, influence.value)
        by_subject = _clustered_squares(influence.subject, influence.value)
        by_both = _clustered_squares(pack(influence.scene, influence.subject), influence.value)
        recurring = by_subject * subjects / (subjects - 1) - by_both
        variance = by_scene + max(0.0, recurring + self._shared_alarms(influence.alarms))
        freedom = min(subjects - 1, len(self.truth.scenes) - 1, influence.slope_freedom)
        return variance, t_quantile(freedom)

    def _shared_alarms(self, alarms: Floats) -> float:
        """The covariance of false alarms, summed over pairs of scenes that share a person."""
        of_person = alarms[self.truth.roster.scene]
        products = _clustered_squares(self.truth.identity, of_person) - of_person @ of_person
        return max(0.0, float(products))


def _clustered_squares(cluster: Ints, values: Floats) -> float:
    _, sums = sum_by(cluster, values)
    return float(sums @ sums)


def _smoothed_share(correct: int, total: int) -> float:
    """Never quite 0 or 1, where a share has no log-odds and no variance."""
    return (correct + 0.5) / (total + 1)


def _slope(costs: Floats, allowed: int) -> float:
    """True claims gained for a unit of the log of the false-alarm rate, near the threshold."""
    reach = min(_LONGEST_SLOPE_REACH, _SLOPE_REACH_IN_ERRORS / math.sqrt(allowed + 0.5))
    fewer = math.floor((allowed + 0.5) * math.exp(-reach))
    more = math.ceil((allowed + 0.5) * math.exp(reach))
    low, share, high = (
        _smoothed_share(int((costs <= allowance).sum()), len(costs))
        for allowance in (fewer, allowed, more)
    )
    from scipy.special import digamma, logit  # slow to load, and only open splits need it

    # The k-th surest false claim lies at a log rate of digamma(k), on average, plus a constant.
    run = digamma(more + 1) - digamma(fewer + 1)
    return float(len(costs) * share * (1 - share) * (logit(high) - logit(low)) / run)


def _accepted_shares(false_cost: Ints, allowed: int) -> Floats:
    """1 for each accepted false claim. Those that set the threshold share what is left over."""
    if len(false_cost) <= allowed:
        return np.ones(len(false_cost))
    accepted = int((false_cost <= allowed).sum())
    tied = int(false_cost[allowed]) - accepted
    return np.concatenate([np.ones(accepted), np.full(tied, (allowed + 0.5 - accepted) / tied)])
