"""Random draws. Normal ones have their tails cut off, so that nobody is a caricature."""

from copy import copy

import numpy as np

from mupeg_builders.draws import Draws
from mupeg_builders.simulator.common.exact import Floats, weighted_sum

MAX_DEVIATIONS = 2.5


def truncated_normal(draws: Draws, mean: float = 0.0, deviation: float = 1.0) -> float:
    """A normal draw, repeated until it lies within `MAX_DEVIATIONS` of the mean."""
    z_score = draws.normal()
    while abs(z_score) > MAX_DEVIATIONS:
        z_score = draws.normal()
    return mean + deviation * z_score


def z_scores(draws: Draws, count: int) -> Floats:
    """Independent draws from the truncated standard normal distribution."""
    return np.array([truncated_normal(draws) for _ in range(count)])


def sample_components(draws: Draws, components: Floats) -> Floats:
    """A draw from the normal distribution that has these scaled principal components."""
    return weighted_sum(z_scores(draws, len(components)), components)


def side_stream(draws: Draws, purpose: str) -> Draws:
    """An independent stream, which leaves the coming draws of `draws` as they would have been."""
    return Draws(purpose, copy(draws).bits())


def bernoulli(draws: Draws, probability: float) -> bool:
    """True with this probability."""
    return draws.uniform() < probability
