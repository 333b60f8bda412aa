"""The colour of a set's surfaces where rays meet them, and the way that they face."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mupeg_bench.jit import jit
from mupeg_builders.draws import Draws
from mupeg_builders.simulator.common.exact import Floats
from mupeg_builders.simulator.places.solids import Shape
from mupeg_builders.simulator.places.surfaces import Surface
from mupeg_builders.simulator.rendering.rays import NO_SOLID, Hits, Solids, Vector, in_own_axes
from mupeg_builders.simulator.rendering.value_noise import random_lattice

SURFACE = np.dtype(
    [(name, float, {"colour": (3,), "tile": (2,)}.get(name, ())) for name in Surface._fields]
)
LATTICE_SIZE = 64  # a power of two
JOINT_WIDTH = 0.018  # metres
STAIN_SIZE = 1.3  # metres
STAIN_CONTRAST = 0.06


def look_at(
    solids: Solids, surfaces: Sequence[Surface], hits: Hits, points: Floats, spread: float
) -> tuple[Floats, Floats]:
    """Each point's unlit colour and its normal. Rays lie `spread` apart for each unit of reach."""
    lattice = random_lattice(Draws("surfaces"), LATTICE_SIZE, LATTICE_SIZE)
    packed = np.array([tuple(surface) for surface in surfaces], SURFACE)
    return _look_at(solids, packed, hits.solids, points, hits.reach * spread, lattice)


@jit(error_model="numpy")
def _look_at(
    solids: Solids,
    surfaces: NDArray[np.void],
    met: NDArray[np.int32],
    points: Floats,
    gaps: Floats,
    lattice: Floats,
) -> tuple[Floats, Floats]:
    colours, normals = np.zeros(points.shape), np.zeros(points.shape)
    for ray in range(len(points)):
        if met[ray] == NO_SOLID:
            continue
        solid, surface = solids[met[ray]], surfaces[met[ray]]
        centre = solid.centre
        own = in_own_axes(
            solid,
            points[ray, 0] - centre[0],
            points[ray, 1] - centre[1],
            points[ray, 2] - centre[2],
        )
        (x, y, z), u, v = _face(solid, own)
        normals[ray, 0], normals[ray, 1] = x * solid.cosine + z * solid.sine, y
        normals[ray, 2] = z * solid.cosine - x * solid.sine
        brightness = _pattern(surface, u, v, gaps[ray], lattice)
        for channel in range(3):
            colours[ray, channel] = brightness * surface.colour[channel]
    return colours, normals


@jit(inline="always")
def _face(solid: Any, point: Vector) -> tuple[Vector, float, float]:
    """The normal at a point of the solid's surface, and its metres across and up that face."""
    (x, y, z), half = point, solid.half
    to_side, to_top, to_front = half[0] - abs(x), half[1] - abs(y), half[2] - abs(z)
    height = y + half[1]
    if solid.shape == Shape.BOX.value:
        if to_top <= min(to_side, to_front):
            return (0.0, np.sign(y), 0.0), x + half[0], z + half[2]
        if to_side < to_front:
            return (np.sign(x), 0.0, 0.0), z + half[2], height
        return (0.0, 0.0, np.sign(z)), x + half[0], height
    if solid.shape == Shape.CYLINDER.value:
        if to_top < 1e-6:
            return (0.0, np.sign(y), 0.0), x, z
        return (x / half[0], 0.0, z / half[2]), x + z, height
    nx, ny, nz = x / (half[0] * half[0]), y / (half[1] * half[1]), z / (half[2] * half[2])
    length = np.sqrt(nx * nx + ny * ny + nz * nz)
    return (nx / length, ny / length, nz / length), x + solid.centre[0], y - z + solid.centre[1]


@jit(inline="always")
def _pattern(surface: Any, u: float, v: float, gap: float, lattice: Floats) -> float:
    """Details fade as they become finer than the `gap` between rays, which would alias them."""
    grain = _noise(lattice, u / surface.grain_size, v / surface.grain_size)
    brightness = 1 + surface.grain * grain * min(surface.grain_size / (3 * gap), 1.0)
    brightness += STAIN_CONTRAST * _noise(lattice, v / STAIN_SIZE, u / STAIN_SIZE)
    length, width = surface.tile[0], surface.tile[1]
    if length:
        course = np.floor(v / width)
        along = u / length + surface.stagger * course
        tile = np.floor(along)
        brightness += surface.tones * _at(lattice, tile, course)
        from_joint = min(_from_whole(along) * length, _from_whole(v / width) * width)
        reach = JOINT_WIDTH / 2 + gap
        brightness -= surface.joint * max(1 - from_joint / reach, 0.0) * JOINT_WIDTH / reach
    return float(max(brightness, 0.0))


@jit(inline="always")
def _from_whole(number: float) -> float:
    return float(abs(number - np.rint(number)))


@jit(inline="always")
def _at(lattice: Floats, column: float, row: float) -> float:
    return float(lattice[int(row) & (LATTICE_SIZE - 1), int(column) & (LATTICE_SIZE - 1)])


@jit(inline="always")
def _noise(lattice: Floats, x: float, y: float) -> float:
    column, row = np.floor(x), np.floor(y)
    right, down = x - column, y - row
    upper = _at(lattice, column, row) * (1 - right) + _at(lattice, column + 1, row) * right
    lower = _at(lattice, column, row + 1) * (1 - right) + _at(lattice, column + 1, row + 1) * right
    return float(upper * (1 - down) + lower * down)
