"""Puts the steps on a floor.

A standing foot rolls over its heel, ball and tip without sliding, and so carries the body along:
step length and speed come out of the joint angles. The drawn angles suit the body only nearly, so
the legs are then corrected by the degree or two that keeps both feet in their footprints.

`swing` is how far each foot is through its swing phase, from 0 to 1, and 0 throughout its stance.
"""

from typing import NamedTuple

import numpy as np

from mupeg_bench.masks.patch import Mask
from mupeg_builders.simulator.common.exact import (
    DEGREE,
    Floats,
    Ints,
    dot,
    interpolate,
    ordered_sum,
    smooth,
    smoothstep,
)
from mupeg_builders.simulator.common.skeleton import (
    FOOT,
    FORWARD,
    HORIZONTAL,
    LEFT,
    PITCH,
    RIGHT,
    ROLL,
    SHANK,
    THIGH,
    TOES,
    UP,
)
from mupeg_builders.simulator.motion.gait import Steps
from mupeg_builders.simulator.motion.legs import Legs

HEEL_STRIKE_PHASES = (0, 0.5)  # left and right
EARLY_TOE_OFF = 0.045  # of a stride: by the recorded "foot off", the toe is already moving
MIN_STANCE = 0.54  # any less, and there would be no time to hand the load over
MAX_TOE_BEND = 45 * DEGREE  # beyond this, the foot rises onto its tip
TOES_STRAIGHT_BY = 0.4  # of the swing
PELVIS_SMOOTHING = (100, 12, 40)  # passes over its positions, along each axis

KNEE_GAINS = (1, 1, 1, 0, 0)  # for each Newton step: the last two only swing the whole leg
KNEE_DAMPING = 0.14  # metres a radian: a knee whose lever is shorter hardly bends

TOE_CLEARANCE = 0.008  # of the shoe over the floor in mid swing, at least
AIRBORNE = (0.1, 0.9)  # the part of the swing in which a lift applies in full
LIFT_ITERATIONS = 4
LIFT_DAMPING = 0.005  # square metres
LIFT_SMOOTHING = 6  # passes


class Footfalls(NamedTuple):
    """What the feet are doing at each tick."""

    swing: Floats  # (tick, side)
    step: Ints  # step k starts with a heel strike on side k % 2
    leading: Mask  # (tick, side): whether that foot struck last
    handover: Floats  # both feet are down until this is 1

    @property
    def footprint(self) -> Ints:
        """(tick, side): the number of the footprint that each foot is in, or has last left."""
        return self.step[:, None] + self.leading


def time_footfalls(steps: Steps) -> Footfalls:
    """When each foot is down."""
    stance = max(steps.stance - EARLY_TOE_OFF, MIN_STANCE)
    foot_phase = (steps.phase[:, None] - HEEL_STRIKE_PHASES) % 1
    step = np.floor(2 * steps.phase).astype(np.int64)
    return Footfalls(
        swing=np.maximum(foot_phase - stance, 0) / (1 - stance),
        step=step,
        leading=step[:, None] % 2 == [LEFT, RIGHT],
        handover=(steps.phase - step / 2) / (stance - 0.5),
    )


def plant_feet(steps: Steps, legs: Legs) -> tuple[Floats, Floats]:
    """The corrected angles, and the positions of the pelvis over a floor at height 0."""
    angles = steps.angles.copy()
    footfalls = time_footfalls(steps)
    swing, step, leading, handover = footfalls
    _bend_toes(angles, swing)

    offsets = legs.footprint_offsets(angles)
    footprints = _place_footprints(angles, legs, offsets, step, double_support=handover <= 1)
    planted_ankles = footprints[footfalls.footprint] - offsets

    pelvis = pelvis_positions(planted_ankles - legs.ankles(angles), leading, handover)
    reach_footprints(angles, legs, planted_ankles - pelvis[:, None], standing=swing == 0)
    clear_the_floor(angles, legs, pelvis[:, UP], swing)
    return angles, pelvis


def _bend_toes(angles: Floats, swing: Floats) -> None:
    """The toes stay flat on the floor as the heel rises."""
    heel_rise = np.clip(-angles[:, FOOT, PITCH], 0, MAX_TOE_BEND)
    angles[:, TOES] = angles[:, FOOT]
    angles[:, TOES, PITCH] += heel_rise * smoothstep(swing, TOES_STRAIGHT_BY, 0)


def _place_footprints(
    angles: Floats, legs: Legs, offsets: Floats, step: Ints, double_support: Mask
) -> Floats:
    """Swing the legs so that each step lands level with the last, and return the footprints.

    The first is the trailing foot's at the start.
    """
    support_ticks = np.flatnonzero(double_support)
    step_starts = np.flatnonzero(np.diff(step[support_ticks])) + 1

    def mean_by_step(values: Floats) -> Floats:
        parts = np.split(values[support_ticks], step_starts)
        return np.stack([ordered_sum(part) / len(part) for part in parts])

    left, right = (legs.ankles(angles) + offsets).swapaxes(0, 1)
    left_to_right = mean_by_step(right - left)
    slope = left_to_right[:, UP] / left_to_right[:, FORWARD]
    ticks = np.arange(len(angles), dtype=np.float64)
    levelling = interpolate(ticks, mean_by_step(ticks), slope)
    for bones in (THIGH, SHANK):
        angles[:, bones, PITCH] -= levelling[:, None]

    towards_leader = 2 * (np.arange(len(left_to_right)) % 2) - 1
    step_vectors = left_to_right * towards_leader[:, None] * HORIZONTAL
    return np.cumsum(np.concatenate([np.zeros((1, 3)), step_vectors]), axis=0)


def pelvis_positions(by_foot: Floats, leading: Mask, handover: Floats) -> Floats:
    """Blend where each planted foot would put the pelvis, by the load that the foot bears."""
    leading_load = smoothstep(handover, 0, 1)[:, None]
    trailing_load = smoothstep(handover, 1, 0)[:, None]
    load = np.where(leading, leading_load, trailing_load)
    blended = ordered_sum((by_foot * load[..., None]).swapaxes(0, 1))
    axes = zip(blended.T, PELVIS_SMOOTHING, strict=True)
    return np.stack([smooth(axis, passes) for axis, passes in axes], axis=1)


def reach_footprints(
    angles: Floats,
    legs: Legs,
    targets: Floats,
    standing: Mask,
    knee_gains: tuple[float, ...] = KNEE_GAINS,
) -> None:
    """Inverse kinematics: bring each standing ankle to its target, by Newton's method.

    A nearly straight knee must bend far to shorten the leg a little, so height is matched only as
    far as it comes cheaply. Along the floor the match is exact.
    """
    solved = angles.copy()
    for knee_gain in knee_gains:
        _newton_step(solved, legs, targets, standing, knee_gain)

    # Through each swing, the correction passes from that of one stance to that of the next.
    ticks = np.arange(len(angles), dtype=np.float64)
    for side, is_down in enumerate(standing.T):
        bones = [THIGH[side], SHANK[side]]
        correction = (solved - angles)[is_down][:, bones]
        angles[:, bones] += interpolate(ticks, ticks[is_down], correction)


def _newton_step(
    angles: Floats, legs: Legs, targets: Floats, standing: Mask, knee_gain: float
) -> None:
    hips, knees, ankles = legs.joint_positions(angles)
    error_x, error_y, error_z = np.moveaxis((targets - ankles) * standing[..., None], -1, 0)
    leg_x, leg_y, _ = np.moveaxis(ankles - hips, -1, 0)
    knee_x, knee_y, _ = np.moveaxis(2 * knees - hips - ankles, -1, 0)  # off the line of the leg

    lever = np.maximum(knee_x - knee_y * leg_x / leg_y, 0)  # a locked knee is left alone
    length_error = error_y + error_x * leg_x / leg_y
    flexion = knee_gain * length_error * lever / (lever * lever + KNEE_DAMPING * KNEE_DAMPING)
    leg_swing = -(error_x + flexion * knee_y) / leg_y
    for bones, sign in ((THIGH, 1), (SHANK, -1)):
        angles[:, bones, PITCH] += leg_swing + sign * flexion
        angles[:, bones, ROLL] += error_z / leg_y


def clear_the_floor(
    angles: Floats,
    legs: Legs,
    pelvis_height: Floats,
    swing: Floats,
    clearance: Floats | float = TOE_CLEARANCE,
) -> None:
    """Where a swinging shoe would scuff, lift it by the least change to thigh, shank and foot."""
    airborne = smoothstep(swing, 0, AIRBORNE[0]) * smoothstep(swing, 1, AIRBORNE[1])
    wanted_height = clearance * 4 * swing * (1 - swing)  # a parabola over the swing
    for _ in range(LIFT_ITERATIONS):
        hips, knees, ankles = legs.joint_positions(angles)
        heels, tips = legs.sole_ends(angles)
        lowest = np.where(heels[..., UP, None] < tips[..., UP, None], heels, tips)
        height = pelvis_height[:, None] + (ankles + lowest)[..., UP]
        shortfall = np.maximum(wanted_height - height, 0)

        # Damped least squares. Pitching a segment raises the shoe by that segment's reach forward.
        jacobian = np.stack([knees - hips, ankles - knees, lowest], axis=-1)[:, :, FORWARD]
        lift = jacobian * (shortfall / (dot(jacobian, jacobian) + LIFT_DAMPING))[..., None]
        thigh, shank, foot = np.moveaxis(smooth(lift, LIFT_SMOOTHING), -1, 0) * airborne
        for bones, change in ((THIGH, thigh), (SHANK, shank), (FOOT, foot), (TOES, foot)):
            angles[:, bones, PITCH] += change
