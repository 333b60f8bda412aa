"""The sine that every machine computes alike. NumPy runs it on arrays, and Numba on numbers."""

from math import factorial, pi
from typing import Any

import numpy as np

_TAYLOR_TERMS = tuple(1 / factorial(power) for power in range(13, 0, -2))


def taylor_sine(angle: Any) -> Any:
    """Within 1e-9 of the true sine: a Taylor series over a quarter turn either side of zero."""
    half_turns = angle / pi
    nearest = np.rint(half_turns)
    remainder = (half_turns - nearest) * pi
    square = remainder * remainder
    series = 0.0 * remainder
    for term in _TAYLOR_TERMS:
        series = term - square * series
    is_odd = nearest - 2 * np.floor(nearest / 2)
    return remainder * series * (1 - 2 * is_odd)
