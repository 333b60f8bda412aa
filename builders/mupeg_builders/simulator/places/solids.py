"""The boxes, cylinders and balls that sets are built of.

A thing is drawn about its own origin on the floor, with x along it, y up and z out of its front.
"""

from collections.abc import Iterable
from enum import IntEnum
from typing import NamedTuple

from mupeg_builders.simulator.common.exact import sin_cos_degrees
from mupeg_builders.simulator.places.surfaces import Surface

Triple = tuple[float, float, float]
ORIGIN = (0.0, 0.0, 0.0)


class Shape(IntEnum):
    """Each fills its bounding box as far as it can. A cylinder stands upright."""

    BOX = 0
    CYLINDER = 1
    BALL = 2


class Solid(NamedTuple):
    """A shape with a surface. Lengths are metres."""

    shape: Shape
    surface: Surface
    size: Triple
    base: Triple  # the middle of its underside
    turn: tuple[float, float] = (0.0, 1.0)  # the sine and the cosine of its heading

    def raised(self, height: float) -> "Solid":
        """The same, higher up."""
        x, y, z = self.base
        return self._replace(base=(x, y + height, z))


def box(surface: Surface, size: Triple, base: Triple = ORIGIN) -> Solid:
    """A box of this width, height and depth."""
    return Solid(Shape.BOX, surface, size, base)


def post(surface: Surface, diameter: float, height: float, base: Triple = ORIGIN) -> Solid:
    """An upright cylinder."""
    return Solid(Shape.CYLINDER, surface, (diameter, height, diameter), base)


def ball(surface: Surface, size: Triple, base: Triple = ORIGIN) -> Solid:
    """An ellipsoid of this width, height and depth."""
    return Solid(Shape.BALL, surface, size, base)


class Spot(NamedTuple):
    """Where on the floor a thing stands. At a heading of 0°, its front faces the camera."""

    right: float
    away: float
    turn: tuple[float, float]  # the sine and the cosine of its heading

    @classmethod
    def at(cls, right: float, away: float, heading: float) -> "Spot":
        """With a heading in degrees, anticlockwise from above."""
        return cls(float(right), float(away), sin_cos_degrees(heading))

    def moved(self, x: float, z: float) -> "Spot":
        """Further along by `x`, and further forward by `z`."""
        sine, cosine = self.turn
        return Spot(
            self.right + x * cosine + z * sine, self.away + x * sine - z * cosine, self.turn
        )

    def put(self, thing: Iterable[Solid]) -> list[Solid]:
        """The thing's solids in the world."""
        return [self._put(solid) for solid in thing]

    def _put(self, solid: Solid) -> Solid:
        x, y, z = solid.base
        right, away, _ = self.moved(x, z)
        return solid._replace(base=(right, y, -away), turn=self.turn)
