"""The kinds of scene, and who walks with whom in a street."""

from typing import Literal

from mupeg_builders.draws import Draws
from mupeg_builders.simulator.routes.habits import draw_party_size
from mupeg_builders.simulator.routes.route import VIEWS

# One straight walk; the paper's pair in either direction; or parties that go their own ways.
Kind = Literal["single", "same", "opposite", "street"]

WALK_SECONDS = 4.0  # of a scene with one person, or a pair
STREET_SECONDS = 6.0
MOST_IN_A_STREET = 8


def draw_parties(draws: Draws, people: int) -> list[tuple[int, str]]:
    """For each of a street's people, the number of their party and its view."""
    sizes: list[int] = []
    while sum(sizes) != people:
        # Cutting the last party down to fit would make too many walk alone.
        sizes = [*sizes, draw_party_size(draws)] if sum(sizes) < people else []
    views = [draws.choice(VIEWS) for _ in sizes]
    return [(party, views[party]) for party, size in enumerate(sizes) for _ in range(size)]
