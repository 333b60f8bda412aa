"""Draws a subject's way of walking, and each walk round it."""

from math import sqrt

import numpy as np

from mupeg_builders.draws import Draws
from mupeg_builders.simulator.assets import load_asset
from mupeg_builders.simulator.common.distributions import sample_components, truncated_normal
from mupeg_builders.simulator.common.exact import Floats, weighted_sum
from mupeg_builders.simulator.motion.stride import SPEED

# Chosen: how far one person's gait drifts between days, against the spread between people. The
# recorded repeats are of one sitting.
DAY_TO_DAY_DRIFT = 0.25
REFERENCE_LEG_LENGTH = 0.8


def regressors(female: bool, leg_length: float) -> tuple[float, float, float]:
    """What the average stride is linear in."""
    return 1.0, float(female), leg_length - REFERENCE_LEG_LENGTH


def draw_gait(draws: Draws, female: bool, leg_length: float) -> Floats:
    """A subject's typical stride, at a speed within those of the people recorded."""
    model = load_asset("gait")
    slowest, fastest = model["speed_range"]
    average = weighted_sum(regressors(female, leg_length), model["with_build"])
    while True:
        gait = average + sample_components(draws, model["people"])
        if slowest <= gait[SPEED] <= fastest:
            return np.asarray(gait + sample_components(draws, model["asymmetry"]))


def draw_walk_stride(draws: Draws, gait: Floats) -> Floats:
    """The typical stride of one walk of a subject with this gait."""
    model = load_asset("gait")
    extra_speed = gait[SPEED] * truncated_normal(draws, 0, float(model["speed_spread"]))
    this_walk = sqrt(1 - model["step_share"]) * sample_components(draws, model["strides"])
    today = DAY_TO_DAY_DRIFT * sample_components(draws, model["people"])
    return np.asarray(gait + extra_speed * model["with_speed"] + this_walk + today)
