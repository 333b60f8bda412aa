"""Plans the routes of a scene, by drawing them until none breaks a rule.

The planner knows nothing of a person but their speed, so a route cannot say who walks it.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from mupeg_builders.draws import Draws
from mupeg_builders.simulator.common.distributions import bernoulli, truncated_normal
from mupeg_builders.simulator.common.exact import DEGREE, TAU, Floats, norm, normalise
from mupeg_builders.simulator.routes.courses import (
    Anchor,
    draw_curved_routes,
    draw_formation,
    draw_speeds,
    party_speed,
    route_times,
    straight_route,
)
from mupeg_builders.simulator.routes.habits import load_habits
from mupeg_builders.simulator.routes.parties import STREET_SECONDS, WALK_SECONDS
from mupeg_builders.simulator.routes.route import (
    RUN_UP,
    Route,
    direction_of,
    left_of,
    sight_line_height,
    view_of,
)
from mupeg_builders.simulator.world.floor import Floor
from mupeg_eval.errors import InputError

LEAST_SECONDS_SEEN = 2.0  # of walking, from head to foot: nearly two strides

ATTEMPTS = 5000  # at one person or a pair
PARTY_ATTEMPTS = 150  # at one party, before its whole street is begun again
STREET_ATTEMPTS = 40

# Where the second of a pair is in the middle of their scene, in metres.
BEHIND = (0.8, 3.0)  # the first, along the line of sight
ASIDE = 0.25  # at most, from that line
KNEE_HEIGHT, CHIN_HEIGHT = 0.5, 1.3  # the first hides the second at least up to the knees
PAIR_HEADING_DEVIATION = 3 * DEGREE

# Chosen, not fitted: how often a party that has an earlier one's view draws level with it.
OVERTAKING = 0.5
PASSING_GAP = (0.8, 2.0)  # metres


class Party(NamedTuple):
    """People who walk together, or one who is alone."""

    speeds: Sequence[float]  # each one's own, in metres a second
    view: str


def plan_alone(draws: Draws, floor: Floor, speed: float, view: str) -> Route:
    """A straight walk at the person's own speed."""

    def attempt() -> list[Route] | None:
        route = straight_route(_draw_midway(draws, floor, view), speed, WALK_SECONDS)
        return [route] if _fit([route], [], floor, view) else None

    return _insist(attempt, ATTEMPTS, f"one person in the {view} view")[0]


def plan_pair(
    draws: Draws, floor: Floor, speeds: Sequence[float], view: str, opposite: bool
) -> list[Route]:
    """Two straight walks, which overlap in the picture halfway through. The first is the nearer."""

    def attempt() -> list[Route] | None:
        near = _draw_midway(draws, floor, view)
        far = _draw_behind(draws, near, opposite)
        share = float(norm(near.point) / norm(far.point))
        if sight_line_height(floor, share, KNEE_HEIGHT) > CHIN_HEIGHT:
            return None
        pair = zip((near, far), speeds, strict=True)
        routes = [straight_route(anchor, speed, WALK_SECONDS) for anchor, speed in pair]
        return routes if floor.whole.contains(far.point) and _fit(routes, [], floor, view) else None

    return _insist(attempt, ATTEMPTS, f"two people in the {view} view")


def plan_street(draws: Draws, floor: Floor, parties: Sequence[Party]) -> list[Route]:
    """A route for each member of each party, in their order. Nobody touches anybody."""
    # Drawn once, or the stops that are hard to fit in would become rare.
    stops = [bernoulli(draws, load_habits()["stand_share"]) for _ in parties]
    largest_first = sorted(range(len(parties)), key=lambda index: -len(parties[index].speeds))

    def attempt() -> list[Route] | None:
        planned: dict[int, list[Route]] = {}
        for index in largest_first:
            party = parties[index]
            others = [route for routes in planned.values() for route in routes]
            alike = [planned[other][0] for other in planned if parties[other].view == party.view]
            passed = draws.choice(alike) if alike and bernoulli(draws, OVERTAKING) else None
            routes = _plan_party(draws, floor, party, stops[index], others, passed)
            if routes is None:
                return None
            planned[index] = routes
        return [route for index in sorted(planned) for route in planned[index]]

    people = sum(len(party.speeds) for party in parties)
    return _insist(attempt, STREET_ATTEMPTS, f"{people} people at once")


def _plan_party(
    draws: Draws,
    floor: Floor,
    party: Party,
    stops: bool,
    others: Sequence[Route],
    passed: Route | None,
) -> list[Route] | None:
    """Routes that avoid `others`. The first attempts draw level with `passed`, heading its way."""
    for attempt in range(PARTY_ATTEMPTS):
        speeds = draw_speeds(draws, party_speed(party.speeds), stops, STREET_SECONDS)
        formation = draw_formation(draws, len(party.speeds))
        if passed is not None and attempt < PARTY_ATTEMPTS // 5:
            anchor = _draw_beside(draws, floor, passed)
        else:
            tick = RUN_UP + draws.below(len(speeds) - 2 * RUN_UP)
            anchor = _draw_anchor(draws, floor, party.view, tick)
        routes = draw_curved_routes(draws, anchor, speeds, formation)
        if _fit(routes, others, floor, party.view):
            return routes
    return None


def _insist(attempt: Callable[[], list[Route] | None], times: int, who: str) -> list[Route]:
    for _ in range(times):
        if routes := attempt():
            return routes
    raise InputError(f"This place has no room for {who}. Choose a larger one, or fewer people.")


def _fit(routes: Sequence[Route], others: Sequence[Route], floor: Floor, view: str) -> bool:
    return all(
        route.can_be_walked(floor)
        and route.shows(floor, view, LEAST_SECONDS_SEEN)
        and not any(route.meets(other) for other in [*others, *routes[:index]])
        for index, route in enumerate(routes)
    )


def _draw_anchor(draws: Draws, floor: Floor, view: str, tick: int) -> Anchor:
    """Anywhere that people are seen whole, with any heading that gives the view."""
    point = _draw_point(draws, floor)
    while True:
        heading = draws.uniform(0, TAU)
        if view_of(point, direction_of(heading)) == view:
            return Anchor(tick, point, heading)


def _draw_point(draws: Draws, floor: Floor) -> Floats:
    corners = floor.whole.corners
    bounds = list(zip(corners.min(axis=0), corners.max(axis=0), strict=True))
    while True:
        point = np.array([draws.uniform(least, most) for least, most in bounds])
        if floor.whole.contains(point):
            return point


def _draw_midway(draws: Draws, floor: Floor, view: str) -> Anchor:
    return _draw_anchor(draws, floor, view, len(route_times(WALK_SECONDS)) // 2)


def _draw_behind(draws: Draws, near: Anchor, opposite: bool) -> Anchor:
    sight = normalise(near.point)
    offset = draws.uniform(*BEHIND) * sight + draws.uniform(-ASIDE, ASIDE) * left_of(sight)
    heading = truncated_normal(draws, near.heading + opposite * TAU / 2, PAIR_HEADING_DEVIATION)
    return Anchor(near.tick, near.point + offset, heading)


def _draw_beside(draws: Draws, floor: Floor, passed: Route) -> Anchor:
    tick = draws.choice(passed.checked_ticks[passed.seen_walking(floor)].tolist())
    heading = float(passed.headings[tick])
    gap = draws.choice((-1, 1)) * draws.uniform(*PASSING_GAP)
    return Anchor(tick, passed.positions[tick] + gap * left_of(direction_of(heading)), heading)
