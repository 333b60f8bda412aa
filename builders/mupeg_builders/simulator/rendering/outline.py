"""Fills a mesh's outline: its coverage, for a fraction of the cost of rasterising its triangles.

An edge that two triangles facing the camera share cancels out. What is left winds round each
sample as many times as there are such triangles over it. All of it is done in whole numbers.
"""

import numpy as np
from numpy import uint64
from numpy.typing import NDArray

from mupeg_bench.jit import jit
from mupeg_bench.masks.patch import Image
from mupeg_builders.simulator.common.exact import Ints
from mupeg_builders.simulator.rendering.raster import (
    SAMPLES,
    UNITS_PER_SAMPLE,
    corners,
    first_sample,
)
from mupeg_builders.simulator.rendering.window import Window

Windings = NDArray[np.int8]


class Outline:
    """The outline of these triangles, wherever their vertices are put."""

    def __init__(self, triangles: Ints) -> None:
        starts, ends = triangles, np.roll(triangles, -1, axis=1)
        vertices = triangles.max() + 1
        keys = np.minimum(starts, ends) * vertices + np.maximum(starts, ends)
        edge_keys, sides = np.unique(keys, return_inverse=True)
        self._triangles = triangles
        self._edges = np.stack(np.divmod(edge_keys, vertices), axis=1)
        self._sides = sides.reshape(triangles.shape)  # each triangle's edges
        self._senses = np.sign(ends - starts)  # and which way it runs along them

    def coverage(self, screen: Ints, window: Window) -> Image:
        """How many of each pixel's samples lie inside it, in a window that is not empty."""
        turns = _turns(screen, self._triangles, self._sides, self._senses, len(self._edges))
        return _fill(_crossings(screen, self._edges, turns, window.shape, first_sample(window)))


@jit()
def _turns(screen: Ints, triangles: Ints, sides: Ints, senses: Ints, edge_count: int) -> Ints:
    """How many times the outline runs forwards along each edge."""
    turns = np.zeros(edge_count, np.int64)
    for face in range(len(triangles)):
        _, _, bx, by, cx, cy = corners(screen, triangles, face)
        faces_camera = cx * by > bx * cy
        for side in range(3):
            turns[uint64(sides[face, side])] += faces_camera * senses[face, side]
    return turns


@jit(error_model="numpy")
def _crossings(
    screen: Ints, edges: Ints, turns: Ints, shape: tuple[int, int], origin: tuple[int, int]
) -> Windings:
    """For each sample, the change in winding from the sample above it."""
    rows, columns = SAMPLES * shape[0], SAMPLES * shape[1]
    changes = np.zeros((rows, columns), np.int8)
    for edge in range(len(edges)):
        if not turns[edge]:
            continue
        left, right, change = edges[edge, 0], edges[edge, 1], turns[edge]
        if screen[left, 0] > screen[right, 0]:
            left, right, change = right, left, -change
        x, y = screen[left, 0] - origin[0], screen[left, 1] - origin[1]
        run, drop = screen[right, 0] - screen[left, 0], screen[right, 1] - screen[left, 1]
        first, end = -(-x // UNITS_PER_SAMPLE), -(-(x + run) // UNITS_PER_SAMPLE)
        for column in range(max(first, 0), min(end, columns)):
            crossing_times_run = y * run + (column * UNITS_PER_SAMPLE - x) * drop
            row_below = -(-crossing_times_run // (UNITS_PER_SAMPLE * run))
            if row_below < rows:
                changes[max(row_below, 0), column] += change
    return changes


@jit()
def _fill(changes: Windings) -> Image:
    rows, columns = changes.shape
    coverage = np.empty((rows // SAMPLES, columns // SAMPLES), np.uint8)
    winding, inside = np.zeros(columns, np.int8), np.empty(columns, np.uint8)
    for row in range(len(coverage)):
        inside[:] = 0
        for sample_row in range(SAMPLES * row, SAMPLES * (row + 1)):
            for column in range(columns):
                winding[column] += changes[uint64(sample_row), column]
                inside[column] += winding[column] != 0
        for column in range(coverage.shape[1]):
            count = 0
            for across in range(SAMPLES):
                count += inside[uint64(SAMPLES * column + across)]
            coverage[row, column] = count
    return coverage
