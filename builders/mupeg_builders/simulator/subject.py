"""A simulated person: as they usually are, and as they are on one day."""

from dataclasses import dataclass, replace
from math import sqrt

from mupeg_builders.draws import Draws
from mupeg_builders.simulator.body.dressing import Figure, dress_figure
from mupeg_builders.simulator.body.hair import Haircut, draw_haircut, draw_long_hair
from mupeg_builders.simulator.body.shape import Body, draw_body
from mupeg_builders.simulator.common.distributions import bernoulli, truncated_normal
from mupeg_builders.simulator.common.exact import Floats
from mupeg_builders.simulator.motion.posture import Posture, draw_posture
from mupeg_builders.simulator.motion.stride import GRAVITY, SPEED
from mupeg_builders.simulator.motion.variation import draw_gait, draw_walk_stride
from mupeg_builders.simulator.population import UNCHANGING, Population

FEMALE_PROBABILITY = 0.5


@dataclass(frozen=True)
class Subject:
    """All that stays the same from one of a person's walks to the next, within a day."""

    seed: int | str  # a number in every edition, and text for endless training
    name: str
    population: Population
    body: Body
    gait: Floats  # their typical stride, laid out as `motion.stride` says
    posture: Posture
    haircut: Haircut

    @property
    def preferred_speed(self) -> float:
        """In metres a second."""
        return float(self.gait[SPEED]) * sqrt(GRAVITY * self.body.leg_length)

    def on_day(self, day: str) -> "Subject":
        """The subject from `draw_subject`, with this day's weight, gait, posture and haircut."""
        population = self.population
        draws = Draws(self.seed, "day", self.name, day)
        weight = truncated_normal(draws, 1, population.weight_drift)
        gait = self.gait + population.between_days.draw(draws, self.gait)
        posture = self.posture.drifted(draws, population.posture_drift)
        haircut = self.haircut
        if bernoulli(draws, population.new_haircut):
            haircut = draw_haircut(draws, draw_long_hair(draws, self.body.build.female))
        body = self.body.with_mass_times(weight)
        return replace(self, body=body, gait=gait, posture=posture, haircut=haircut)

    def dress(self, draws: Draws, scenario: str) -> Figure:
        """Draw the outfit of one walk, which owes nothing to who wears it, and put it on."""
        return dress_figure(self.body, self.haircut, self.population.wardrobe.draw(draws, scenario))

    def draw_stride(self, draws: Draws) -> Floats:
        """The typical stride of one walk."""
        return draw_walk_stride(draws, self.gait, self.population.between_walks)


def draw_subject(seed: int | str, name: str, population: Population = UNCHANGING) -> Subject:
    """The person whom this seed and name stand for, as they usually are. Film them `on_day`."""
    own = Draws(seed, "subject", name)
    looks = Draws(seed, "one body") if population.one_body else own
    female = bernoulli(looks, FEMALE_PROBABILITY)
    long_hair = draw_long_hair(looks, female)
    body = draw_body(looks, female)
    gait = draw_gait(own, female, body.leg_length, population.gait_spread)
    posture = draw_posture(looks)
    return Subject(seed, name, population, body, gait, posture, draw_haircut(looks, long_hair))
