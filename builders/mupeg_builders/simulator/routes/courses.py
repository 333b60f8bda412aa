"""Draws how a party moves: its pace, its stops, its curves, and who walks where in it."""

from collections.abc import Sequence
from math import ceil, fsum

import numpy as np

from mupeg_builders.draws import Draws
from mupeg_builders.simulator.common.exact import DEGREE, Floats, interpolate, smoothstep
from mupeg_builders.simulator.motion.gait import TICKS_PER_SECOND
from mupeg_builders.simulator.routes.habits import (
    PACE_SECONDS,
    TURN_METRES,
    draw_either_way,
    draw_habit,
    load_habits,
)
from mupeg_builders.simulator.routes.route import BODY_RADIUS, RUN_UP, Route, direction_of, left_of

MOST_HURRY = 1.25  # nobody keeps up with a group at more than this times their own speed
PACE_RANGE = (0.75, 1.2)  # of a party's cruising speed
# A chord evens out the headings that are drawn for its ends. This factor makes the turns that are
# measured on planned routes match those measured on real ones.
TURN_GAIN = 1.3
SHARPEST_TURN = 45 * DEGREE  # in `TURN_METRES`: any more, and a group's inner walker would stall

# Chosen, not fitted: in seconds.
SLOWING = 1.1
STANDING = (0.8, 2.5)
STARTING = 1.3

LEAST_SPACING = 2 * BODY_RADIUS + 0.02  # metres; real companions may touch, and these may not
MOST_STAGGER = 1.0
FILE_SPACING = 1.25
LINE_STEP = 0.02  # metres between the points of a centre line


def route_times(seconds: float) -> Floats:
    """The time of each tick of a route through a scene of this length."""
    ticks = round(seconds * TICKS_PER_SECOND)
    return np.arange(-RUN_UP, ticks + RUN_UP) / TICKS_PER_SECOND


def straight_route(speed: float, seconds: float) -> Route:
    """A straight line at one speed, which passes the origin to the right at the middle tick."""
    times = route_times(seconds)
    distances = speed * (times - times[len(times) // 2])
    return Route(distances[:, None] * (1, 0), np.zeros(len(times)))


def party_speed(own_speeds: Sequence[float]) -> float:
    """Someone alone keeps their own speed. A group walks somewhat below its members' mean."""
    if len(own_speeds) == 1:
        return own_speeds[0]
    usual = load_habits()["group_pace"] * fsum(own_speeds) / len(own_speeds)
    return float(min(usual, MOST_HURRY * min(own_speeds)))


def draw_speeds(draws: Draws, cruising: float, stops: bool, seconds: float) -> Floats:
    """A party's speed at each tick. It wanders round `cruising`, and may come to a stand."""
    times = route_times(seconds)
    count = ceil((times[-1] - times[0]) / PACE_SECONDS) + 2
    knots = times[0] + PACE_SECONDS * (np.arange(count) - draws.uniform())
    paces = [1 + draw_either_way(draws, "pace_change") for _ in knots]
    speeds = cruising * interpolate(times, knots, np.clip(paces, *PACE_RANGE))
    if not stops:
        return speeds
    standing = draws.uniform(*STANDING)
    halt = draws.uniform(0, seconds) - standing / 2
    before = smoothstep(times, halt, halt - SLOWING)
    after = smoothstep(times, halt + standing, halt + standing + STARTING)
    return speeds * (before + after)


def draw_formation(draws: Draws, size: int) -> Floats:
    """Each member's metres ahead of the party's middle, and to its left: (member, 2)."""
    places = [(0.0, 0.0)]
    for _ in range(size - 1):
        ahead, left = places[-1]
        stagger = min(draw_habit(draws, "stagger"), MOST_STAGGER) * draws.choice((-1, 1))
        places.append((ahead + stagger, left + max(draw_habit(draws, "spacing"), LEAST_SPACING)))
    formation = np.array(draws.shuffled(places))
    return np.asarray(formation - (formation.min(axis=0) + formation.max(axis=0)) / 2)


def in_file(size: int) -> Floats:
    """The formation of those who walk one behind another."""
    return np.outer(np.arange(size) - (size - 1) / 2, (FILE_SPACING, 0))


def draw_curved_routes(draws: Draws, tick: int, speeds: Floats, formation: Floats) -> list[Route]:
    """A route for each member, along one centre line that curves as real paths do.

    At `tick`, the party's middle passes the origin to the right.
    """
    travelled = np.cumsum(speeds) / TICKS_PER_SECOND
    travelled -= travelled[tick]
    first = travelled[0] + formation[:, 0].min()
    last = travelled[-1] + formation[:, 0].max()
    along = first + LINE_STEP * np.arange(ceil((last - first) / LINE_STEP) + 2)

    def from_origin(values: Floats) -> Floats:
        return np.asarray(values - interpolate(np.zeros(1), along, values))

    headings = from_origin(_draw_headings(draws, along))
    directions = direction_of(headings)
    centre = from_origin(LINE_STEP * np.cumsum(directions, axis=0))
    return [
        Route(
            interpolate(travelled + ahead, along, centre + left * left_of(directions)),
            interpolate(travelled + ahead, along, headings),
        )
        for ahead, left in formation
    ]


def _draw_headings(draws: Draws, along: Floats) -> Floats:
    """The heading at each of these distances, give or take a constant."""
    count = ceil((along[-1] - along[0]) / TURN_METRES) + 2
    knots = along[0] + TURN_METRES * (np.arange(count) - draws.uniform())
    turns = [TURN_GAIN * DEGREE * draw_either_way(draws, "turn") for _ in knots]
    return interpolate(along, knots, np.cumsum(np.clip(turns, -SHARPEST_TURN, SHARPEST_TURN)))
