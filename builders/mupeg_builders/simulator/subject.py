"""All that stays the same from one of a subject's walks to the next."""

from dataclasses import dataclass
from math import sqrt

from mupeg_builders.draws import Draws
from mupeg_builders.simulator.body.dressing import Figure, dress_figure
from mupeg_builders.simulator.body.hair import Haircut, draw_haircut
from mupeg_builders.simulator.body.outfit import draw_outfit
from mupeg_builders.simulator.body.shape import Body, draw_body
from mupeg_builders.simulator.common.distributions import bernoulli
from mupeg_builders.simulator.common.exact import Floats
from mupeg_builders.simulator.motion.posture import Posture, draw_posture
from mupeg_builders.simulator.motion.stride import GRAVITY, SPEED
from mupeg_builders.simulator.motion.variation import draw_gait, draw_walk_stride

FEMALE_PROBABILITY = 0.5
FEMALE_LONG_HAIR_PROBABILITY = 0.7
MALE_LONG_HAIR_PROBABILITY = 0.08


@dataclass(frozen=True)
class Subject:
    """A simulated person."""

    body: Body
    gait: Floats  # their typical stride, laid out as `motion.stride` says
    posture: Posture
    haircut: Haircut

    @property
    def preferred_speed(self) -> float:
        """In metres a second."""
        return float(self.gait[SPEED]) * sqrt(GRAVITY * self.body.leg_length)

    def dress(self, draws: Draws, scenario: str) -> Figure:
        """Draw the outfit of one walk, and put it on."""
        return dress_figure(self.body, self.haircut, draw_outfit(draws, scenario))

    def draw_stride(self, draws: Draws) -> Floats:
        """The typical stride of one walk."""
        return draw_walk_stride(draws, self.gait)


def draw_subject(seed: int, name: str) -> Subject:
    """The person whom this seed and name stand for."""
    draws = Draws(seed, "subject", name)
    female = bernoulli(draws, FEMALE_PROBABILITY)
    long_hair = bernoulli(
        draws, FEMALE_LONG_HAIR_PROBABILITY if female else MALE_LONG_HAIR_PROBABILITY
    )
    body = draw_body(draws, female)
    return Subject(
        body=body,
        gait=draw_gait(draws, female, body.leg_length),
        posture=draw_posture(draws),
        haircut=draw_haircut(draws, long_hair),
    )
