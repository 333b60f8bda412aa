"""Draws a subject's way of walking, each day's round that, and each walk's round the day's."""

from math import sqrt

import numpy as np
from pydantic import Field, StrictFloat

from mupeg_builders.draws import Draws
from mupeg_builders.simulator.assets import load_asset
from mupeg_builders.simulator.common.distributions import (
    sample_components,
    side_stream,
    truncated_normal,
)
from mupeg_builders.simulator.common.exact import Floats, weighted_sum
from mupeg_builders.simulator.motion.stride import CADENCE, SPEED, fourier_coefficients
from mupeg_builders.simulator.world.value import Value

REFERENCE_LEG_LENGTH = 0.8


class Drift(Value):
    """How far one person's gait strays from their usual one, as four standard deviations.

    Args:
        style: Of the whole stride, as a share of the spread between the recorded people.
        form: The same, but only of how the angles swing: their means, speed and cadence are held.
        speed: Of hurrying or dawdling, as a share of the speed. Cadence and angles follow it as
            they do in the recordings.
        step_length: Of longer steps at the same cadence, as a share of their length.

    Raises:
        InputError: A field is unknown, of the wrong type or out of its range.

    Example:
        >>> from mupeg_builders.simulator.population import EVERYDAY, Drift
        >>> EVERYDAY.replace(between_days=Drift(speed=0.05)).between_days.style
        0.0
    """

    style: StrictFloat = Field(default=0.0, ge=0, le=0.5, description="from 0 to 0.5")
    form: StrictFloat = Field(default=0.0, ge=0, le=0.6, description="from 0 to 0.6")
    speed: StrictFloat = Field(default=0.0, ge=0, le=0.1, description="from 0 to 0.1")
    step_length: StrictFloat = Field(default=0.0, ge=0, le=0.05, description="from 0 to 0.05")

    def draw(self, draws: Draws, gait: Floats) -> Floats:
        """What to add to this gait."""
        model = load_asset("gait")
        extras = side_stream(draws, "drift")
        style = self.style * sample_components(draws, model["people"])
        form = self.form * sample_components(extras, model["people"])
        fourier_coefficients(form)[..., 0] = 0
        by_hurrying = gait[SPEED] * truncated_normal(extras, 0, self.speed)
        by_longer_steps = gait[SPEED] * truncated_normal(extras, 0, self.step_length)

        # The form's own speed and cadence are taken out again.
        change = form + (by_hurrying + by_longer_steps - form[SPEED]) * model["with_speed"]
        wanted_cadence = by_hurrying * model["with_speed"][CADENCE]
        change += (wanted_cadence - change[CADENCE]) * _with_cadence(gait)
        return np.asarray(style + change)


def _with_cadence(gait: Floats) -> Floats:
    """The change in a stride for each unit of cadence, at the same speed.

    Steps are as long as the angles make them, so quicker ones take the angles of a slower walk.
    """
    with_speed = load_asset("gait")["with_speed"]
    # For each unit of speed, steps lengthen as much as this loss of cadence would make them.
    lengthening = gait[CADENCE] / gait[SPEED] - with_speed[CADENCE]
    change = -with_speed / lengthening
    change[SPEED], change[CADENCE] = 0, 1
    return np.asarray(change)


def regressors(female: bool, leg_length: float) -> tuple[float, float, float]:
    """What the average stride is linear in."""
    return 1.0, float(female), leg_length - REFERENCE_LEG_LENGTH


def draw_gait(draws: Draws, female: bool, leg_length: float, spread: float) -> Floats:
    """A subject's usual stride, at a speed within those of the people recorded."""
    model = load_asset("gait")
    slowest, fastest = model["speed_range"]
    average = weighted_sum(regressors(female, leg_length), model["with_build"])
    while True:
        own = sample_components(draws, model["people"])
        if slowest <= average[SPEED] + own[SPEED] <= fastest:
            asymmetry = sample_components(draws, model["asymmetry"])
            return np.asarray(average + spread * own + spread * asymmetry)


def draw_walk_stride(draws: Draws, gait: Floats, drift: Drift) -> Floats:
    """The typical stride of one walk: it varies as the recorded repeats do, and by `drift`."""
    model = load_asset("gait")
    extra_speed = gait[SPEED] * truncated_normal(draws, 0, float(model["speed_spread"]))
    this_walk = sqrt(1 - model["step_share"]) * sample_components(draws, model["strides"])
    repeated = gait + extra_speed * model["with_speed"] + this_walk
    return np.asarray(repeated + drift.draw(draws, gait))
