"""What is set into a wall, one bay at a time. Numbers are measures in metres."""

from mupeg_builders.draws import Draws
from mupeg_builders.simulator.places.solids import Solid, box
from mupeg_builders.simulator.places.surfaces import (
    DAYLIGHT,
    GLASS,
    IRON,
    PAINTS,
    STEEL,
    WHITE,
    WOOD,
    Surface,
)

BAY_WIDTH = 3.2
STOREY_HEIGHT = 3.3


def _framed(
    frame: Surface, pane: Surface, width: float, bottom: float, top: float, panes: int = 1
) -> list[Solid]:
    edges = [width * (index / panes - 0.5) for index in range(panes + 1)]
    return [
        box(pane, (width, top - bottom, 0.12), (0, bottom, 0)),
        *(box(frame, (0.07, top - bottom, 0.18), (x, bottom, 0)) for x in edges),
        *(box(frame, (width + 0.1, 0.07, 0.22), (0, y, 0)) for y in (bottom, top)),
    ]


def blank(_: Draws) -> list[Solid]:
    """Nothing but the wall."""
    return []


def window(_: Draws) -> list[Solid]:
    """From outside."""
    return _framed(WHITE, GLASS, 1.4, 1, 2.5, panes=2)


def bright_window(_: Draws) -> list[Solid]:
    """From inside, with a radiator under it."""
    radiator = box(WHITE._replace(tile=(0.08, 2), tones=0), (1.5, 0.55, 0.2), (0, 0.2, 0))
    return [*_framed(WHITE, DAYLIGHT, 2.1, 1, 2.8, panes=3), radiator]


def door(draws: Draws) -> list[Solid]:
    """With a pane and a handle."""
    leaf = _framed(draws.choice((WHITE, IRON)), draws.choice((WOOD, *PAINTS)), 1, 0, 2.1)
    pane = box(GLASS, (0.45, 0.6, 0.14), (0, 1.25, 0))
    return [*leaf, pane, box(STEEL, (0.14, 0.04, 0.24), (0.34, 1.02, 0))]


def glazing(draws: Draws) -> list[Solid]:
    """Glass from the floor up."""
    return _framed(draws.choice((STEEL, IRON)), GLASS, 2.8, 0, 2.6, panes=3)


def shopfront(draws: Draws) -> list[Solid]:
    """Goods behind glass, under a signboard."""
    paint = draws.choice(PAINTS)
    goods = [
        box(draws.choice(PAINTS), (0.3, draws.uniform(0.2, 0.9), 0.14), (x, 0.5, 0))
        for x in (-0.95, -0.45, 0.45, 0.95)
    ]
    letters = WHITE._replace(tile=(0.17, 1), joint=1, tones=0.25)
    return [
        *_framed(paint, GLASS, 2.7, 0.45, 2.4, panes=2),
        *goods,
        box(paint, (2.9, 0.5, 0.3), (0, 2.45, 0)),
        box(letters, (draws.uniform(1, 2), 0.2, 0.32), (0, 2.6, 0)),
    ]


def poster(draws: Draws) -> list[Solid]:
    """A blotchy picture in a frame."""
    picture = draws.choice(PAINTS)._replace(grain=0.45, grain_size=0.25)
    frame = draws.choice((IRON, WOOD, STEEL))
    return _framed(frame, picture, draws.uniform(0.8, 1.8), 1.05, draws.uniform(1.9, 2.4))


def lockers(draws: Draws) -> list[Solid]:
    """Two rows."""
    doors = draws.choice(PAINTS)._replace(tile=(0.4, 0.95), joint=0.7, tones=0.04)
    return [box(doors, (2.4, 1.9, 0.6))]


def shelves(draws: Draws) -> list[Solid]:
    """Full of books or of boxes."""
    rows = [
        box(draws.choice(PAINTS)._replace(tile=(0.09, 2), tones=0.55), (2.3, 0.28, 0.54), (0, y, 0))
        for y in (0.15, 0.6, 1.05, 1.5)
    ]
    return [box(WOOD, (2.5, 2, 0.5)), *rows]


def shutter(draws: Draws) -> list[Solid]:
    """A roller door."""
    slats = draws.choice((STEEL, *PAINTS[1:3]))._replace(tile=(9, 0.12), tones=0.02)
    return _framed(IRON, slats, 2.6, 0, 2.7)
