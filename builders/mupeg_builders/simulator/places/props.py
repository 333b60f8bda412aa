"""Furniture. Each function draws one piece, and its numbers are that piece's measures in metres."""

from collections.abc import Callable

from mupeg_builders.draws import Draws
from mupeg_builders.simulator.places.solids import Solid, ball, box, post
from mupeg_builders.simulator.places.surfaces import (
    BARK,
    CARDBOARD,
    CONCRETE,
    FOLIAGE,
    GLASS,
    IRON,
    PAINTS,
    RUBBER,
    SOIL,
    STEEL,
    WHITE,
    WOOD,
)

Prop = Callable[[Draws], list[Solid]]
CLUMPS = 30  # of leaves, in a bush or a tree


def _foliage(draws: Draws, width: float, height: float, bottom: float) -> list[Solid]:
    """Small clumps round a core, which give it a ragged outline."""
    surface = draws.choice(FOLIAGE)
    solids = [ball(surface, (0.7 * width, 0.8 * height, 0.7 * width), (0, bottom, 0))]
    while len(solids) <= CLUMPS:
        x, y, z = (draws.uniform(-1, 1) for _ in range(3))
        if 0.5 < x * x + y * y + z * z < 1:
            size = width * draws.uniform(0.16, 0.3)
            base = (0.38 * width * x, bottom + 0.38 * height * (1 + y), 0.38 * width * z)
            solids.append(ball(surface, (size, 0.8 * size, size), base))
    return solids


def tree(draws: Draws) -> list[Solid]:
    """Its crown is above anyone's head."""
    trunk = draws.uniform(2.3, 2.9)
    crown = _foliage(draws, draws.uniform(2.6, 3.8), draws.uniform(2.4, 3.4), trunk)
    return [post(BARK, draws.uniform(0.2, 0.34), trunk + 1), post(SOIL, 0.8, 0.01), *crown]


def bush(draws: Draws) -> list[Solid]:
    """Up to the waist or the chest."""
    return _foliage(draws, draws.uniform(0.9, 1.2), draws.uniform(0.8, 1.3), 0)


def planter(draws: Draws) -> list[Solid]:
    """A shrub in a tub."""
    width, height = draws.uniform(0.45, 0.65), draws.uniform(0.35, 0.55)
    tub = box(draws.choice((CONCRETE, WOOD, IRON)), (width, height, width))
    soil = box(SOIL, (width - 0.08, 0.01, width - 0.08), (0, height, 0))
    return [tub, soil, *_foliage(draws, width + 0.1, draws.uniform(0.5, 0.9), height)]


def bench(draws: Draws) -> list[Solid]:
    """Slats on two iron frames."""
    slats, length = draws.choice((WOOD, WOOD, *PAINTS[:3])), draws.uniform(1.3, 1.7)
    ends = (0.12 - length / 2, length / 2 - 0.12)
    return [
        *(box(slats, (length, 0.04, 0.12), (0, 0.42, z)) for z in (-0.12, 0.03, 0.18)),
        *(box(slats, (length, 0.11, 0.04), (0, y, -0.2)) for y in (0.56, 0.73)),
        *(box(IRON, (0.05, 0.84, 0.05), (x, 0, -0.24)) for x in ends),
        *(box(IRON, (0.05, 0.42, 0.05), (x, 0, 0.2)) for x in ends),
        *(box(IRON, (0.05, 0.05, 0.44), (x, 0.37, 0)) for x in ends),
    ]


def litter_bin(draws: Draws) -> list[Solid]:
    """With a rim and an open top."""
    width, height = draws.uniform(0.36, 0.5), draws.uniform(0.7, 0.95)
    return [
        post(draws.choice((STEEL, IRON, *PAINTS[1:3])), width, height),
        post(STEEL, width + 0.04, 0.06, (0, height, 0)),
        post(RUBBER, width - 0.08, 0.07, (0, height, 0)),
    ]


def bollard(draws: Draws) -> list[Solid]:
    """With a reflecting band."""
    surface, height = draws.choice((IRON, STEEL, CONCRETE)), draws.uniform(0.8, 1)
    return [
        post(surface, 0.17, height),
        post(WHITE, 0.18, 0.07, (0, height - 0.18, 0)),
        ball(surface, (0.17, 0.14, 0.17), (0, height - 0.07, 0)),
    ]


def lamp_post(draws: Draws) -> list[Solid]:
    """With a globe."""
    surface, height = draws.choice((IRON, STEEL)), draws.uniform(3.6, 4.6)
    globe = ball(WHITE, (0.4, 0.4, 0.4), (0, height, 0))
    return [post(surface, 0.19, 0.9), post(surface, 0.1, height + 0.1), globe]


def signpost(draws: Draws) -> list[Solid]:
    """A plate on a pole, above anyone's head."""
    plate = box(draws.choice(PAINTS), (0.5, 0.55, 0.02), (0, 2.25, 0.05))
    return [post(STEEL, 0.07, 2.85), plate, box(WHITE, (0.36, 0.1, 0.02), (0, 2.48, 0.06))]


def pillar(draws: Draws) -> list[Solid]:
    """It rises out of the picture."""
    width, surface = draws.uniform(0.3, 0.45), draws.choice((CONCRETE, WHITE))
    if draws.below(2):
        return [post(surface, width, 12), post(STEEL, width + 0.04, 0.16)]
    return [box(surface, (width, 12, width)), box(IRON, (width + 0.03, 0.14, width + 0.03))]


def notice_stand(draws: Draws) -> list[Solid]:
    """A poster on two legs."""
    width, top = draws.uniform(0.5, 0.7), draws.uniform(1.15, 1.5)
    legs = (-width / 2, width / 2)
    return [
        *(box(STEEL, (0.04, top, 0.04), (x, 0, 0)) for x in legs),
        *(box(STEEL, (0.05, 0.03, 0.4), (x, 0, 0)) for x in legs),
        box(draws.choice(PAINTS), (width, 0.75, 0.03), (0, top - 0.75, 0)),
        *(box(WHITE, (width - 0.16, 0.05, 0.04), (0, top - y, 0)) for y in (0.16, 0.28, 0.6)),
    ]


def table(draws: Draws) -> list[Solid]:
    """A café's, on one leg."""
    height = draws.choice((0.72, 1.05))
    top = post(draws.choice((WOOD, WHITE)), 0.72, 0.04, (0, height, 0))
    return [post(IRON, 0.44, 0.03), post(IRON, 0.07, height), top]


def crates(draws: Draws) -> list[Solid]:
    """Cartons on a pallet."""
    solids, top = [box(WOOD, (0.9, 0.13, 0.8))], 0.13
    for width in (0.8, 0.66, 0.5)[: 1 + draws.below(3)]:
        height, base = draws.uniform(0.3, 0.45), (draws.uniform(-0.05, 0.05), top, 0)
        solids.append(box(CARDBOARD, (width, height, width - 0.1), base))
        solids.append(box(WHITE, (0.07, height + 0.005, width - 0.09), base))
        top += height
    return solids


def machine(draws: Draws) -> list[Solid]:
    """It sells tickets or drinks."""
    return [
        box(draws.choice(PAINTS), (0.9, 1.8, 0.6)),
        box(GLASS, (0.52, 0.85, 0.02), (-0.11, 0.8, 0.3)),
        box(STEEL, (0.14, 0.4, 0.02), (0.3, 1, 0.3)),
        box(RUBBER, (0.52, 0.16, 0.02), (-0.11, 0.3, 0.3)),
    ]


def van(draws: Draws) -> list[Solid]:
    """Parked side on."""
    paint = draws.choice(PAINTS)
    wheels = [(x, z) for x in (-0.95, 1) for z in (-0.72, 0.72)]
    return [
        box(paint, (3.1, 0.75, 1.5), (0, 0.28, 0)),
        box(paint, (2.45, 0.75, 1.44), (-0.32, 1.03, 0)),
        box(GLASS, (0.75, 0.48, 1.46), (0.45, 1.15, 0)),
        box(GLASS, (0.1, 0.52, 1.28), (0.87, 1.13, 0)),
        box(IRON, (3.2, 0.16, 1.53), (0, 0.28, 0)),
        box(WHITE, (0.12, 0.13, 1.52), (1.5, 0.78, 0)),
        *(ball(RUBBER, (0.64, 0.64, 0.3), (x, 0, z)) for x, z in wheels),
        *(ball(STEEL, (0.36, 0.36, 0.34), (x, 0.14, z)) for x, z in wheels),
    ]
