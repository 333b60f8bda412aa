"""A place: one corner of a set, its light, and the camera that sees it."""

from dataclasses import dataclass
from functools import lru_cache
from math import inf
from typing import NamedTuple

import numpy as np

from mupeg_builders.draws import Draws
from mupeg_builders.simulator.common.distributions import bernoulli
from mupeg_builders.simulator.common.exact import sin_cos_degrees
from mupeg_builders.simulator.places.framing import SIZE, draw_framing
from mupeg_builders.simulator.places.layout import lay_out
from mupeg_builders.simulator.places.sets import SETS, FurnishedSet
from mupeg_builders.simulator.places.solids import Solid
from mupeg_builders.simulator.world.camera import Camera
from mupeg_builders.simulator.world.floor import Floor
from mupeg_builders.simulator.world.lighting import GRADIENT, Lighting
from mupeg_eval.errors import InputError

POOLS = tuple(SETS)
CACHED_PLACES = 64
GOLDEN_SHARE = 0.6180339887  # its multiples spread evenly from 0 to 1, however many are taken
SUNNY_PROBABILITY = 0.75  # outdoors

# Ranges of uniform draws.
BLUR = (0.45, 1.0)  # the deviation in pixels, at the full size
EXPOSURE = (0.85, 1.25)
WARMTH = (-0.07, 0.07)  # red gains what blue loses
LAMP_BEARING = (-115, 115)  # degrees from straight behind the camera


class Weather(NamedTuple):
    """A kind of light."""

    name: str
    elevation: tuple[float, float]  # degrees
    direct_share: tuple[float, float]
    softness: float  # the deviation of a shadow's blur, in frame widths
    sky: tuple[int, int, int]
    lamp_height: float = inf  # metres: nothing higher casts a shadow


SUNNY = Weather("sunny", (35, 65), (0.4, 0.55), 0.002, (150, 186, 228))
OVERCAST = Weather("overcast", (65, 80), (0.2, 0.3), 0.006, (212, 216, 222))
INDOORS = Weather("indoors", (58, 78), (0.25, 0.4), 0.004, (200, 198, 192), lamp_height=3)


@dataclass(frozen=True, eq=False, repr=False)
class Place:
    """Where scenes are filmed. `nth_place` makes one.

    Attributes:
        name: Its pool and its number, such as `test-7`.
        camera: It stands over the world's origin.
        set: The kind of place, such as the one whose `name` is `station`.
        floor: Where people may walk, and where they are seen.
        aim: The point of the floor under the middle of the view, as (right, away) in metres.
        solids: All that stands there.
        weather: The kind of light.
        lighting: The sun or the lamp, with the camera's exposure and tint.
        blur: The deviation of the lens's blur, in frame widths.
    """

    name: str
    camera: Camera
    set: FurnishedSet
    floor: Floor
    aim: tuple[float, float]
    solids: tuple[Solid, ...]
    weather: Weather
    lighting: Lighting
    blur: float

    def __repr__(self) -> str:
        return f"<Place {self.name}: {self.set.name}, {self.weather.name}>"


@lru_cache(CACHED_PLACES, typed=True)
def nth_place(
    pool: str, number: int, size: tuple[int, int] = SIZE, *, cleared: bool = False
) -> Place:
    """One of an endless series of places. It is the same on every machine.

    Args:
        pool: `train`, `dev` or `test`. No two pools share a set or a camera.
        number: From 0. Consecutive numbers go round the pool's sets, and spread evenly over the
            pitches from eye level to 30°.
        size: The frame's width and height. Any 4:3 size shows the same view of the same floor.
        cleared: Take away the things to walk behind, and leave all else as it is.

    Returns:
        The place, with its camera and its floor.

    Raises:
        InputError: The pool is unknown, the number is negative, or the size is not 4:3.

    Example:
        >>> from mupeg_builders.simulator.places.place import nth_place
        >>> place = nth_place("train", 2)
        >>> place.set.name, place.camera.size
        ('park', (384, 288))
    """
    if pool not in SETS:
        raise InputError(f"There is no pool of places {pool!r}. Choose from {', '.join(POOLS)}.")
    if not isinstance(number, int | np.integer) or number < 0:
        raise InputError(f"A place's number must be a whole number from 0, not {number!r}.")
    draws = Draws("place", pool, int(number))
    furnished = SETS[pool][number % len(SETS[pool])]
    framing = draw_framing(draws, steepness=int(number) * GOLDEN_SHARE % 1)
    solids, floor = lay_out(draws, furnished, framing, cleared)
    outside = SUNNY if bernoulli(draws, SUNNY_PROBABILITY) else OVERCAST
    weather = outside if furnished.outdoors else INDOORS
    return Place(
        name=f"{pool}-{number}",
        camera=framing.camera.replace(size=size),
        set=furnished,
        floor=floor,
        aim=(0.0, framing.aim),
        solids=solids,
        weather=weather,
        lighting=_draw_lighting(draws, weather),
        blur=draws.uniform(*BLUR) / SIZE[0],
    )


def _draw_lighting(draws: Draws, weather: Weather) -> Lighting:
    up, level = sin_cos_degrees(draws.uniform(*weather.elevation))
    right, back = sin_cos_degrees(draws.uniform(*LAMP_BEARING))
    warmth = draws.uniform(*WARMTH)
    return Lighting(
        towards_lamp=np.array([level * right, up, level * back]),
        tint=draws.uniform(*EXPOSURE) * np.array([1 + warmth, 1, 1 - warmth]),
        direct_share=draws.uniform(*weather.direct_share),
        gradient=draws.uniform(*GRADIENT),
    )
