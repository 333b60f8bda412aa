"""What may be worn beyond a top, trousers and shoes. Every size here is a judgement.

Lengths are metres, and a pair of numbers is the range of a uniform draw.
"""

from dataclasses import replace
from typing import Annotated

from pydantic import Field, StrictFloat

from mupeg_builders.draws import Draws
from mupeg_builders.simulator.body.outfit import (
    HAT_KINDS,
    GarmentRanges,
    Hat,
    Hood,
    Jacket,
    Outfit,
    Skirt,
    draw_outfit,
)
from mupeg_builders.simulator.common.distributions import bernoulli, side_stream
from mupeg_builders.simulator.world.value import Value

Share = Annotated[StrictFloat, Field(ge=0, le=1, description="from 0 to 1")]

# Plain walks may have these, so none is as bulky as a thick coat.
LOOSE_TOP = GarmentRanges(thickness=(0.010, 0.018), looseness=(0.9, 1.1))
LOOSE_TROUSERS = GarmentRanges(thickness=(0.005, 0.010), looseness=(0.85, 1.15))
JACKET = GarmentRanges(thickness=(0.010, 0.020), looseness=(0.85, 1.1))
JACKET_HEM = (-0.07, 0.04)
TOP_ABOVE_JACKET_HEM = 0.03
HEM_OVER_SKIRT = 0.05  # a top or a jacket ends where the skirt begins
OPEN_JACKET_PROBABILITY = 0.4
JACKET_OPENING = (0.04, 0.07)
HOOD_UP_PROBABILITY = 0.3
SKIRT_LENGTH = (0.65, 1.4)
SKIRT_FLARE = (0.01, 0.05)
BOOT_SOLE_THICKNESS = (0.025, 0.045)
BOOT_HEIGHT = (0.13, 0.32)
BOOT_BULK = (0.004, 0.012)


class Wardrobe(Value):
    """How often each kind of garment is worn, from 0 to 1. The defaults, all 0, are `open-v1`'s.

    Args:
        jackets: The share of walks with a jacket, of those without a coat.
        hoods: The share of jackets and coats with a hood, which is up or lies on the back.
        hats: The share of walks with a woolly hat, a cap or a brimmed hat, unless a hood is up.
        skirts: The share of walks with a skirt, of those without a coat.
        loose_fits: The share of tops, and of trousers, that are a loose fit.
        boots: The share of walks in boots.
        buns: The share of tied hair that is in a bun, and not a ponytail.

    Raises:
        InputError: A field is unknown, of the wrong type or out of its range.

    Example:
        >>> from mupeg_builders.simulator.population import EVERYDAY
        >>> bareheaded = EVERYDAY.wardrobe.replace(hats=0, hoods=0)
        >>> EVERYDAY.replace(wardrobe=bareheaded).wardrobe.hats
        0.0
    """

    jackets: Share = 0.0
    hoods: Share = 0.0
    hats: Share = 0.0
    skirts: Share = 0.0
    loose_fits: Share = 0.0
    boots: Share = 0.0
    buns: Share = 0.0

    def draw(self, draws: Draws, scenario: str) -> Outfit:
        """One walk's outfit. The wearer is no argument, so it can say nothing of them."""
        extras = side_stream(draws, "wardrobe")
        outfit = self._vary_fit(extras, draw_outfit(draws, scenario))
        if not outfit.coat:
            outfit = self._add_layers(extras, outfit)
        return self._dress_head(extras, outfit)

    def _vary_fit(self, draws: Draws, outfit: Outfit) -> Outfit:
        if bernoulli(draws, self.loose_fits):
            outfit = replace(outfit, top=LOOSE_TOP.draw(draws))
        if bernoulli(draws, self.loose_fits):
            outfit = replace(outfit, trousers=LOOSE_TROUSERS.draw(draws))
        if bernoulli(draws, self.boots):
            outfit = replace(
                outfit,
                sole_thickness=draws.uniform(*BOOT_SOLE_THICKNESS),
                shoe_height=draws.uniform(*BOOT_HEIGHT),
                shoe_bulk=draws.uniform(*BOOT_BULK),
            )
        return outfit

    def _add_layers(self, draws: Draws, outfit: Outfit) -> Outfit:
        lowest_hem = JACKET_HEM[0]
        if bernoulli(draws, self.skirts):
            skirt = Skirt(draws.uniform(*SKIRT_LENGTH), draws.uniform(*SKIRT_FLARE))
            lowest_hem = HEM_OVER_SKIRT
            outfit = replace(outfit, skirt=skirt, hem=max(outfit.hem, lowest_hem))
        if bernoulli(draws, self.jackets):
            hem = max(draws.uniform(*JACKET_HEM), lowest_hem)
            is_open = bernoulli(draws, OPEN_JACKET_PROBABILITY)
            opening = draws.uniform(*JACKET_OPENING) if is_open else 0.0
            jacket = Jacket(JACKET.draw(draws), hem, opening)
            outfit = replace(outfit, jacket=jacket, hem=max(outfit.hem, hem + TOP_ABOVE_JACKET_HEM))
        return outfit

    def _dress_head(self, draws: Draws, outfit: Outfit) -> Outfit:
        if (outfit.jacket or outfit.coat) and bernoulli(draws, self.hoods):
            hood = Hood(up=bernoulli(draws, HOOD_UP_PROBABILITY), size=draws.uniform())
            outfit = replace(outfit, hood=hood)
        if outfit.hood_up:
            return outfit
        if bernoulli(draws, self.hats):
            return replace(outfit, hat=Hat(draws.choice(HAT_KINDS), size=draws.uniform()))
        if outfit.hair_tied and bernoulli(draws, self.buns):
            return replace(outfit, bun=draws.uniform())
        return outfit
