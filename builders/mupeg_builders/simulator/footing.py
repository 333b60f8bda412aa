"""Puts the steps on a floor.

A standing foot rolls over its heel, ball and tip without sliding, and so carries the body along:
step length and speed come out of the joint angles. While both feet are down, each whole leg swings
by the degree or two that lets both stay put, which leaves the knees as the gait model drew them.
"""

from dataclasses import dataclass

import numpy as np

from mupeg_bench.patch import Mask
from mupeg_builders.simulator.exact import (
    DEGREE,
    Floats,
    Ints,
    dot,
    ease,
    resample,
    rotate,
    rotation,
    smooth,
    total,
)
from mupeg_builders.simulator.gait import Steps
from mupeg_builders.simulator.skeleton import (
    FOOT,
    FORWARD,
    PELVIS,
    PITCH,
    ROLL,
    SHANK,
    THIGH,
    TOES,
    UP,
)

TOE_BEND = 30 * DEGREE  # beyond this, the foot rises onto its tip
CLEARANCE = 0.012  # of the shoe over the floor in mid swing, at least


@dataclass(frozen=True)
class Legs:
    """The rest pose's joints, and the two ends of each sole: (side, 3)."""

    joints: Floats
    heels: Floats
    tips: Floats

    def reach(self, angles: Floats) -> tuple[Floats, Floats, Floats]:
        """Hips, knees and ankles, from the pelvis: (tick, side, 3) each."""
        hips = rotate(rotation(angles[:, [PELVIS]]), self.joints[THIGH] - self.joints[PELVIS])
        knees = hips + rotate(rotation(angles[:, THIGH]), self.joints[SHANK] - self.joints[THIGH])
        shanks = rotate(rotation(angles[:, SHANK]), self.joints[FOOT] - self.joints[SHANK])
        return hips, knees, knees + shanks

    def soles(self, angles: Floats) -> tuple[Floats, Floats]:
        """Heels and tips, from their ankles."""
        feet, toes = rotation(angles[:, FOOT]), rotation(angles[:, TOES])
        balls = rotate(feet, self.joints[TOES] - self.joints[FOOT])
        heels = rotate(feet, self.heels - self.joints[FOOT])
        return heels, balls + rotate(toes, self.tips - self.joints[TOES])

    def prints(self, angles: Floats) -> Floats:
        """From each ankle to the heel of the footprint that it would be standing in."""
        heels, tips = self.soles(angles)
        lying = rotate(rotation(angles[:, FOOT] * [0, 0, 1]), self.tips - self.heels)
        return np.where(angles[:, FOOT, PITCH, None] >= 0, heels, tips - lying)


def plant(steps: Steps, legs: Legs) -> tuple[Floats, Floats]:
    """The corrected angles, and the path of the pelvis over a floor at height 0."""
    angles = steps.angles.copy()
    own_phase = (steps.phase[:, None] - [0, 0.5]) % 1
    swing = np.maximum(own_phase - steps.stance, 0) / (1 - steps.stance)
    bend = np.clip(-angles[:, FOOT, PITCH], 0, TOE_BEND) * ease(swing, 0.35, 0)
    angles[:, TOES] = angles[:, FOOT]
    angles[:, TOES, PITCH] += bend

    step = np.floor(2 * steps.phase).astype(np.int64)
    both_down = steps.phase - step / 2 <= steps.stance - 0.5
    prints = legs.prints(angles)
    gaps = _close_double_support(angles, legs, prints, step, both_down)
    footprints = np.cumsum(gaps, axis=0)
    from_pelvis = legs.reach(angles)[2] + prints
    path = footprints[step] - from_pelvis[np.arange(len(step)), step % 2]
    _clear_the_floor(angles, legs, path[:, UP], swing)
    return angles, path


def _close_double_support(
    angles: Floats, legs: Legs, prints: Floats, step: Ints, both_down: Mask
) -> Floats:
    """Swing the legs so that footprints lie still, and return each one's way from the last."""
    ticks = np.flatnonzero(both_down)
    towards_leader = (2.0 * (step[ticks] % 2) - 1)[:, None]
    closed = angles[ticks]

    def spans() -> tuple[Floats, Floats]:
        hips, _, ankles = legs.reach(closed)
        left, right = (ankles + prints[ticks]).swapaxes(0, 1)
        return (right - left) * towards_leader, ankles - hips

    by_step = np.split(spans()[0], np.flatnonzero(np.diff(step[ticks])) + 1)
    gaps = np.stack([total(span) / len(span) for span in by_step]) * [1, 0, 1]
    for _ in range(3):  # Newton's method
        span, limbs = spans()
        x, y, z = ((gaps[step[ticks]] - span) * towards_leader).T
        (left_x, left_y, _), (right_x, right_y, _) = limbs.transpose(1, 2, 0)
        pitch = np.stack([x * right_x + y * right_y, x * left_x + y * left_y], axis=1)
        pitch /= (left_y * right_x - left_x * right_y)[:, None]
        roll = np.stack([-z, z], axis=1) / (left_y + right_y)[:, None]
        for bones in (THIGH, SHANK):
            closed[:, bones, PITCH] += pitch
            closed[:, bones, ROLL] += roll
    angles += resample(np.arange(len(angles), dtype=float), ticks * 1.0, closed - angles[ticks])
    return np.asarray(gaps)


def _clear_the_floor(angles: Floats, legs: Legs, pelvis_height: Floats, swing: Floats) -> None:
    """Where a swinging shoe would scuff, lift it by the least change to thigh, shank and foot."""
    airborne = ease(swing, 0, 0.1) * ease(swing, 1, 0.9)
    wanted = CLEARANCE * 4 * swing * (1 - swing)
    for _ in range(4):
        hips, knees, ankles = legs.reach(angles)
        heels, tips = legs.soles(angles)
        lowest = np.where(heels[..., UP, None] < tips[..., UP, None], heels, tips)
        lack = np.maximum(wanted - (pelvis_height[:, None] + (ankles + lowest)[..., UP]), 0)
        levers = np.stack([knees - hips, ankles - knees, lowest], axis=-1)[:, :, FORWARD]
        lift = levers * (lack / (dot(levers, levers) + 0.005))[..., None]
        thigh, shank, foot = np.moveaxis(smooth(lift, 6), -1, 0) * airborne
        for bones, change in ((THIGH, thigh), (SHANK, shank), (FOOT, foot), (TOES, foot)):
            angles[:, bones, PITCH] += change
