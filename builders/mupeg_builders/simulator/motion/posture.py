"""Moves what the recordings do not: the head, skirts, and arms that are hampered.

Every number here is chosen, not fitted. The functions change `angles` in place.
"""

from dataclasses import dataclass

import numpy as np

from mupeg_builders.draws import Draws
from mupeg_builders.simulator.body.outfit import Outfit, Skirt
from mupeg_builders.simulator.body.shape import Body
from mupeg_builders.simulator.common.distributions import truncated_normal, z_scores
from mupeg_builders.simulator.common.exact import DEGREE, Floats, interpolate, ordered_sum, smooth
from mupeg_builders.simulator.common.skeleton import (
    ARM,
    CHEST,
    COAT_BACK,
    COAT_FRONT,
    FOREARM,
    HAND,
    HEAD,
    NECK,
    PELVIS,
    PITCH,
    RIGHT,
    ROLL,
    SHANK,
    SIDEWAYS,
    THIGH,
    UP,
    WAIST,
    YAW,
)
from mupeg_builders.simulator.motion.gait import TICKS_PER_SECOND

OUTWARD = np.array([1, -1])  # the sign of a roll away from the body, left and right
PITCH_ONLY = (1, 0, 0)
HALF_HIP_SPAN = 0.1  # in legs, as the recordings' joint centres have it

# Between subjects.
STOOP_DEVIATION = 2 * DEGREE
HEAD_TILT_MEAN = 3 * DEGREE
HEAD_TILT_DEVIATION = 4 * DEGREE

# Between one subject's walks.
WALK_LEAN_DEVIATION = 0.7 * DEGREE
WALK_HEAD_TILT_DEVIATION = 2.5 * DEGREE
GLANCE_DEVIATIONS = (1.5 * DEGREE, 3 * DEGREE)  # of pitch and yaw, drawn once a second

WAIST_COUNTER_CURVE = 1.5  # the waist leans back by this many stoops
HEAD_FOLLOWS_CHEST = 0.3  # the head is held steadier than the chest
BACKPACK_LEAN_DEGREES = 1  # forwards, under the smallest pack
BACKPACK_EXTRA_LEAN_DEGREES = 3  # under the largest

# The share of its free swing that an arm keeps.
SWING_IN_COAT = (0.6, 0.9)
SWING_WITH_BACKPACK = (0.75, 0.95)
SWING_BESIDE_BAG = (0.25, 0.5)
HAND_CLEARANCE = 0.035  # metres from the hips
BAG_CLEARANCE = {"shoulder": 0.09, "hand": 0.03}  # more, on the bag's side
CARRYING_ARM_PITCH = -3 * DEGREE
CARRYING_FOREARM_PITCH = 7 * DEGREE
CARRYING_FOREARM_SWING = 1.3  # times the upper arm's

SKIRT_FRONT_FOLLOWS_THIGH = 0.85
SKIRT_BACK_FOLLOWS_THIGH = 0.6
SKIRT_FRONT_SMOOTHING = 12  # passes
SKIRT_BACK_SMOOTHING = 40
SHANK_REACH = 1.3  # a bent knee brings this many times more of the shank inside a long skirt


@dataclass(frozen=True)
class Posture:
    """How a subject holds their back and head, in radians."""

    stoop: float  # of the upper back; the recordings give only the whole trunk's lean
    head_tilt: float  # downwards

    def drifted(self, draws: Draws, share: float) -> "Posture":
        """On another day, which differs by this share of the deviation between subjects."""
        return Posture(
            stoop=truncated_normal(draws, self.stoop, share * STOOP_DEVIATION),
            head_tilt=truncated_normal(draws, self.head_tilt, share * HEAD_TILT_DEVIATION),
        )


def draw_posture(draws: Draws) -> Posture:
    """A subject's own."""
    return Posture(
        stoop=truncated_normal(draws, 0, STOOP_DEVIATION),
        head_tilt=truncated_normal(draws, HEAD_TILT_MEAN, HEAD_TILT_DEVIATION),
    )


def narrow_step_width(angles: Floats, body: Body) -> None:
    """Anny's hip joints are further apart than real ones, which would spread the feet."""
    excess = body.joints[THIGH[RIGHT], SIDEWAYS] / body.leg_length - HALF_HIP_SPAN
    for bones in (THIGH, SHANK):
        angles[:, bones, ROLL] -= excess * OUTWARD


def pose_trunk(draws: Draws, angles: Floats, posture: Posture, outfit: Outfit) -> None:
    """Lean the trunk, and curve the back about the measured line from hips to neck."""
    angles[:, CHEST, PITCH] += truncated_normal(draws, 0, WALK_LEAN_DEVIATION)
    if outfit.bag and outfit.bag.kind == "backpack":
        lean = BACKPACK_LEAN_DEGREES + BACKPACK_EXTRA_LEAN_DEGREES * outfit.bag.size
        angles[:, CHEST, PITCH] -= lean * DEGREE
    angles[:, WAIST] = (angles[:, PELVIS] + angles[:, CHEST]) / 2
    angles[:, WAIST, PITCH] = angles[:, CHEST, PITCH] + WAIST_COUNTER_CURVE * posture.stoop
    angles[:, CHEST, PITCH] -= posture.stoop


def pose_head(draws: Draws, angles: Floats, posture: Posture) -> None:
    """Set the head on the posed trunk, with a gaze that wanders from second to second."""
    seconds = np.arange(len(angles)) / TICKS_PER_SECOND
    glance_times = np.arange(int(seconds[-1]) + 2, dtype=float)
    glances = z_scores(draws, 2 * len(glance_times)).reshape(-1, 2) * GLANCE_DEVIATIONS
    angles[:, HEAD] = HEAD_FOLLOWS_CHEST * angles[:, CHEST]
    angles[:, HEAD, [PITCH, YAW]] += interpolate(seconds, glance_times, glances)
    angles[:, HEAD, PITCH] -= truncated_normal(draws, posture.head_tilt, WALK_HEAD_TILT_DEVIATION)
    angles[:, NECK] = (angles[:, CHEST] + angles[:, HEAD]) / 2


def pose_arms(
    draws: Draws, angles: Floats, body: Body, outfit: Outfit, hip_half_width: float
) -> None:
    """Damp the arms' swing for a coat or a bag, and hold them clear of the dressed hips."""
    swing = _draw_arm_swing(draws, outfit)
    means = ordered_sum(angles) / len(angles)
    mean_abduction = OUTWARD * (means[ARM, ROLL] + means[FOREARM, ROLL]) / 2
    extra_abduction = np.maximum(_min_abduction(body, outfit, hip_half_width) - mean_abduction, 0)
    for bones in (ARM, FOREARM):
        angles[:, bones] = means[bones] + swing[:, None] * (angles[:, bones] - means[bones])
        angles[:, bones, ROLL] += extra_abduction * OUTWARD
    # An elbow does not bend backwards.
    angles[:, FOREARM, PITCH] = np.maximum(angles[:, FOREARM, PITCH], angles[:, ARM, PITCH])
    angles[:, HAND] = angles[:, FOREARM]
    if outfit.bag and outfit.bag.kind == "hand":
        _carry_in_hand(angles, outfit.bag.side, means)


def _draw_arm_swing(draws: Draws, outfit: Outfit) -> Floats:
    swing = np.full(2, draws.uniform(*SWING_IN_COAT) if outfit.coat else 1.0)
    if outfit.bag and outfit.bag.kind == "backpack":
        swing *= draws.uniform(*SWING_WITH_BACKPACK)
    elif outfit.bag:
        swing[outfit.bag.side] = draws.uniform(*SWING_BESIDE_BAG)
    return swing


def _min_abduction(body: Body, outfit: Outfit, hip_half_width: float) -> Floats:
    """The outward roll at which each hand passes the hips, and any bag beside them."""
    hand_offsets = np.full(2, hip_half_width + HAND_CLEARANCE)
    if outfit.bag and outfit.bag.kind in BAG_CLEARANCE:
        hand_offsets[outfit.bag.side] += BAG_CLEARANCE[outfit.bag.kind]
    shoulder, wrist = body.joints[ARM[RIGHT]], body.joints[HAND[RIGHT]]
    return np.asarray((hand_offsets - shoulder[SIDEWAYS]) / (shoulder[UP] - wrist[UP]))


def _carry_in_hand(angles: Floats, side: int, means: Floats) -> None:
    """The weight pulls the arm straight, and hangs from it."""
    pendulum = angles[:, ARM[side], PITCH] - means[ARM[side], PITCH]
    angles[:, ARM[side], PITCH] = pendulum + CARRYING_ARM_PITCH
    angles[:, FOREARM[side], PITCH] = CARRYING_FOREARM_SWING * pendulum + CARRYING_FOREARM_PITCH
    angles[:, HAND[side]] = pendulum[:, None] * PITCH_ONLY


def swing_skirt(angles: Floats, outfit: Outfit) -> None:
    """The leading leg pushes the front of a coat or a skirt, and the trailing one its back."""
    if outfit.coat:
        _swing_coat(angles)
    elif outfit.skirt:
        _swing_lone_skirt(angles, outfit.skirt)


def _swing_lone_skirt(angles: Floats, skirt: Skirt) -> None:
    """It never lags behind a leg, as heavy cloth may, since a bare leg would show through it."""
    thighs, shanks = angles[:, THIGH, PITCH], angles[:, SHANK, PITCH]
    below_knee = SHANK_REACH * max(skirt.length - 1, 0)  # in thighs
    at_hem = (thighs + below_knee * shanks) / (1 + below_knee)
    legs = np.concatenate([thighs, at_hem], axis=1)
    front, back = np.maximum(legs.max(axis=1), 0), np.minimum(legs.min(axis=1), 0)
    between_thighs = ordered_sum(angles[:, THIGH].swapaxes(0, 1)) / 2
    angles[:, COAT_FRONT] = angles[:, COAT_BACK] = between_thighs
    angles[:, COAT_FRONT, PITCH] = np.maximum(smooth(front, SKIRT_FRONT_SMOOTHING), front)
    angles[:, COAT_BACK, PITCH] = np.minimum(smooth(back, SKIRT_BACK_SMOOTHING), back)


def _swing_coat(angles: Floats) -> None:
    thighs = angles[:, THIGH, PITCH]
    front = SKIRT_FRONT_FOLLOWS_THIGH * np.maximum(thighs.max(axis=1), 0)
    back = SKIRT_BACK_FOLLOWS_THIGH * np.minimum(thighs.min(axis=1), 0)
    angles[:, COAT_FRONT, PITCH] = smooth(front, SKIRT_FRONT_SMOOTHING)
    angles[:, COAT_BACK, PITCH] = smooth(back, SKIRT_BACK_SMOOTHING)
