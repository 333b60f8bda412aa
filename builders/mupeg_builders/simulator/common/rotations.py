"""The compiled loop behind `exact.rotation_matrices`, which planting feet calls many times."""

from math import pi

import numpy as np
from numpy.typing import NDArray

from mupeg_bench.jit import jit
from mupeg_builders.simulator.common.sine import taylor_sine

_sine = jit(error_model="numpy")(taylor_sine)


@jit(error_model="numpy")
def matrices_of(angles: NDArray[np.float64]) -> NDArray[np.float64]:
    """A matrix for each pitch, roll and yaw in a flat array."""
    sines, cosines = np.empty_like(angles), np.empty_like(angles)
    for index in range(len(angles)):
        sines[index], cosines[index] = _sine(angles[index]), _sine(angles[index] + pi / 2)
    matrices = np.empty((len(angles) // 3, 3, 3))
    for index in range(len(matrices)):
        pitch, roll, yaw = 3 * index, 3 * index + 1, 3 * index + 2
        sin_pitch, sin_roll, sin_yaw = sines[pitch], sines[roll], sines[yaw]
        cos_pitch, cos_roll, cos_yaw = cosines[pitch], cosines[roll], cosines[yaw]
        matrices[index, 0, 0] = cos_yaw * cos_pitch
        matrices[index, 0, 1] = sin_yaw * sin_roll - cos_yaw * sin_pitch * cos_roll
        matrices[index, 0, 2] = sin_yaw * cos_roll + cos_yaw * sin_pitch * sin_roll
        matrices[index, 1, 0] = sin_pitch
        matrices[index, 1, 1] = cos_pitch * cos_roll
        matrices[index, 1, 2] = -cos_pitch * sin_roll
        matrices[index, 2, 0] = -sin_yaw * cos_pitch
        matrices[index, 2, 1] = cos_yaw * sin_roll + sin_yaw * sin_pitch * cos_roll
        matrices[index, 2, 2] = cos_yaw * cos_roll - sin_yaw * sin_pitch * sin_roll
    return matrices
