"""One stride as a vector, so that ways of walking can be averaged and drawn.

The vector holds speed / sqrt(g × leg), strides a second × sqrt(leg / g), the share of the stride
that a foot spends on the floor, and a Fourier series for each angle of each measured bone. `leg`
is thigh plus shank. Phase counts strides from a left heel strike.
"""

from math import sqrt

import numpy as np

from mupeg_builders.simulator.common.exact import TAU, Floats, cos, sin
from mupeg_builders.simulator.common.skeleton import ARM, CHEST, FOOT, FOREARM, PELVIS, SHANK, THIGH

GRAVITY = 9.81
SPEED, CADENCE, STANCE = range(3)
SCALARS = 3  # the entries before the Fourier coefficients
MEASURED_BONES = [PELVIS, CHEST, *THIGH, *SHANK, *FOOT, *ARM, *FOREARM]
HARMONICS = 7
ORDERS = np.array([0, *range(1, HARMONICS + 1), *range(1, HARMONICS + 1)])


def metres_a_second(stride: Floats, leg_length: float) -> float:
    """The stride's speed on legs of this length."""
    return float(stride[SPEED]) * sqrt(GRAVITY * leg_length)


def fourier_coefficients(strides: Floats) -> Floats:
    """A view of them: (..., measured bone, angle, term)."""
    shape = (*strides.shape[:-1], len(MEASURED_BONES), 3, len(ORDERS))
    return strides[..., SCALARS:].reshape(shape)


def fourier_basis(phase: Floats) -> Floats:
    """The series' terms at each phase: a constant, the cosines, then the sines."""
    angles = TAU * phase[:, None] * ORDERS[: HARMONICS + 1]
    return np.concatenate([cos(angles), sin(angles[:, 1:])], axis=1)


def mirrored(strides: Floats) -> Floats:
    """The same walking with left and right exchanged, still starting at a left heel strike."""
    other_side = [0, 1, *(index ^ 1 for index in range(2, len(MEASURED_BONES)))]
    exchanged = fourier_coefficients(strides)[..., other_side, :, :]
    roll_and_yaw_reversed = [[1], [-1], [-1]]
    half_a_stride_later = 1 - 2 * (ORDERS % 2)
    flipped = exchanged * roll_and_yaw_reversed * half_a_stride_later
    flat = flipped.reshape(*strides.shape[:-1], -1)
    return np.concatenate([strides[..., :SCALARS], flat], axis=-1)
