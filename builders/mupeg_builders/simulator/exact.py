"""Arithmetic that gives the same bits on every machine.

IEEE 754 fixes the result of + - * / and sqrt, but not of `sin`, `pow`, a matrix product or a
vectorised sum. The simulator uses these stand-ins, which work element by element in a fixed order.
"""

from collections.abc import Iterable
from functools import reduce
from math import factorial, pi

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]

DEGREE = pi / 180
TURN = 2 * pi


def sin(angle: ArrayLike) -> Floats:
    """Within 1e-9 of the true sine: a Taylor series over a quarter turn either side of zero."""
    half_turns = np.divide(angle, pi)
    nearest = np.rint(half_turns)
    rest = (half_turns - nearest) * pi
    square = rest * rest
    series = np.zeros_like(rest)
    for power in range(13, 0, -2):
        series = 1 / factorial(power) - square * series
    return np.asarray(rest * series * (1 - 2 * (nearest.astype(np.int64) & 1)))


def cos(angle: ArrayLike) -> Floats:
    return sin(np.add(angle, pi / 2))


def total(terms: Iterable[Floats]) -> Floats:
    """The sum of the terms (the rows, for an array), from first to last."""
    return reduce(np.add, terms)


def mix(weights: Iterable[float], terms: Iterable[Floats]) -> Floats:
    return total(weight * term for weight, term in zip(weights, terms, strict=True))


def dot(first: Floats, second: Floats) -> Floats:
    """Along the last axis."""
    return total(np.moveaxis(first * second, -1, 0))


def length(vectors: Floats) -> Floats:
    return np.sqrt(dot(vectors, vectors))


def unit(vectors: Floats) -> Floats:
    return vectors / np.maximum(length(vectors), 1e-12)[..., None]


def ease(value: ArrayLike, start: float, end: float) -> Floats:
    """Rises smoothly from 0 at `start` to 1 at `end`."""
    share = np.clip(np.subtract(value, start) / (end - start), 0.0, 1.0)
    return np.asarray(share * share * (3 - 2 * share))


def resample(at: Floats, known_at: Floats, known: Floats) -> Floats:
    """Linear interpolation between the rows of `known`, held level beyond the first and last."""
    before = np.clip(np.searchsorted(known_at, at, "right") - 1, 0, len(known_at) - 2)
    share = np.clip((at - known_at[before]) / (known_at[before + 1] - known_at[before]), 0, 1)
    share = share.reshape(share.shape + (1,) * (known.ndim - 1))
    return np.asarray(known[before] * (1 - share) + known[before + 1] * share)


def smooth(rows: Floats, passes: int) -> Floats:
    """A binomial filter along the first axis; its deviation is sqrt(passes / 2) rows."""
    for _ in range(passes):
        padded = np.concatenate([rows[:1], rows, rows[-1:]])
        rows = (padded[:-2] + padded[2:]) * 0.25 + rows * 0.5
    return rows


def rotation(angles: Floats) -> Floats:
    """Matrices for (pitch, roll, yaw): roll about x, then pitch about z, then yaw about y."""
    sp, sr, sy = np.moveaxis(sin(angles), -1, 0)
    cp, cr, cy = np.moveaxis(cos(angles), -1, 0)
    entries = [
        *(cy * cp, sy * sr - cy * sp * cr, sy * cr + cy * sp * sr),
        *(sp, cp * cr, -cp * sr),
        *(-sy * cp, cy * sr + sy * sp * cr, cy * cr - sy * sp * sr),
    ]
    return np.stack(entries, -1).reshape(*angles.shape[:-1], 3, 3)


def rotate(matrices: Floats, vectors: Floats) -> Floats:
    return dot(matrices, vectors[..., None, :])
