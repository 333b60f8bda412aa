"""Smooth random patterns, for cloth and for the set."""

import numpy as np

from mupeg_builders.draws import Draws
from mupeg_builders.simulator.common.exact import Floats, Ints, smoothstep

_BYTES_PER_DRAW = 32


def random_lattice(draws: Draws, rows: int, columns: int) -> Floats:
    """Independent values from -1 to 1."""
    count = rows * columns
    chunks = (draws.bits().to_bytes(_BYTES_PER_DRAW) for _ in range(count // _BYTES_PER_DRAW + 1))
    levels = np.frombuffer(b"".join(chunks), np.uint8)[:count]
    return levels.reshape(rows, columns) / 127.5 - 1


def value_noise(draws: Draws, x: Floats, y: Floats, period: int = 16) -> Floats:
    """Blotches one unit wide, from -1 to 1, which repeat after `period` units."""
    lattice = random_lattice(draws, period, period)
    column = np.floor(x).astype(np.int64)
    row = np.floor(y).astype(np.int64)
    x_weight = smoothstep(x - column, 0, 1)
    y_weight = smoothstep(y - row, 0, 1)

    left, right = column % period, (column + 1) % period

    def along(row: Ints) -> Floats:
        first = row % period * period
        near, far = lattice.take(first + left), lattice.take(first + right)
        return np.asarray(near * (1 - x_weight) + far * x_weight)

    return np.asarray(along(row) * (1 - y_weight) + along(row + 1) * y_weight)
