"""The empty set as a camera sees it, by casting rays at its wall and its floor."""

from functools import lru_cache
from math import ceil
from typing import NamedTuple

import numpy as np

from mupeg_bench.masks.patch import Image
from mupeg_builders.draws import Draws
from mupeg_builders.simulator.common.exact import Floats, ordered_sum, smoothstep
from mupeg_builders.simulator.rendering.value_noise import random_lattice, value_noise
from mupeg_builders.simulator.world.camera import Camera
from mupeg_builders.simulator.world.lighting import Lighting
from mupeg_builders.simulator.world.sets import Set


class Octave(NamedTuple):
    """One scale of a surface's grain."""

    amplitude: float
    x_frequency: float  # blotches a metre
    y_frequency: float
    period: int


MIN_RAYS_ACROSS = 960  # a narrower picture is supersampled
CACHED_VIEWS = 16

# Darkening is a share of the brightness; places are in metres.
PLASTER = (Octave(0.03, 1.3, 1.3, 16), Octave(0.025, 14, 14, 96))
WALL_TOP_DARKENING = 0.14
WALL_TOP = (2.2, 3.6)
WALL_FOOT_DARKENING = 0.1
WALL_FOOT = (0.4, 0)

FLOOR_GRAIN = (Octave(0.05, 4, 4, 32), Octave(0.04, 18, 9, 96))
TILE_OFFSET = 0.3  # tiles: no joint runs up the middle of the picture
TILE_TONE = 0.05
TILE_PERIOD = 16
GROUT_DARKENING = 0.16
GROUT_WIDTHS = (0.025, 0.05)  # in tiles: of joints that run away from the camera, and across
FLOOR_EDGE_DARKENING = 0.16
FLOOR_EDGE = 0.7  # from the wall


def render_backdrop(camera: Camera, film_set: Set, lighting: Lighting) -> Image:
    """The set with nobody on it, in RGB."""
    lit = _unlit_view(camera, film_set) * lighting.gains(camera.size[0])
    return np.asarray(np.clip(np.rint(lit), 0, 255), np.uint8)


@lru_cache(CACHED_VIEWS)
def _unlit_view(camera: Camera, film_set: Set) -> Floats:
    width, height = camera.size
    samples = ceil(MIN_RAYS_ACROSS / width)
    columns = (np.arange(width * samples) + 0.5) / (width * samples)
    rows = (np.arange(height * samples) + 0.5) / (width * samples)
    fine = _cast_rays(camera, film_set, columns, rows)
    offsets = range(samples)
    summed = ordered_sum(fine[y::samples, x::samples] for y in offsets for x in offsets)
    return summed / (samples * samples)


def _cast_rays(camera: Camera, film_set: Set, columns: Floats, rows: Floats) -> Floats:
    """The colour that each ray meets. The upper rows meet the wall, and the rest the floor."""
    right, down, away = camera.rays(columns, rows)
    on_wall = (down * film_set.depth < camera.height * away).ravel()
    draws = Draws(film_set.name)

    depth = film_set.depth / away[on_wall]
    wall_x = right * (depth if camera.pitch else film_set.depth)  # level: one row serves for all
    wall = _wall(draws, film_set, wall_x, camera.height - down[on_wall] * depth)

    depth = camera.height / down[~on_wall]
    floor = _floor(draws, film_set, right * depth, away[~on_wall] * depth)
    return np.concatenate([wall, floor])


def _grain(draws: Draws, octaves: tuple[Octave, ...], x: Floats, y: Floats) -> Floats:
    return ordered_sum(
        amplitude * value_noise(draws, x_frequency * x, y_frequency * y, period)
        for amplitude, x_frequency, y_frequency, period in octaves
    )


def _wall(draws: Draws, film_set: Set, x: Floats, y: Floats) -> Floats:
    colour = np.full((len(y), x.shape[1], 3), film_set.wall_colour, np.float64)
    for panel in film_set.panels:
        inside = (x >= panel.left) & (x < panel.right) & (y >= panel.bottom) & (y < panel.top)
        colour[inside] = panel.colour
    shade = 1 + _grain(draws, PLASTER, x, y)
    shade -= WALL_TOP_DARKENING * smoothstep(y, *WALL_TOP)
    shade -= WALL_FOOT_DARKENING * smoothstep(y, *WALL_FOOT)
    return np.asarray(colour * shade[..., None])


def _floor(draws: Draws, film_set: Set, x: Floats, distance: Floats) -> Floats:
    column = x / film_set.tile_size + TILE_OFFSET
    row = distance / film_set.tile_size
    tones = random_lattice(draws, TILE_PERIOD, TILE_PERIOD)
    tone = tones[
        np.floor(row).astype(int) % TILE_PERIOD, np.floor(column).astype(int) % TILE_PERIOD
    ]
    grout = (column % 1 < GROUT_WIDTHS[0]) | (row % 1 < GROUT_WIDTHS[1])
    by_the_wall = smoothstep(distance, film_set.depth - FLOOR_EDGE, film_set.depth)

    shade = 1 + TILE_TONE * tone + _grain(draws, FLOOR_GRAIN, x, distance)
    shade -= GROUT_DARKENING * grout
    shade -= FLOOR_EDGE_DARKENING * by_the_wall
    return np.asarray(shade[..., None] * film_set.floor_colour)
