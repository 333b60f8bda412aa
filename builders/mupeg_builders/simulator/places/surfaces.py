"""What sets are made of."""

from typing import NamedTuple

Colour = tuple[float, float, float]


class Surface(NamedTuple):
    """A colour with a grain, which may be laid in courses of tiles, bricks or planks."""

    colour: Colour
    grain: float = 0.04  # its contrast, as a share of the brightness
    grain_size: float = 0.12  # metres
    tile: tuple[float, float] = (0, 0)  # metres along a course and across it; 0 for no tiles
    stagger: float = 0  # the share of a tile by which each course is shifted
    joint: float = 0.25  # how much darker the joints are; negative for pale mortar
    tones: float = 0.06  # how much the tiles differ


def bricks(colour: Colour) -> Surface:
    """A wall with pale mortar."""
    return Surface(colour, 0.07, 0.2, (0.3, 0.1), stagger=0.5, joint=-0.3, tones=0.13)


def slabs(colour: Colour, length: float, width: float) -> Surface:
    """Paving or dressed stone, in staggered courses."""
    return Surface(colour, 0.07, 0.1, (length, width), stagger=0.5, joint=0.3, tones=0.08)


def tiles(colour: Colour, side: float) -> Surface:
    """A square grid."""
    return Surface(colour, 0.035, 0.15, (side, side), joint=0.22, tones=0.045)


def planks(colour: Colour) -> Surface:
    """Floorboards or cladding."""
    return Surface(colour, 0.05, 0.08, (1.8, 0.16), stagger=0.37, joint=0.22, tones=0.1)


def gravel(colour: Colour) -> Surface:
    """Also asphalt, carpet and rough concrete."""
    return Surface(colour, 0.11, 0.045)


def leaves(colour: Colour) -> Surface:
    """Foliage."""
    return Surface(colour, 0.5, 0.09)


GRASS = Surface((92, 124, 62), 0.2, 0.06)
BARK = Surface((92, 76, 60), 0.25, 0.05)
SOIL = gravel((66, 52, 42))
WOOD = Surface((146, 104, 66), 0.09, 0.07)
CARDBOARD = Surface((182, 150, 106))
CONCRETE = Surface((170, 168, 160), 0.07, 0.08)
STEEL = Surface((156, 160, 166))
IRON = Surface((48, 52, 56))
RUBBER = Surface((28, 28, 30))
WHITE = Surface((226, 224, 218))
GLASS = Surface((66, 86, 102), 0.22, 0.7)
DAYLIGHT = Surface((206, 224, 238), 0.07, 0.6)  # a window, from indoors
FOLIAGE = tuple(map(leaves, [(62, 98, 48), (82, 112, 50), (52, 84, 54), (112, 122, 52)]))
PAINTS = tuple(
    Surface(colour)
    for colour in [
        (158, 48, 44),
        (44, 78, 132),
        (46, 100, 76),
        (206, 164, 62),
        (214, 212, 206),
        (74, 78, 86),
        (118, 150, 172),
        (112, 62, 84),
    ]
)
