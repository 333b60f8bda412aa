"""Builds one corner of a set before a camera: two walls, and things to walk behind."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from mupeg_builders.draws import Draws
from mupeg_builders.simulator.common.distributions import bernoulli
from mupeg_builders.simulator.common.exact import Floats, dot, norm
from mupeg_builders.simulator.places.facades import BAY_WIDTH, STOREY_HEIGHT, window
from mupeg_builders.simulator.places.framing import FULL_REACH, LEAST_DEPTH, TALLEST, Framing
from mupeg_builders.simulator.places.sets import FurnishedSet
from mupeg_builders.simulator.places.solids import Solid, Spot, box
from mupeg_builders.simulator.places.surfaces import IRON
from mupeg_builders.simulator.world.floor import AWAY, Floor, Obstacle, Polygon

WALL_HEADING = (-40, 40)  # degrees, of the back wall
BUILDINGS_A_WALL = 4
BAYS_A_BUILDING = 3
LINING_PROBABILITY = 0.65  # for each bay
OBSTACLE_COUNTS = (2, 3)
OBSTACLE_ATTEMPTS = 200
OBSTACLE_SIDEWAYS = (0.25, 0.9)  # shares of the way from the middle of the view to its side

# In metres.
GROUND_SIZE = 400.0
FLAT = 0.02  # anything lower is part of the floor
BUILDING_DEPTH = 6.0
SKIRTING_HEIGHT = 0.14
VERGES = {True: 2.0, False: 1.2}  # outdoors and indoors
WALL_CLEARANCE = 0.5  # between the verge and a pelvis
ROOM_BEHIND_AIM = (3.0, 4.5)
ROOM_TO_ENTER = 0.8  # beside the view, level with the aim
CLEAR_OF_AIM = 1.3
BETWEEN_OBSTACLES = 2.4
OBSTACLES_FROM_AIM = (-3.0, 2.0)  # along the view; the first stands before the aim


class Layout(NamedTuple):
    """All that stands in a place, and the floor that it leaves."""

    solids: tuple[Solid, ...]
    floor: Floor


def lay_out(draws: Draws, furnished: FurnishedSet, framing: Framing, cleared: bool) -> Layout:
    """The walls stand as near as they can while they leave room to walk.

    A cleared floor lacks the things to walk behind, but takes the same draws.
    """
    heading = draws.uniform(*WALL_HEADING)
    back = Spot.at(0, 0, heading)
    side = Spot.at(0, 0, heading - 90 if heading > 0 else heading + 90)
    normals = np.array([wall.moved(0, -1)[:2] for wall in (back, side)])
    offsets = dot(_room_needed(draws, framing)[:, None], normals).max(axis=0)
    floor = framing.floor
    for normal, offset in zip(normals, offsets, strict=True):
        whole, walkable = (area.clipped(normal, offset) for area in (floor.whole, floor.walkable))
        floor = replace(floor, whole=whole, walkable=walkable)

    to_walls = offsets + WALL_CLEARANCE + VERGES[furnished.outdoors]
    right, away = map(float, dot(normals.T, to_walls))
    from_corner = -1 if heading > 0 else 1
    solids = back.put([box(furnished.ground, (GROUND_SIZE, 1, GROUND_SIZE), (0, -1, 0))])
    solids += _wall(draws, furnished, Spot(right, away, back.turn), from_corner)
    solids += _wall(draws, furnished, Spot(right, away, side.turn), -from_corner)

    obstacles = []
    for point in _obstacle_points(draws, framing._replace(floor=floor)):
        thing, spot = draws.choice(furnished.standing)(draws), Spot(*point, back.turn)
        if not cleared:
            solids += spot.put(thing)
            obstacles.append(_obstacle(thing, spot))
    return Layout(tuple(solids), replace(floor, obstacles=tuple(obstacles)))


def _room_needed(draws: Draws, framing: Framing) -> Floats:
    """Points of the floor that must lie inside the walls."""
    camera, aim, floor = framing
    nearest = floor.walkable.corners[:, AWAY].min()
    far = max(aim + draws.uniform(*ROOM_BEHIND_AIM), nearest + LEAST_DEPTH)
    side = camera.half_width_at(aim, 0) + FULL_REACH + ROOM_TO_ENTER
    return np.array([(0, 0), (0, far), (-side, aim), (side, aim)])


def _wall(draws: Draws, furnished: FurnishedSet, corner: Spot, direction: int) -> list[Solid]:
    """Buildings that run from the corner, to its right if `direction` is 1."""
    width = BAYS_A_BUILDING * BAY_WIDTH
    solids = []
    for index in range(BUILDINGS_A_WALL):
        spot = corner.moved(direction * (index + 0.5) * width, 0)
        solids += _building(draws, furnished, spot)
    return solids


def _building(draws: Draws, furnished: FurnishedSet, spot: Spot) -> list[Solid]:
    width, verge = BAYS_A_BUILDING * BAY_WIDTH, VERGES[furnished.outdoors]
    surface, storeys = draws.choice(furnished.walls), draws.choice(furnished.storeys)
    mass = box(surface, (width, storeys * STOREY_HEIGHT, BUILDING_DEPTH))
    solids = spot.moved(0, -BUILDING_DEPTH / 2).put([mass])
    solids += spot.put([box(IRON, (width, SKIRTING_HEIGHT, 0.06))])
    solids += spot.moved(0, verge / 2).put([box(furnished.verge, (width, FLAT / 4, verge))])
    for index in range(BAYS_A_BUILDING):
        bay = spot.moved((index + 0.5) * BAY_WIDTH - width / 2, 0)
        solids += bay.put(draws.choice(furnished.bays)(draws))
        for storey in range(1, storeys if furnished.outdoors else 0):
            solids += bay.put(part.raised(storey * STOREY_HEIGHT) for part in window(draws))
        if bernoulli(draws, LINING_PROBABILITY):
            between_bays = bay.moved(BAY_WIDTH / 2, 0.6 * verge)
            solids += between_bays.put(draws.choice(furnished.lining)(draws))
    return solids


def _obstacle_points(draws: Draws, framing: Framing) -> list[tuple[float, float]]:
    """Apart from one another, and off the line from the camera to its aim."""
    camera, aim, floor = framing
    count = draws.choice(OBSTACLE_COUNTS)
    points: list[tuple[float, float]] = []
    for _ in range(OBSTACLE_ATTEMPTS):
        nearest, furthest = OBSTACLES_FROM_AIM
        away = aim + draws.uniform(max(nearest, -aim / 3), furthest if points else 0)
        sideways = draws.choice((-1, 1)) * draws.uniform(*OBSTACLE_SIDEWAYS)
        point = (sideways * camera.half_width_at(away, 0), away)
        from_aim, *from_others = norm(np.array([(0, aim), *points]) - point)
        apart = from_aim > CLEAR_OF_AIM and all(gap > BETWEEN_OBSTACLES for gap in from_others)
        if apart and floor.walkable.contains(np.array(point)):
            points.append(point)
        if len(points) == count:
            break
    return points


def _obstacle(thing: list[Solid], spot: Spot) -> Obstacle:
    """The rectangle round those parts of a thing that a person could walk into."""
    low = [solid for solid in thing if solid.base[1] < TALLEST]
    bases, sizes = np.array([(solid.base, solid.size) for solid in low]).swapaxes(0, 1)
    left, _, back = (bases - sizes / 2).min(axis=0)
    right, _, front = (bases + sizes / 2).max(axis=0)
    corners = [(left, back), (right, back), (right, front), (left, front)]
    footprint = Polygon([spot.moved(x, z)[:2] for x, z in corners])
    return Obstacle(footprint, float((bases + sizes)[:, 1].max()))
