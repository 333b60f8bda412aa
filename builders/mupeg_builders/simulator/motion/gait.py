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
    stride_length = leg_length * stride[SPEED] / stride[CADENCE]
    count = ceil(2 * distance / stride_length)
    steps = np.stack([_draw_step(draws, stride) for _ in range(count + 1)])
    return _play(steps, leg_length, float(stride[STANCE]))


def draw_paced_steps(draws: Draws, stride: Floats, leg_length: float, paces: Floats) -> Steps:
    """Steps for at least as many ticks as `paces`, which are shares of the stride's own speed."""
    with_pace = stride[SPEED] * load_asset("gait")["with_speed"]
    ticks_a_unit = sqrt(leg_length / GRAVITY) * TICKS_PER_SECOND
    steps = [_draw_step(draws, stride + (paces[0] - 1) * with_pace)]
    tick = 0.0
    while tick < len(paces) + 1:
        coming = min(int(tick + ticks_a_unit * 0.25 / stride[CADENCE]), len(paces) - 1)
        steps.append(_draw_step(draws, stride + (paces[coming] - 1) * with_pace))
        tick += ticks_a_unit * 0.5 / steps[-1][CADENCE]
    return _play(np.stack(steps), leg_length, float(stride[STANCE]))


def _draw_step(draws: Draws, stride: Floats) -> Floats:
    model = load_asset("gait")
    return stride + sqrt(model["step_share"]) * sample_components(draws, model["strides"])


def _play(steps: Floats, leg_length: float, stance: float) -> Steps:
    """Pass smoothly from each step's stride vector to the next one's."""
    strike_times = np.cumsum([0, *(0.5 / steps[1:, CADENCE])]) * sqrt(leg_length / GRAVITY)
    strike_phases = np.arange(len(steps)) / 2
    times = np.arange(int(strike_times[-1] * TICKS_PER_SECOND)) / TICKS_PER_SECOND
    phase = interpolate(times, strike_times, strike_phases)
    coefficients = interpolate(phase, strike_phases, fourier_coefficients(steps))
    return Steps(phase, _bone_angles(coefficients, phase), stance)


def _bone_angles(coefficients: Floats, phase: Floats) -> Floats:
    angles = np.zeros((len(phase), BONES, 3))
    angles[:, MEASURED_BONES] = dot(coefficients, fourier_basis(phase)[:, None, None])
    locked_knee = angles[:, THIGH, PITCH] + MAX_KNEE_HYPEREXTENSION
    angles[:, SHANK, PITCH] = np.minimum(angles[:, SHANK, PITCH], locked_knee)
    angles[:, FOOT, YAW] = angles[0, FOOT, YAW]  # a planted foot does not swivel
    return angles
