"""A place with nobody in it: its picture, its shade, and how far away its things are."""

from functools import lru_cache
from typing import Any, NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from mupeg_bench.masks.patch import Image
from mupeg_builders.simulator.common.exact import Floats, norm
from mupeg_builders.simulator.common.skeleton import UP
from mupeg_builders.simulator.places.layout import FLAT
from mupeg_builders.simulator.places.place import CACHED_PLACES, Place
from mupeg_builders.simulator.rendering.rays import NO_SOLID, Hits, Solids, box_corners, cast, pack
from mupeg_builders.simulator.rendering.shadows import on_the_floor
from mupeg_builders.simulator.rendering.surfacing import look_at
from mupeg_builders.simulator.world.camera import Camera

RAYS_ACROSS_A_PIXEL = 2
HORIZON = 300.0  # metres: where a ray that meets nothing is taken to end
LEAST_DEPTH = 0.05  # metres before the camera
ALONG_THE_FLOOR = [0, 2]

# Light from the sky is partly kept from the floor near anything that stands on it.
NOOK_HEIGHT = 0.45  # metres
NOOK_BLUR = 0.009  # in frame widths
NOOK_DARKENING = 0.55
SKY_BLOCKED = 0.2  # the share of the other light that a person's shadow also lacks


class Backdrop(NamedTuple):
    """The empty place as its camera sees it."""

    picture: Image
    shade: Image  # the darkness that a person's shadow gives each pixel


class _Sight(NamedTuple):
    """What a grid of rays from the camera meets, in reading order."""

    hits: Hits
    points: Floats


@lru_cache(CACHED_PLACES)
def _solids(place: Place) -> Solids:
    return pack(place.solids)


def floor_distances(points: Floats) -> Floats:
    """Metres along the floor from the camera. Along any line of sight, they only grow."""
    return norm(points[..., ALONG_THE_FLOOR])


@lru_cache(CACHED_PLACES)
def thing_distances(place: Place) -> NDArray[np.float32]:
    """The `floor_distances` of what each pixel sees. The floor and the sky hide nobody."""
    _, points = _look(place, 1)
    distances = np.where(points[:, UP] > FLAT, floor_distances(points), np.inf)
    return distances.astype(np.float32).reshape(place.camera.size[::-1])


def sunlit(place: Place, points: Floats) -> Floats:
    """1 for each point that the sun or the lamp reaches, and 0 for each that it does not."""
    solids, lamp = _solids(place), place.lighting.towards_lamp
    corners = box_corners(solids).reshape(-1, 3)
    keys, corner_keys = (on_the_floor(each, lamp)[:, ALONG_THE_FLOOR] for each in (points, corners))
    standing = solids["centre"][:, UP] + solids["half"][:, UP] > FLAT
    hits = cast(solids[standing], points, lamp[None], keys, corner_keys.reshape(-1, 8, 2)[standing])
    blocked_at = points[:, UP] + hits.reach * lamp[UP]
    return np.asarray(blocked_at >= place.weather.lamp_height, np.float64)


@lru_cache(CACHED_PLACES)
def render_scenery(place: Place) -> Backdrop:
    """The picture has the camera's exposure and blur, but not its noise."""
    camera, lighting = place.camera, place.lighting
    width, height = camera.size
    grid = (RAYS_ACROSS_A_PIXEL * height, RAYS_ACROSS_A_PIXEL * width)
    hits, points = _look(place, RAYS_ACROSS_A_PIXEL)
    surfaces = [solid.surface for solid in place.solids]
    spread = 1 / (camera.focal_length * grid[1])
    colours, normals = look_at(_solids(place), surfaces, hits, points, spread)

    def softened(values: NDArray[Any], blur: float) -> Floats:
        image = values.astype(np.float32).reshape(grid)
        return cv2.GaussianBlur(image, (0, 0), blur * grid[1]).ravel().astype(np.float64)

    on_floor = points[:, UP] <= FLAT
    reached = softened(sunlit(place, points), place.weather.softness)
    light = lighting.shade(normals, reached)
    in_shadow = (1 - SKY_BLOCKED) * lighting.shade(normals, 0)
    shade = 255 * on_floor * (1 - in_shadow / light)
    nooks = softened(~on_floor & (points[:, UP] < NOOK_HEIGHT), NOOK_BLUR)
    colours *= (light * (1 - NOOK_DARKENING * nooks * on_floor))[:, None]
    colours[hits.solids == NO_SOLID] = place.weather.sky

    def to_pixels(values: Floats) -> NDArray[Any]:
        return cv2.resize(values.reshape(*grid, -1), camera.size, interpolation=cv2.INTER_AREA)

    picture = cv2.convertScaleAbs(to_pixels(colours) * lighting.gains(width))
    blurred = cv2.GaussianBlur(picture, (0, 0), place.blur * width)
    return Backdrop(np.asarray(blurred, np.uint8), to_pixels(shade).astype(np.uint8))


def _look(place: Place, rays_across_a_pixel: int) -> _Sight:
    camera, solids = place.camera, _solids(place)
    width, height = (rays_across_a_pixel * side for side in camera.size)
    columns, rows = (np.arange(width) + 0.5) / width, (np.arange(height) + 0.5) / width
    right, down, away = camera.rays(columns, rows)
    directions = np.stack(np.broadcast_arrays(right, -down, -away), axis=-1).reshape(-1, 3)
    keys = np.stack(np.meshgrid(columns, rows), axis=-1).reshape(-1, 2)
    eye = np.array([[0, camera.height, 0]], np.float64)
    hits = cast(solids, eye, directions, keys, _corners_seen(camera, solids))
    return _Sight(hits, eye + directions * np.minimum(hits.reach, HORIZON)[:, None])


def _corners_seen(camera: Camera, solids: Solids) -> Floats:
    """Where `box_corners` are in the picture. A solid that passes the camera may be anywhere."""
    with np.errstate(divide="ignore", invalid="ignore"):
        seen, depths = camera.project(box_corners(solids).reshape(-1, 3))
    seen, behind = seen.reshape(-1, 8, 2), depths.reshape(-1, 8) < LEAST_DEPTH
    seen[behind.any(axis=1)] = [[-np.inf], [np.inf]] * 4
    seen[behind.all(axis=1)] = np.inf
    return seen
