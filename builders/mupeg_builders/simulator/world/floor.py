"""A place's floor as plain geometry: all that is needed to plan where people walk.

A point of the floor is (right, away) in metres, which is the world's (x, -z). The camera stands
over the origin, and a heading of 0 points to the right and one of 90° away from it.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from mupeg_builders.simulator.common.exact import Floats, dot, normalise, ordered_sum
from mupeg_eval.errors import InputError

RIGHT, AWAY = range(2)
SHORTEST_EDGE = 1e-6  # metres: corners that are nearer than this count as one
STRAIGHTNESS = 1e-6  # metres by which a corner may lie outside an edge of a convex polygon


class Polygon:
    """A convex polygon on the floor. Its corners may be listed either way round."""

    def __init__(self, corners: ArrayLike) -> None:
        points = np.array(corners, dtype=np.float64).reshape(-1, 2)
        edges = np.roll(points, -1, axis=0) - points
        points = points[np.abs(edges).max(axis=1) > SHORTEST_EDGE]
        if len(points) < 3 or not np.isfinite(points).all():
            raise InputError("A polygon on the floor needs three corners or more, all finite.")
        following = np.roll(points, -1, axis=0)
        areas = points[:, RIGHT] * following[:, AWAY] - points[:, AWAY] * following[:, RIGHT]
        self.corners: Floats = points if ordered_sum(areas) > 0 else points[::-1]
        if self.distance_outside(self.corners).max() > STRAIGHTNESS:
            raise InputError("A polygon on the floor must be convex.")

    @classmethod
    def rectangle(cls, left: float, right: float, near: float, far: float) -> "Polygon":
        """One whose sides run across the view and along it."""
        return cls([(left, near), (right, near), (right, far), (left, far)])

    @cached_property
    def _edges(self) -> tuple[Floats, Floats]:
        """Each edge's outward normal, and how far along it the edge lies from the origin."""
        along = normalise(np.roll(self.corners, -1, axis=0) - self.corners)
        normals = along[:, ::-1] * (1, -1)
        return normals, ordered_sum((normals * self.corners).T)

    def _along_normals(self, vectors: Floats) -> Floats:
        normals, _ = self._edges
        rightwards = vectors[..., RIGHT, None] * normals[:, RIGHT]
        return np.asarray(rightwards + vectors[..., AWAY, None] * normals[:, AWAY])

    def distance_outside(self, points: Floats) -> Floats:
        """How far each point is beyond the edges' lines: never more than its true distance.

        It is negative inside.
        """
        _, offsets = self._edges
        return np.asarray((self._along_normals(points) - offsets).max(axis=-1))

    def contains(self, points: Floats) -> np.ndarray:
        """Whether each point is inside, or on an edge."""
        return self.distance_outside(points) <= 0

    def clipped(self, normal: Floats, offset: float) -> "Polygon":
        """Its part that lies no further than `offset` from the origin, along a unit vector."""
        beyond = dot(self.corners, normal) - offset
        kept = []
        for index, corner in enumerate(self.corners):
            before, now = beyond[index - 1], beyond[index]
            if before * now < 0:
                kept.append(corner + (self.corners[index - 1] - corner) * (now / (now - before)))
            if now <= 0:
                kept.append(corner)
        return Polygon(kept)

    def crossings(self, origins: Floats, directions: Floats) -> tuple[Floats, Floats]:
        """The multiples of each direction at which a line enters and leaves the polygon.

        For a line that misses it, the first is the greater.
        """
        _, offsets = self._edges
        room = offsets - self._along_normals(origins)
        approach = self._along_normals(directions)
        with np.errstate(divide="ignore", invalid="ignore"):
            multiples = room / approach
        enters = np.where(approach < 0, multiples, -np.inf).max(axis=-1)
        leaves = np.where(approach > 0, multiples, np.inf).min(axis=-1)
        runs_outside = ((approach == 0) & (room < 0)).any(axis=-1)
        return np.where(runs_outside, np.inf, enters), leaves


@dataclass(frozen=True)
class Obstacle:
    """Something that people walk round, and that hides what is behind it."""

    footprint: Polygon  # its true outline: the planner leaves room for a body
    height: float  # metres


@dataclass(frozen=True)
class Floor:
    """Where people may walk, and where they are seen. The polygons hold places for the pelvis."""

    whole: Polygon  # anyone here is in the picture from head to foot, and at a useful size
    glimpsed: Polygon  # nothing is seen of anyone outside it
    walkable: Polygon  # clear of walls and the camera; people enter where it leaves `glimpsed`
    camera_height: float
    obstacles: tuple[Obstacle, ...] = ()
