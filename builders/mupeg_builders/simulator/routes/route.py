"""One person's way through a scene, and what a camera and other people make of it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mupeg_bench.masks.patch import Mask
from mupeg_builders.simulator.common.exact import Floats, cos, dot, norm, normalise, sin
from mupeg_builders.simulator.motion.gait import TICKS_PER_SECOND
from mupeg_builders.simulator.world.floor import Floor

VIEWS = ("side", "oblique", "frontal")
# The cosines of 60° and 30°, between a heading and the line of sight, part the three views.
VIEW_COSINES = (0.5, 0.866)

RUN_UP = 2 * TICKS_PER_SECOND  # ticks before the scene and after it, so that none starts from rest
CHECK_EVERY = 4  # ticks
WALKING_SPEED = 0.4  # metres a second, at least

# In metres. Seen from above, a walker with swinging limbs fits in three discs along their heading.
BODY_RADIUS = 0.36
DISC_OFFSETS = np.array([-0.2, 0.0, 0.2])
HIP_HEIGHT = 0.9


def direction_of(heading: Floats | float) -> Floats:
    """The unit vector on the floor of each heading."""
    return np.stack([cos(heading), sin(heading)], axis=-1)


def left_of(directions: Floats) -> Floats:
    """Each vector on the floor, turned anticlockwise by a right angle."""
    return np.asarray(directions[..., ::-1] * (-1, 1))


def turned(vectors: Floats, directions: Floats) -> Floats:
    """The vectors, turned as heading 0 must be to point in these directions."""
    return np.asarray(vectors[..., :1] * directions + vectors[..., 1:] * left_of(directions))


def view_of(points: Floats, directions: Floats) -> str:
    """How a camera over the origin sees someone who heads these ways at these points, mostly."""
    cosines = np.sort(np.abs(dot(normalise(points), directions)), axis=None)
    median = cosines[len(cosines) // 2]
    return VIEWS[sum(bool(median > limit) for limit in VIEW_COSINES)]


def sight_line_height(floor: Floor, share: Floats | float, height: float) -> Floats:
    """The height of the line of sight to a point `height` up, this share of the way there."""
    return np.asarray(floor.camera_height + np.multiply(share, height - floor.camera_height))


@dataclass(frozen=True)
class Route:
    """Where someone is at each tick of a scene, and of the `RUN_UP` on either side of it."""

    positions: Floats  # (tick, 2) on the floor
    headings: Floats  # (tick,) in radians, without jumps of a whole turn

    @property
    def scene(self) -> slice:
        """The ticks that are filmed."""
        return slice(RUN_UP, len(self.headings) - RUN_UP)

    @cached_property
    def speeds(self) -> Floats:
        """In metres a second, at each tick."""
        speeds = norm(np.diff(self.positions, axis=0)) * TICKS_PER_SECOND
        return np.append(speeds, speeds[-1])

    @cached_property
    def checked_ticks(self) -> np.ndarray:
        """The ticks of the scene at which the route is checked."""
        return np.arange(self.scene.start, self.scene.stop, CHECK_EVERY)

    @cached_property
    def _points(self) -> Floats:
        return np.asarray(self.positions[self.checked_ticks])

    @cached_property
    def _directions(self) -> Floats:
        return direction_of(self.headings[self.checked_ticks])

    @cached_property
    def _discs(self) -> Floats:
        return np.asarray(self._points[:, None] + DISC_OFFSETS[:, None] * self._directions[:, None])

    def moved(self, point: Floats, heading: float) -> "Route":
        """Turned about the origin by `heading`, and with the origin then moved to `point`."""
        return Route(point + turned(self.positions, direction_of(heading)), self.headings + heading)

    def meets(self, other: "Route", floor: Floor) -> bool:
        """Whether the two bodies would touch, at a time when either might be seen."""
        gaps = norm(self._discs[:, :, None] - other._discs[:, None])
        in_sight = floor.glimpsed.contains(self._points) | floor.glimpsed.contains(other._points)
        return bool((gaps[in_sight] < 2 * BODY_RADIUS).any())

    def can_be_walked(self, floor: Floor) -> bool:
        """Whether it keeps clear of obstacles, and of the walls wherever the camera might see."""
        in_sight = self._points[floor.glimpsed.contains(self._points)]
        return bool(floor.walkable.contains(in_sight).all()) and all(
            obstacle.footprint.distance_outside(self._discs).min() >= BODY_RADIUS
            for obstacle in floor.obstacles
        )

    def seen_walking(self, floor: Floor) -> Mask:
        """At each checked tick: walking, whole in the picture, and with the hips not hidden."""
        seen = floor.whole.contains(self._points)
        seen &= self.speeds[self.checked_ticks] > WALKING_SPEED
        for obstacle in floor.obstacles:
            enters, leaves = obstacle.footprint.crossings(np.zeros(2), self._points)
            is_between = (enters < leaves) & (enters > 0) & (enters < 1)
            is_over = sight_line_height(floor, np.clip(leaves, 0, 1), HIP_HEIGHT) > obstacle.height
            seen &= is_over | ~is_between
        return np.asarray(seen)

    def shows(self, floor: Floor, view: str, seconds: float) -> bool:
        """Whether the person is seen walking for so long, and from that view."""
        seen = self.seen_walking(floor)
        if seen.sum() * CHECK_EVERY < seconds * TICKS_PER_SECOND:
            return False
        return view_of(self._points[seen], self._directions[seen]) == view
