"""Draws a camera, and works out what it sees of an open floor."""

from typing import NamedTuple

import numpy as np

from mupeg_builders.draws import Draws
from mupeg_builders.simulator.common.exact import Floats, sin_cos_degrees
from mupeg_builders.simulator.world.camera import ASPECT, Camera
from mupeg_builders.simulator.world.floor import Floor, Polygon

SIZE = (384, 288)  # pixels below are of a frame this size
STEEPEST = 30.0  # degrees of pitch
FIELD_OF_VIEW = (32.0, 54.0)
PIXELS_PER_METRE = (50, 78)  # in the middle of the view
PIXELS_TALL = (60, 200)  # of a person of `STATURE`, where they are seen whole
PIXELS_TALL_AT_EXTREMES = (54, 240)  # and wherever they may walk
NOISE_LEVELS = (0.5, 1.0, 1.5, 2.0, 2.5)  # grey levels

# In metres.
EYE_LEVEL = 1.6
AIM_HEIGHT = 0.95
STATURE = 1.72
TALLEST = 2.05  # with a hat
STRIDE_REACH = 0.35  # of the feet, from the pelvis
FULL_REACH = 0.9  # beyond any foot, hand or bag
NEAREST = 2.0  # that anyone comes to the camera
FURTHEST = 40.0
WINGS = 3.0  # of floor on each side of the view, from which people enter
LEAST_SPAN = 4.2  # of the floor on which people are seen whole, across the view and along it
LEAST_DEPTH = 7.0  # of the walkable floor


class Framing(NamedTuple):
    """A camera, the distance of the floor's point that it is aimed over, and its open floor."""

    camera: Camera
    aim: float
    floor: Floor


def draw_framing(draws: Draws, steepness: float) -> Framing:
    """A camera with room for walks in any direction. Steepness 0 is eye level, and 1 is 30°."""
    while True:
        camera, aim = _draw_camera(draws, steepness)
        floor = _open_floor(camera)
        if _has_room(floor, aim):
            return Framing(camera, aim, floor)


def _draw_camera(draws: Draws, steepness: float) -> tuple[Camera, float]:
    level = Camera(field_of_view=round(draws.uniform(*FIELD_OF_VIEW), 1), lens_shift=0.0, size=SIZE)
    sight = level.focal_length * SIZE[0] / draws.uniform(*PIXELS_PER_METRE)
    at_eye_level = (EYE_LEVEL - AIM_HEIGHT) / sight * 180 / np.pi  # a small angle is its own sine
    pitch = round(at_eye_level + steepness * (STEEPEST - at_eye_level), 1)
    sine, cosine = sin_cos_degrees(pitch)
    height = round(AIM_HEIGHT + sight * sine, 2)
    camera = level.replace(pitch=pitch, height=height, noise=draws.choice(NOISE_LEVELS))
    return camera, sight * cosine


def _has_room(floor: Floor, aim: float) -> bool:
    middle = np.array([0, aim])
    enters, leaves = floor.whole.crossings(middle, np.eye(2))
    near, far = floor.walkable.crossings(middle, np.array([0.0, 1.0]))
    return bool((leaves - enters).min() >= LEAST_SPAN and far - near >= LEAST_DEPTH)


def _open_floor(camera: Camera) -> Floor:
    near, far = camera.distances_in_view(TALLEST)
    largest, smallest = _distances_at_sizes(camera, PIXELS_TALL)
    whole = max(near + STRIDE_REACH, largest), min(far - STRIDE_REACH, smallest)
    walkable = _distances_at_sizes(camera, PIXELS_TALL_AT_EXTREMES)
    return Floor(
        whole=_wedge(camera, whole, TALLEST, -STRIDE_REACH),
        glimpsed=_wedge(camera, _distances_glimpsed(camera), 0, FULL_REACH),
        walkable=_wedge(camera, walkable, 0, FULL_REACH + WINGS),
        camera_height=camera.height,
    )


def pixels_tall(camera: Camera, distances: Floats) -> Floats:
    """How tall an average person looks at each of these distances."""
    feet = np.outer(distances, (0, 0, -1))
    low, high = (camera.project(feet + np.array([0, y, 0]))[0][:, 1] for y in (0, STATURE))
    return np.asarray((low - high) * SIZE[0])


def _distances_at_sizes(camera: Camera, sizes: tuple[int, int]) -> tuple[float, float]:
    """The least and the greatest distance at which people are between these sizes."""
    distances = np.arange(10 * NEAREST, 10 * FURTHEST) / 10
    tall = pixels_tall(camera, distances)
    too_near = distances[tall > sizes[1]].max(initial=NEAREST)
    return float(too_near), float(distances[tall >= sizes[0]].max())


def _distances_glimpsed(camera: Camera) -> tuple[float, float]:
    """From where a head rises over the picture's bottom edge, to where feet leave by its top."""
    _, down, away = camera.rays(np.zeros(0), np.array([0, ASPECT]))
    top_slope, bottom_slope = (down / away).ravel()
    near = max((camera.height - TALLEST) / bottom_slope - FULL_REACH, 0)
    far = camera.height / top_slope + FULL_REACH if top_slope > 0 else FURTHEST
    return float(near), float(min(far, FURTHEST))


def _wedge(camera: Camera, distances: tuple[float, float], height: float, margin: float) -> Polygon:
    """The floor between two distances, out to `margin` beyond the view's sides at `height`."""
    near, far = ((camera.half_width_at(away, height) + margin, away) for away in distances)
    return Polygon([near, far, (-far[0], far[1]), (-near[0], near[1])])
