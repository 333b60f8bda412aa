"""The cut of what a subject wears and carries on one walk.

Lengths are metres, and a pair of numbers is the range of a uniform draw.
"""

from dataclasses import dataclass
from typing import Literal

from mupeg_builders.draws import Draws
from mupeg_builders.simulator.common.distributions import bernoulli
from mupeg_eval.errors import InputError

SCENARIOS = ("normal", "bag", "coat")
BagKind = Literal["backpack", "shoulder", "hand"]
BAG_KINDS: tuple[BagKind, ...] = ("backpack", "shoulder", "hand")
HatKind = Literal["woolly", "cap", "brimmed"]
HAT_KINDS: tuple[HatKind, ...] = ("woolly", "cap", "brimmed")
Range = tuple[float, float]


@dataclass(frozen=True)
class Garment:
    """How far a layer of cloth stands off the skin."""

    thickness: float
    looseness: float  # 0 follows the skin; 1 hangs straight


@dataclass(frozen=True)
class GarmentRanges:
    """The garments of one kind."""

    thickness: Range
    looseness: Range

    def draw(self, draws: Draws) -> Garment:
        """One of them."""
        return Garment(draws.uniform(*self.thickness), draws.uniform(*self.looseness))


@dataclass(frozen=True)
class LengthRanges:
    """Sleeves or trouser legs, which are either short or long."""

    short_probability: float
    short: Range
    long: Range

    def draw(self, draws: Draws) -> float:
        """A length, as a share of the limb."""
        is_short = bernoulli(draws, self.short_probability)
        return draws.uniform(*(self.short if is_short else self.long))


TOP = GarmentRanges(thickness=(0.003, 0.016), looseness=(0.25, 1))
TROUSERS = GarmentRanges(thickness=(0.002, 0.005), looseness=(0.2, 0.9))
COAT = GarmentRanges(thickness=(0.014, 0.027), looseness=(0.8, 1))
SLEEVES = LengthRanges(short_probability=0.35, short=(0.25, 0.45), long=(0.85, 1))
TROUSER_LEGS = LengthRanges(short_probability=0.1, short=(0.4, 0.55), long=(0.93, 1))
HEM = (-0.05, 0.08)
SOLE_THICKNESS = (0.01, 0.03)
SHOE_HEIGHT = (0.06, 0.11)
HAIR_VOLUME = (0.8, 1.25)
TIED_HAIR_PROBABILITY = 0.4
COAT_LENGTH = (0.6, 1.05)
COAT_FLARE = (0.0, 0.025)


@dataclass(frozen=True)
class Skirt:
    """Cloth that hangs from the hips round both legs."""

    length: float  # below the hips, in thighs
    flare: float  # how much further from the body the hem is than the hips


@dataclass(frozen=True)
class Coat:
    """A coat, whose skirt hangs below the hips."""

    cloth: Garment
    skirt: Skirt


@dataclass(frozen=True)
class Jacket:
    """A jacket, which ends near the hips."""

    cloth: Garment
    hem: float  # above the hips
    opening: float  # half the width of the gap down its front; 0 if it is done up


@dataclass(frozen=True)
class Hood:
    """The hood of a jacket or a coat."""

    up: bool
    size: float  # from 0 to 1


@dataclass(frozen=True)
class Hat:
    """What is worn on the head."""

    kind: HatKind
    size: float  # from 0 to 1


@dataclass(frozen=True)
class Bag:
    """What is carried, and where."""

    kind: BagKind
    side: int  # LEFT or RIGHT
    size: float  # from 0 to 1


@dataclass(frozen=True)
class Outfit:
    """All that is worn and carried, without its colours."""

    top: Garment
    hem: float  # of the top, above the hips
    sleeves: float  # as a share of the arm
    trousers: Garment
    trouser_legs: float  # as a share of the leg
    sole_thickness: float
    shoe_height: float
    hair_volume: float  # times the subject's usual thickness of hair
    hair_tied: bool
    coat: Coat | None
    bag: Bag | None
    jacket: Jacket | None = None
    hood: Hood | None = None
    hat: Hat | None = None
    skirt: Skirt | None = None  # in place of the trousers' legs
    bun: float | None = None  # where tied hair is knotted, from the nape (0) to the crown (1)
    shoe_bulk: float = 0.0  # all round, beyond that of a light shoe

    @property
    def padding(self) -> float:
        """How much further a jacket or a loose top stands off the skin than any plain top."""
        outermost = self.jacket.cloth if self.jacket else self.top
        return max(outermost.thickness - TOP.thickness[1], 0.0)

    @property
    def hood_up(self) -> bool:
        """Whether a hood covers the hair."""
        return self.hood is not None and self.hood.up


def draw_outfit(draws: Draws, scenario: str) -> Outfit:
    """A plain outfit, with a coat or a bag if the scenario has one."""
    if scenario not in SCENARIOS:
        raise InputError(f"The simulator has no scenario {scenario!r}. Use {', '.join(SCENARIOS)}.")
    return Outfit(
        top=TOP.draw(draws),
        hem=draws.uniform(*HEM),
        sleeves=SLEEVES.draw(draws),
        trousers=TROUSERS.draw(draws),
        trouser_legs=TROUSER_LEGS.draw(draws),
        sole_thickness=draws.uniform(*SOLE_THICKNESS),
        shoe_height=draws.uniform(*SHOE_HEIGHT),
        hair_volume=draws.uniform(*HAIR_VOLUME),
        hair_tied=bernoulli(draws, TIED_HAIR_PROBABILITY),
        coat=_draw_coat(draws) if scenario == "coat" else None,
        bag=_draw_bag(draws) if scenario == "bag" else None,
    )


def _draw_coat(draws: Draws) -> Coat:
    return Coat(COAT.draw(draws), Skirt(draws.uniform(*COAT_LENGTH), draws.uniform(*COAT_FLARE)))


def _draw_bag(draws: Draws) -> Bag:
    return Bag(kind=draws.choice(BAG_KINDS), side=draws.below(2), size=draws.uniform())
