"""Bends a straight, steady walk onto a route that curves, changes pace and stops.

The pelvis follows the route, with its own sway. Each footprint is laid where that foot would be
on average while it is down, and the legs are corrected to stay in it. Slower than `PACES`, the
whole motion shrinks towards standing. The phase runs on meanwhile, but a step of no length moves
nothing, so a stand needs no case of its own.
"""

from dataclasses import replace

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from mupeg_bench.masks.patch import Mask
from mupeg_builders.simulator.common.exact import (
    DEGREE,
    Floats,
    Ints,
    interpolate,
    norm,
    ordered_sum,
    rotate,
    rotation_matrices,
    smooth,
    smoothstep,
)
from mupeg_builders.simulator.common.skeleton import (
    FOOT,
    HORIZONTAL,
    LEFT,
    PITCH,
    RIGHT,
    SHANK,
    THIGH,
    TOES,
    UP,
    YAW,
)
from mupeg_builders.simulator.motion.foot_planting import (
    TOE_CLEARANCE,
    Footfalls,
    clear_the_floor,
    pelvis_positions,
    plant_feet,
    reach_footprints,
    time_footfalls,
)
from mupeg_builders.simulator.motion.gait import Steps
from mupeg_builders.simulator.motion.legs import YAW_ONLY, Legs

PACES = (0.7, 1.6)  # shares of one's own speed, between which the recorded strides are followed
# The mean of the pelvis at these phases has none of a stride's first three harmonics.
SWAY_PHASES = (-3 / 8, -1 / 8, 1 / 8, 3 / 8)

# Chosen, not fitted: pitches while standing.
STANDING_PITCHES = ((THIGH, 0.0), (SHANK, -5 * DEGREE), (FOOT, 0.0), (TOES, 0.0))
SHORT_STEP_KNEE_LIFT = 12 * DEGREE  # of thigh and shank: a straight leg could not clear the floor
SHORTEST_LIFTED_STEP = 0.04  # metres: a foot that moves less is lifted less

SINKING_TICKS = 5
SINKING_SMOOTHING = 30  # passes


def steer(
    steps: Steps, legs: Legs, line: Floats, headings: Floats, amplitude: Floats
) -> tuple[Floats, Floats]:
    """Plant the feet of a walk along a line.

    Args:
        steps: At least as many ticks as the line has.
        legs: The walker's.
        line: (tick, 3) in the world, on the floor.
        headings: The line's, in radians.
        amplitude: At each tick, from 1 for the steps as they were drawn to 0 for standing.

    Returns:
        The angles, against each tick's heading, and the positions of the pelvis in the world.
    """
    ticks = len(line)
    angles, straight_pelvis = plant_feet(steps, legs)
    sway = _sway(steps.phase, straight_pelvis)[:ticks] * amplitude[:, None]
    footfalls = time_footfalls(replace(steps, phase=steps.phase[:ticks]))
    standing = _standing_pose(angles)
    angles = standing + amplitude[:, None, None] * (angles[:ticks] - standing)
    _hold_feet_straight(angles, headings, footfalls)

    turns = rotation_matrices(headings[:, None, None] * YAW_ONLY)
    pelvis = line + rotate(turns[:, 0], sway)
    offsets = legs.footprint_offsets(angles)
    unplanted = pelvis[:, None] + rotate(turns, legs.ankles(angles) + offsets)
    footprints = _means_while_down(unplanted, footfalls) * HORIZONTAL
    from_pelvis = footprints[footfalls.footprint] - pelvis[:, None]
    targets = rotate(turns.swapaxes(-1, -2), from_pelvis) - offsets

    # The first pass finds how high legs that reach their footprints carry the pelvis.
    is_down = footfalls.swing == 0
    reaching = angles.copy()
    level = np.where(HORIZONTAL, targets, legs.ankles(angles))
    reach_footprints(reaching, legs, level, is_down, knee_gains=(0, 0))
    by_foot = targets - legs.ankles(reaching)
    pelvis[:, UP] = pelvis_positions(by_foot, footfalls.leading, footfalls.handover)[:, UP]
    pelvis[:, UP] += _sinking(by_foot[..., UP] - pelvis[:, UP, None], is_down)
    targets[..., UP] -= pelvis[:, UP, None]
    reach_footprints(angles, legs, targets, is_down)

    lifted = _lifted_shares(footprints, footfalls)
    _lift_knees(angles, footfalls.swing, lifted * (1 - amplitude[:, None]))
    clear_the_floor(angles, legs, pelvis[:, UP], footfalls.swing, lifted * TOE_CLEARANCE)
    return angles, pelvis


def _sway(phase: Floats, pelvis: Floats) -> Floats:
    """How far the pelvis is from its steady course, along the floor."""
    around = (interpolate(phase + shift, phase, pelvis) for shift in SWAY_PHASES)
    return np.asarray((pelvis - ordered_sum(around) / len(SWAY_PHASES)) * HORIZONTAL)


def _sinking(depths: Floats, is_down: Mask) -> Floats:
    """How far a heel would strike below the floor, as it does when a step is cut short."""
    deepest = np.maximum(depths * is_down, 0).max(axis=1)
    windows = sliding_window_view(np.pad(deepest, SINKING_TICKS // 2), SINKING_TICKS)
    return smooth(windows.max(axis=1), SINKING_SMOOTHING)


def _standing_pose(angles: Floats) -> Floats:
    pose = ordered_sum(angles) / len(angles)
    for bones, pitch in STANDING_PITCHES:
        pose[bones, PITCH] = pitch
    return pose


def _means_while_down(values: Floats, footfalls: Footfalls) -> Floats:
    """For each footprint, the mean of `values` (tick, side, ...) while its foot is in it."""
    is_down = footfalls.swing == 0
    numbers: Ints = footfalls.footprint[is_down]
    totals = np.zeros((numbers.max() + 1, *values.shape[2:]))
    np.add.at(totals, numbers, values[is_down])  # one at a time, in order
    counts = np.maximum(np.bincount(numbers), 1)
    return np.asarray((totals.T / counts).T)


def _hold_feet_straight(angles: Floats, headings: Floats, footfalls: Footfalls) -> None:
    """The body turns over a planted foot, which catches up in its swing."""
    of_both_feet = np.stack([headings, headings], axis=1)
    planted = _means_while_down(of_both_feet, footfalls)[footfalls.footprint]
    ticks = np.arange(len(angles), dtype=np.float64)
    for side in (LEFT, RIGHT):
        is_down = footfalls.swing[:, side] == 0
        yaw = interpolate(ticks, ticks[is_down], planted[is_down, side]) - headings
        angles[:, [FOOT[side], TOES[side]], YAW] += yaw[:, None]


def _lifted_shares(footprints: Floats, footfalls: Footfalls) -> Floats:
    """(tick, side): 1 for a foot that is on its way to another footprint, and 0 if to the same."""
    following = np.minimum(footfalls.footprint + 2, len(footprints) - 1)
    lengths = norm(footprints[following] - footprints[footfalls.footprint])
    return smoothstep(lengths, 0, SHORTEST_LIFTED_STEP)


def _lift_knees(angles: Floats, swing: Floats, shares: Floats) -> None:
    lift = SHORT_STEP_KNEE_LIFT * shares * 4 * swing * (1 - swing)  # a parabola over the swing
    angles[:, THIGH, PITCH] += lift
    angles[:, SHANK, PITCH] -= lift
