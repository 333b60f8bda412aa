"""Finds room on a floor for routes whose shape is already drawn.

Most placements hit a wall, a thing or a person, so many are sifted at once on a few points each.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mupeg_builders.draws import Draws
from mupeg_builders.simulator.common.exact import DEGREE, TAU, Floats, dot, norm, normalise
from mupeg_builders.simulator.motion.gait import TICKS_PER_SECOND
from mupeg_builders.simulator.routes.route import (
    BODY_RADIUS,
    VIEW_COSINES,
    VIEWS,
    Route,
    direction_of,
    left_of,
    turned,
)
from mupeg_builders.simulator.world.floor import AWAY, Floor

BATCH = 256  # placements
SIFT_EVERY = 40  # ticks
MOST_CHECKED = 4  # of a batch's placements, in full
PASSING_GAP = (0.8, 2.0)  # metres between those who draw level; chosen, not fitted
OFF_CENTRE = 0.3  # metres at most, halfway through a walk across the picture
OFF_SQUARE = 3 * DEGREE  # at most, on such a walk

_SHARE_TYPE = np.dtype(">u2")
_BYTES_A_DRAW = 32


class Shot(NamedTuple):
    """What the camera must see of each person."""

    view: str
    seconds: float  # of walking, from head to foot


class Placements(NamedTuple):
    """Where the origin of some routes might go, and by how much they would be turned about it."""

    points: Floats  # (placement, 2)
    headings: Floats


def draw_anywhere(draws: Draws, floor: Floor, view: str) -> Placements:
    """Evenly over where people are seen whole, and over the headings that give the view."""
    shares = _draw_shares(draws, 3 * BATCH).reshape(BATCH, 3)
    corners = floor.whole.corners
    points = corners.min(axis=0) + shares[:, :2] * np.ptp(corners, axis=0)
    headings = TAU * shares[:, 2]
    cosines = np.abs(dot(normalise(points), direction_of(headings)))
    has_view = np.searchsorted(VIEW_COSINES, cosines) == VIEWS.index(view)
    kept = has_view & floor.whole.contains(points)
    return Placements(points[kept], headings[kept])


def draw_across(draws: Draws, floor: Floor) -> Placements:
    """Square-on to the camera and before the middle of its picture, at any distance, either way."""
    aside, away, askew = _draw_shares(draws, 3 * BATCH).reshape(3, BATCH)
    distances = floor.whole.corners[:, AWAY]
    points = np.stack(
        [OFF_CENTRE * (2 * aside - 1), distances.min() + away * np.ptp(distances)], axis=1
    )
    return Placements(points, draws.choice((0, TAU / 2)) + OFF_SQUARE * (2 * askew - 1))


def draw_beside(draws: Draws, passed: Route, tick: int) -> Placements:
    """Level with someone at that tick, on either side, and heading their way."""
    shares = _draw_shares(draws, BATCH // 16)
    least, most = PASSING_GAP
    gaps = (
        (least + shares * (most - least)) * np.resize([1, -1], len(shares)) * draws.choice((-1, 1))
    )
    heading = float(passed.headings[tick])
    points = passed.positions[tick] + gaps[:, None] * left_of(direction_of(heading))
    return Placements(points, np.full(len(gaps), heading))


def place(
    shapes: Sequence[Route], options: Placements, floor: Floor, shot: Shot, others: Sequence[Route]
) -> list[Route] | None:
    """The routes at the first of the options that breaks no rule."""
    for index in _sift(shapes, options, floor, shot.seconds, others)[:MOST_CHECKED]:
        point, heading = options.points[index], float(options.headings[index])
        routes = [shape.moved(point, heading) for shape in shapes]
        if fit(routes, floor, shot, others):
            return routes
    return None


def fit(routes: Sequence[Route], floor: Floor, shot: Shot, others: Sequence[Route]) -> bool:
    """Whether each can be walked, is seen long enough from the view, and touches nobody."""
    return all(
        route.can_be_walked(floor)
        and route.shows(floor, shot.view, shot.seconds)
        and not any(route.meets(other, floor) for other in [*others, *routes[:index]])
        for index, route in enumerate(routes)
    )


def _sift(
    shapes: Sequence[Route],
    options: Placements,
    floor: Floor,
    seconds: float,
    others: Sequence[Route],
) -> list[int]:
    """The options at which a few places of each pelvis break no rule."""
    samples = np.stack([_samples(shape) for shape in shapes])
    directions = direction_of(options.headings)[:, None, None]
    points = options.points[:, None, None] + turned(samples, directions)  # option, person, time

    in_sight = floor.glimpsed.contains(points)
    blocked = ~floor.walkable.contains(points)
    for obstacle in floor.obstacles:
        blocked |= obstacle.footprint.distance_outside(points) < BODY_RADIUS
    for other in others:
        blocked |= norm(points - _samples(other)) < 2 * BODY_RADIUS
    seconds_whole = floor.whole.contains(points).sum(axis=-1) * SIFT_EVERY / TICKS_PER_SECOND
    is_seen = seconds_whole.min(axis=1) >= seconds
    return list(np.flatnonzero(is_seen & ~(blocked & in_sight).any(axis=(1, 2))))


def _samples(route: Route) -> Floats:
    return route.positions[route.scene][::SIFT_EVERY]


def _draw_shares(draws: Draws, count: int) -> Floats:
    """Numbers from 0 to 1, sixteen to a draw."""
    needed = count * _SHARE_TYPE.itemsize // _BYTES_A_DRAW + 1
    data = b"".join(draws.bits().to_bytes(_BYTES_A_DRAW) for _ in range(needed))
    return np.frombuffer(data, _SHARE_TYPE, count) / (np.iinfo(_SHARE_TYPE).max + 1.0)
