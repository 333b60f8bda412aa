"""The figures by which gait laboratories describe a walk, for real and simulated walks alike."""

import numpy as np

from mupeg_builders.simulator.exact import DEGREE, Floats
from mupeg_builders.simulator.skeleton import ARM, PELVIS, PITCH, SHANK, THIGH


def describe(angles: Floats, seconds: float, speed: float) -> dict[str, float]:
    """`angles` covers one stride, which takes `seconds`. Ranges are the mean of left and right."""
    pitch = angles[..., PITCH] / DEGREE

    def spread(joint: Floats) -> float:
        return float(np.ptp(joint, axis=0).mean())

    return {
        "speed (m/s)": speed,
        "cadence (steps/min)": 120 / seconds,
        "step length (m)": speed * seconds / 2,
        "hip range (degrees)": spread(pitch[:, THIGH] - pitch[:, [PELVIS]]),
        "knee range (degrees)": spread(pitch[:, THIGH] - pitch[:, SHANK]),
        "arm swing (degrees)": spread(pitch[:, ARM]),
    }
