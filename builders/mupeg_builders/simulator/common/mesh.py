"""Triangle meshes that are skinned to the skeleton, and the tubes of coats, bags and hair."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import IntEnum
from functools import cached_property
from typing import NamedTuple

import numpy as np

from mupeg_bench.jit import jit
from mupeg_builders.simulator.common.exact import (
    TAU,
    Floats,
    Ints,
    cos,
    dot,
    normalise,
    ordered_sum,
    sin,
)
from mupeg_builders.simulator.common.skeleton import BONES

RING_VERTICES = 16
UNCOVERED = -1.0  # the coverage of a vertex that is nowhere near a material


class Material(IntEnum):
    """From the innermost layer to the outermost."""

    SKIN = 0
    EYES = 1
    SHOES = 2
    SOLES = 3
    TROUSERS = 4
    TOP = 5
    COAT = 6
    HAIR = 7
    BAG = 8


class Ring(NamedTuple):
    """A level ellipse: one cross-section of a tube."""

    x: float
    y: float
    z: float
    x_radius: float
    z_radius: float


@dataclass(frozen=True)
class Mesh:
    """A surface in the rest pose, with its skinning weights and its materials."""

    vertices: Floats
    triangles: Ints  # anticlockwise from outside
    weights: Floats  # (vertex, bone)
    coverage: Floats  # (vertex, material): the signed distance inside that material's edge

    @cached_property
    def influences(self) -> tuple[Ints, Floats]:
        """Each (vertex, bone) that has a weight, and those weights."""
        return np.ascontiguousarray(np.argwhere(self.weights)), self.weights[self.weights != 0]

    def posed(self, rotations: Floats, translations: Floats) -> Floats:
        """The vertices, when each bone is rotated and then translated thus."""
        return skin(self.vertices, *self.influences, rotations, translations)


@jit()
def skin(
    points: Floats, influences: Ints, weights: Floats, rotations: Floats, translations: Floats
) -> Floats:
    """Linear blend skinning. `influences` lists (vertex, bone), one for each of `weights`."""
    moved = np.zeros(points.shape)
    for index in range(len(influences)):
        # Unsigned, since Numba tests each signed index for counting from the end.
        vertex, bone = np.uint64(influences[index, 0]), np.uint64(influences[index, 1])
        x, y, z = points[vertex, 0], points[vertex, 1], points[vertex, 2]
        for axis in range(3):
            rotated = rotations[bone, axis, 0] * x + rotations[bone, axis, 1] * y
            rotated += rotations[bone, axis, 2] * z
            moved[vertex, axis] += weights[index] * (rotated + translations[bone, axis])
    return moved


def join(meshes: Sequence[Mesh]) -> Mesh:
    """One mesh that holds all of these."""
    starts = np.cumsum([0, *(len(mesh.vertices) for mesh in meshes[:-1])])
    triangles = [mesh.triangles + start for mesh, start in zip(meshes, starts, strict=True)]
    return Mesh(
        vertices=np.concatenate([mesh.vertices for mesh in meshes]),
        triangles=np.concatenate(triangles),
        weights=np.concatenate([mesh.weights for mesh in meshes]),
        coverage=np.concatenate([mesh.coverage for mesh in meshes]),
    )


def face_normals(vertices: Floats, triangles: Ints) -> Floats:
    """Each as long as twice its triangle's area."""
    first, second, third = vertices[triangles.T]
    one, other = second - first, third - first
    after, before = [1, 2, 0], [2, 0, 1]
    return np.asarray(one[:, after] * other[:, before] - one[:, before] * other[:, after])


def vertex_normals(vertices: Floats, triangles: Ints) -> Floats:
    """Unit normals, in which each triangle counts by its area."""
    at_corners = face_normals(vertices, triangles).repeat(3, axis=0)
    # `bincount` adds in order.
    sums = [np.bincount(triangles.ravel(), axis, len(vertices)) for axis in at_corners.T]
    return normalise(np.stack(sums, axis=1))


def volume(vertices: Floats, triangles: Ints) -> float:
    """What a closed mesh encloses."""
    triple_products = dot(face_normals(vertices, triangles), vertices[triangles[:, 0]])
    return float(ordered_sum(triple_products)) / 6


def tube(rings: Sequence[Ring], bone: int, material: Material, *, boxy: bool = False) -> Mesh:
    """A closed tube through the rings, which are listed from the top down."""
    x, y, z, x_radius, z_radius = np.array(rings).T[..., None]
    forward, sideways = _unit_ring(boxy)
    wall = np.stack(np.broadcast_arrays(x + x_radius * forward, y, z + z_radius * sideways), -1)
    cap_centres = np.concatenate([x, y, z], axis=1)[[0, -1]]
    vertices = np.concatenate([wall.reshape(-1, 3), cap_centres])

    weights = np.zeros((len(vertices), BONES))
    weights[:, bone] = 1
    coverage = np.full((len(vertices), len(Material)), UNCOVERED)
    coverage[:, material] = 1
    return Mesh(vertices, _tube_triangles(len(rings)), weights, coverage)


def _unit_ring(boxy: bool) -> tuple[Floats, Floats]:
    """Points round a circle or, if `boxy`, round the superellipse x⁴ + z⁴ = 1."""
    angles = np.arange(RING_VERTICES) * (TAU / RING_VERTICES)
    x, z = cos(angles), sin(angles)
    if not boxy:
        return x, z
    four_norm = np.sqrt(np.sqrt(np.square(np.square(x)) + np.square(np.square(z))))
    return x / four_norm, z / four_norm


def _tube_triangles(rings: int) -> Ints:
    """The wall and both caps. The caps' centres are the last two vertices."""
    here = np.arange(rings * RING_VERTICES).reshape(-1, RING_VERTICES)
    beside = np.roll(here, -1, axis=1)
    top = np.full(RING_VERTICES, here.size)
    bottom = np.full(RING_VERTICES, here.size + 1)
    strips = [
        (here[:-1], beside[:-1], here[1:]),
        (beside[:-1], beside[1:], here[1:]),
        (top, beside[0], here[0]),
        (bottom, here[-1], beside[-1]),
    ]
    return np.concatenate([np.stack(corners, -1).reshape(-1, 3) for corners in strips])


def blend_to_bone(mesh: Mesh, bone: int, share: Floats) -> Mesh:
    """Hand this share of each vertex's skinning weight over to another bone."""
    weights = mesh.weights * (1 - share[:, None])
    weights[:, bone] += share
    return replace(mesh, weights=weights)
