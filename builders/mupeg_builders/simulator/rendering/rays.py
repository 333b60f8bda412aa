"""Casts rays at solids. The results are the same on every machine, as `raster` explains."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mupeg_bench.jit import jit
from mupeg_builders.simulator.common.exact import Floats
from mupeg_builders.simulator.places.solids import Shape, Solid

SOLID = np.dtype(
    [("shape", int), ("centre", float, 3), ("half", float, 3), ("sine", float), ("cosine", float)]
)
Solids = NDArray[np.void]
Vector = tuple[float, float, float]
NO_SOLID = -1
BUNDLE = 48  # neighbouring rays, which are tested together against each solid's bounds
LEAST_REACH = 1e-4  # so that a ray does not meet the surface that it leaves
TINY = 1e-30  # stands in for a direction's component of 0

_SIGNS = np.array([(x, y, z) for x in (-1, 1) for y in (-1, 1) for z in (-1, 1)])


class Hits(NamedTuple):
    """What each ray meets first."""

    reach: Floats  # the multiple of its direction; infinite if it meets nothing
    solids: NDArray[np.int32]


def pack(solids: Sequence[Solid]) -> Solids:
    """In the form that compiled code takes."""
    packed = np.zeros(len(solids), SOLID)
    packed["shape"] = [solid.shape for solid in solids]
    packed["half"] = np.array([solid.size for solid in solids]) / 2
    packed["centre"] = [solid.base for solid in solids] + packed["half"] * (0, 1, 0)
    packed["sine"], packed["cosine"] = np.array([solid.turn for solid in solids]).T
    return packed


def box_corners(solids: Solids) -> Floats:
    """Of each solid's bounding box: (solid, 8, 3)."""
    x, y, z = np.moveaxis(solids["half"][:, None] * _SIGNS, -1, 0)
    sine, cosine = solids["sine"][:, None], solids["cosine"][:, None]
    turned = np.stack([x * cosine + z * sine, y, z * cosine - x * sine], axis=-1)
    return np.asarray(solids["centre"][:, None] + turned)


def cast(
    solids: Solids, origins: Floats, directions: Floats, keys: Floats, corner_keys: Floats
) -> Hits:
    """Follow each ray to the first solid.

    Args:
        solids: From `pack`.
        origins: One for each ray, or one for all: (ray, 3) or (1, 3).
        directions: Likewise.
        keys: Where each ray lies in a projection that makes a point of every ray: (ray, 2).
        corner_keys: Where that projection puts `box_corners`: (solid, 8, 2).
    """
    bounds = np.concatenate([corner_keys.min(axis=1), corner_keys.max(axis=1)], axis=1)
    return Hits(*_cast(solids, origins, directions, np.ascontiguousarray(keys), bounds))


@jit(error_model="numpy")
def _cast(
    solids: Solids, origins: Floats, directions: Floats, keys: Floats, bounds: Floats
) -> tuple[Floats, NDArray[np.int32]]:
    nearest, met = np.full(len(keys), np.inf), np.full(len(keys), NO_SOLID, np.int32)
    for first in range(0, len(keys), BUNDLE):
        end = min(first + BUNDLE, len(keys))
        left, right = keys[first:end, 0].min(), keys[first:end, 0].max()
        top, bottom = keys[first:end, 1].min(), keys[first:end, 1].max()
        for index in range(len(solids)):
            apart = (right < bounds[index, 0]) | (bottom < bounds[index, 1])
            if apart | (left > bounds[index, 2]) | (top > bounds[index, 3]):
                continue
            for ray in range(first, end):
                if bounds[index, 0] <= keys[ray, 0] <= bounds[index, 2]:
                    reach = _reach(solids[index], _row(origins, ray), _row(directions, ray))
                    if LEAST_REACH < reach < nearest[ray]:
                        nearest[ray], met[ray] = reach, index
    return nearest, met


@jit(inline="always")
def _row(vectors: Floats, ray: int) -> Vector:
    row = min(ray, len(vectors) - 1)
    return vectors[row, 0], vectors[row, 1], vectors[row, 2]


@jit(inline="always")
def in_own_axes(solid: Any, x: float, y: float, z: float) -> Vector:
    """A vector of the world, along the solid's width, height and depth."""
    return x * solid.cosine - z * solid.sine, y, x * solid.sine + z * solid.cosine


@jit(error_model="numpy")
def _reach(solid: Any, origin: Vector, direction: Vector) -> float:
    """Where the ray's line enters the solid, or infinity."""
    centre, half = solid.centre, solid.half
    x, y, z = in_own_axes(
        solid, origin[0] - centre[0], origin[1] - centre[1], origin[2] - centre[2]
    )
    dx, dy, dz = in_own_axes(solid, direction[0], direction[1], direction[2])
    enters, leaves = _through_slab(y, dy, half[1])
    if solid.shape == Shape.BOX.value:
        across, along = _through_slab(x, dx, half[0]), _through_slab(z, dz, half[2])
        enters, leaves = max(enters, across[0], along[0]), min(leaves, across[1], along[1])
    else:
        upright = 1 / half[1] if solid.shape == Shape.BALL.value else 0.0
        start = (x / half[0], y * upright, z / half[2])
        curved = _through_unit_ball(start, (dx / half[0], dy * upright, dz / half[2]))
        enters, leaves = max(enters, curved[0]), min(leaves, curved[1])
    return enters if enters <= leaves else np.inf


@jit(inline="always")
def _through_slab(start: float, step: float, half: float) -> tuple[float, float]:
    per_metre = 1 / (step if step else TINY)
    one, other = (-half - start) * per_metre, (half - start) * per_metre
    return min(one, other), max(one, other)


@jit(inline="always")
def _through_unit_ball(start: Vector, step: Vector) -> tuple[float, float]:
    (x, y, z), (dx, dy, dz) = start, step
    square, along = dx * dx + dy * dy + dz * dz + TINY, x * dx + y * dy + z * dz
    discriminant = along * along - square * (x * x + y * y + z * z - 1)
    if discriminant < 0:
        return np.inf, -np.inf
    root = np.sqrt(discriminant)
    return (-along - root) / square, (root - along) / square
