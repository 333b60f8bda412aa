"""Plans the routes of a scene, by drawing them until none breaks a rule.

The planner knows nothing of a person but their speed, so a route cannot say who walks it.
"""

from collections.abc import Sequence
from typing import NamedTuple

from mupeg_builders.draws import Draws
from mupeg_builders.simulator.common.distributions import bernoulli, truncated_normal
from mupeg_builders.simulator.common.exact import DEGREE, TAU, Floats, norm, normalise
from mupeg_builders.simulator.routes.courses import (
    draw_curved_routes,
    draw_formation,
    draw_speeds,
    in_file,
    party_speed,
    straight_route,
)
from mupeg_builders.simulator.routes.habits import load_habits
from mupeg_builders.simulator.routes.parties import STREET_SECONDS, WALK_SECONDS
from mupeg_builders.simulator.routes.placing import (
    Shot,
    draw_across,
    draw_anywhere,
    draw_beside,
    fit,
    place,
)
from mupeg_builders.simulator.routes.route import RUN_UP, Route, left_of, sight_line_height
from mupeg_builders.simulator.world.floor import Floor
from mupeg_eval.errors import InputError

LEAST_SECONDS_SEEN = 2.0  # of walking, from head to foot: nearly two strides
AMPLE_SECONDS_SEEN = 3.0  # of a straight walk, where there is room

ATTEMPTS = 300  # at one person, a pair, or a whole street
PARTY_ATTEMPTS = 12  # before its whole street is begun again
# As attempts fail, people do as they would in a tight spot: they slow down, and groups go in file.
ATTEMPTS_AT_EASE = 2
ATTEMPTS_TO_TIGHTEST = 20
TIGHTEST_PACE = 0.6

# Where the second of a pair is in the middle of their scene, in metres.
BEHIND = (0.8, 3.0)  # the first, along the line of sight
ASIDE = 0.25  # at most, from that line
KNEE_HEIGHT, CHIN_HEIGHT = 0.5, 1.3  # the first hides the second at least up to the knees
PAIR_HEADING_DEVIATION = 3 * DEGREE
FIRST_WALKERS = 10  # in one attempt, since many have no room behind them
PARTNER_ATTEMPTS = 12  # behind each

# Chosen, not fitted: how often a party that has an earlier one's view tries to draw level with it.
OVERTAKING = 0.5
OVERTAKING_ATTEMPTS = 4


class Party(NamedTuple):
    """People who walk together, or one who is alone."""

    speeds: Sequence[float]  # each one's own, in metres a second
    view: str


def plan_alone(
    draws: Draws, floor: Floor, speed: float, view: str, controlled: bool = False
) -> Route:
    """A straight walk at the person's own speed.

    A controlled one is as a gait dataset would have it: seen whole throughout where there is
    room, and square-on if its view is `side`.
    """
    for attempt in range(ATTEMPTS):
        if route := _plan_straight(draws, floor, speed, view, controlled, attempt):
            return route
    raise _no_room(f"one person in the {view} view")


def plan_pair(
    draws: Draws,
    floor: Floor,
    speeds: Sequence[float],
    view: str,
    opposite: bool,
    controlled: bool = False,
) -> list[Route]:
    """Two straight walks, which overlap in the picture halfway through. The first is the nearer."""
    for attempt in range(ATTEMPTS * FIRST_WALKERS):
        failures = attempt // FIRST_WALKERS
        near = _plan_straight(draws, floor, speeds[0], view, controlled, failures)
        if near is None:
            continue
        shape = straight_route(speeds[1] * _pace(failures), WALK_SECONDS)
        middle = len(near.headings) // 2
        for _ in range(PARTNER_ATTEMPTS):
            point = _draw_behind(draws, floor, near.positions[middle])
            if point is None:
                continue
            heading = float(near.headings[middle]) + opposite * TAU / 2
            far = shape.moved(point, truncated_normal(draws, heading, PAIR_HEADING_DEVIATION))
            if fit([far], floor, _straight_shot(view, controlled, failures), [near]):
                return [near, far]
    raise _no_room(f"two people in the {view} view")


def _plan_straight(
    draws: Draws, floor: Floor, speed: float, view: str, controlled: bool, failures: int
) -> Route | None:
    shape = straight_route(speed * _pace(failures), WALK_SECONDS)
    is_across = controlled and view == "side"
    options = draw_across(draws, floor) if is_across else draw_anywhere(draws, floor, view)
    routes = place([shape], options, floor, _straight_shot(view, controlled, failures), [])
    return routes[0] if routes else None


def _straight_shot(view: str, controlled: bool, failures: int) -> Shot:
    if controlled and not failures:
        return Shot(view, WALK_SECONDS)
    return Shot(view, AMPLE_SECONDS_SEEN if failures < ATTEMPTS_AT_EASE else LEAST_SECONDS_SEEN)


def plan_street(draws: Draws, floor: Floor, parties: Sequence[Party]) -> list[Route]:
    """A route for each member of each party, in their order. Nobody touches anybody."""
    # Drawn once, or the stops that are hard to fit in would become rare.
    stops = [bernoulli(draws, load_habits()["stand_share"]) for _ in parties]
    largest_first = sorted(range(len(parties)), key=lambda index: -len(parties[index].speeds))
    for attempt in range(ATTEMPTS):
        planned: dict[int, list[Route]] = {}
        for index in largest_first:
            party = parties[index]
            others = [route for routes in planned.values() for route in routes]
            alike = [planned[other][0] for other in planned if parties[other].view == party.view]
            passed = draws.choice(alike) if alike and bernoulli(draws, OVERTAKING) else None
            routes = _plan_party(draws, floor, party, stops[index], others, passed, attempt)
            if routes is None:
                break
            planned[index] = routes
        else:
            return [route for index in sorted(planned) for route in planned[index]]
    raise _no_room(f"{sum(len(party.speeds) for party in parties)} people at once")


def _plan_party(
    draws: Draws,
    floor: Floor,
    party: Party,
    stops: bool,
    others: Sequence[Route],
    passed: Route | None,
    failures: int,
) -> list[Route] | None:
    """Routes that avoid `others`. The first attempts draw level with `passed`, heading its way."""
    cruising = party_speed(party.speeds) * _pace(failures)
    for attempt in range(PARTY_ATTEMPTS):
        speeds = draw_speeds(draws, cruising, stops, STREET_SECONDS)
        size = len(party.speeds)
        is_tight = bernoulli(draws, _tightness(failures))
        formation = in_file(size) if is_tight else draw_formation(draws, size)
        if passed is not None and attempt < OVERTAKING_ATTEMPTS:
            tick = draws.choice(passed.checked_ticks[passed.seen_walking(floor)].tolist())
            options = draw_beside(draws, passed, tick)
        else:
            tick = RUN_UP + draws.below(len(speeds) - 2 * RUN_UP)
            options = draw_anywhere(draws, floor, party.view)
        shapes = draw_curved_routes(draws, tick, speeds, formation)
        if routes := place(shapes, options, floor, Shot(party.view, LEAST_SECONDS_SEEN), others):
            return routes
    return None


def _tightness(failures: int) -> float:
    return min(max(failures - ATTEMPTS_AT_EASE, 0) / ATTEMPTS_TO_TIGHTEST, 1)


def _pace(failures: int) -> float:
    return 1 - (1 - TIGHTEST_PACE) * _tightness(failures)


def _draw_behind(draws: Draws, floor: Floor, near: Floats) -> Floats | None:
    """A point where someone at `near` would hide a person, or None if this draw gives none."""
    sight = normalise(near)
    far = near + draws.uniform(*BEHIND) * sight + draws.uniform(-ASIDE, ASIDE) * left_of(sight)
    is_hidden = sight_line_height(floor, norm(near) / norm(far), KNEE_HEIGHT) < CHIN_HEIGHT
    return far if is_hidden and floor.whole.contains(far) else None


def _no_room(who: str) -> InputError:
    return InputError(f"This place has no room for {who}. Choose a larger one, or fewer people.")
