"""Draws each step of a walk round the walk's typical stride."""

from dataclasses import dataclass
from math import ceil, sqrt

import numpy as np

from mupeg_builders.draws import Draws
from mupeg_builders.simulator.assets import load_asset
from mupeg_builders.simulator.common.distributions import sample_components
from mupeg_builders.simulator.common.exact import DEGREE, Floats, dot, interpolate
from mupeg_builders.simulator.common.skeleton import BONES, FOOT, PITCH, SHANK, THIGH, YAW
from mupeg_builders.simulator.motion.stride import (
    CADENCE,
    GRAVITY,
    MEASURED_BONES,
    SPEED,
    STANCE,
    fourier_basis,
    fourier_coefficients,
)

TICKS_PER_SECOND = 100  # a tick is one sample of the motion
MAX_KNEE_HYPEREXTENSION = 4 * DEGREE  # the furthest past straight that a recorded knee goes


@dataclass(frozen=True)
class Steps:
    """Walking on the spot: angles with no floor under them yet."""

    phase: Floats  # strides since the first left heel strike, at each tick
    angles: Floats  # (tick, bone, angle)
    stance: float  # the share of a stride that a foot spends on the floor


def draw_steps(draws: Draws, stride: Floats, leg_length: float, distance: float) -> Steps:
    """Enough steps to cover about `distance`, each a little unlike the last."""
    model = load_asset("gait")
    stride_length = leg_length * stride[SPEED] / stride[CADENCE]
    count = ceil(2 * distance / stride_length)
    step_spread = sqrt(model["step_share"])
    variations = [sample_components(draws, model["strides"]) for _ in range(count + 1)]
    steps = stride + step_spread * np.stack(variations)

    strike_times = np.cumsum([0, *(0.5 / steps[1:, CADENCE])]) * sqrt(leg_length / GRAVITY)
    strike_phases = np.arange(count + 1) / 2
    times = np.arange(int(strike_times[-1] * TICKS_PER_SECOND)) / TICKS_PER_SECOND
    phase = interpolate(times, strike_times, strike_phases)
    coefficients = interpolate(phase, strike_phases, fourier_coefficients(steps))
    return Steps(phase, _bone_angles(coefficients, phase), float(stride[STANCE]))


def _bone_angles(coefficients: Floats, phase: Floats) -> Floats:
    angles = np.zeros((len(phase), BONES, 3))
    angles[:, MEASURED_BONES] = dot(coefficients, fourier_basis(phase)[:, None, None])
    locked_knee = angles[:, THIGH, PITCH] + MAX_KNEE_HYPEREXTENSION
    angles[:, SHANK, PITCH] = np.minimum(angles[:, SHANK, PITCH], locked_knee)
    angles[:, FOOT, YAW] = angles[0, FOOT, YAW]  # a planted foot does not swivel
    return angles
