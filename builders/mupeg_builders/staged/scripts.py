"""What happens in each staged scene. A script is written before anyone is cast in it.

So its place, views, parties and conditions cannot say who walks, or who is a stranger.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from mupeg_builders.draws import Draws
from mupeg_builders.simulator import SCENARIOS
from mupeg_builders.simulator.routes.parties import MOST_IN_A_STREET, Kind, draw_parties
from mupeg_builders.simulator.routes.route import VIEWS

PAIR_KINDS: tuple[Kind, ...] = ("same", "opposite")
FEWEST_IN_A_STREET = 2


class Part(NamedTuple):
    """What one person does."""

    scenario: str
    view: str
    party: int = 0


class Script(NamedTuple):
    """One scene, without its people."""

    kind: Kind
    camera: int  # the number of a place in the split's pool
    parts: tuple[Part, ...]
    controlled: bool = False  # filmed as for a gait dataset, on a cleared floor


def write_pairs(draws: Draws, count: int, cameras: Mapping[str, Sequence[int]]) -> list[Script]:
    """Every view, direction and scenario comes equally often, and so does each combination.

    `cameras` has those for each view. The side view is the paper's, and so is controlled.
    """
    scripts = []
    for index in range(count):
        rounds = index // (len(VIEWS) * len(PAIR_KINDS))
        part = Part(SCENARIOS[(index + rounds) % len(SCENARIOS)], VIEWS[index % len(VIEWS)])
        kind = PAIR_KINDS[index % len(PAIR_KINDS)]
        camera = draws.choice(cameras[part.view])
        scripts.append(Script(kind, camera, (part, part), controlled=part.view == "side"))
    return scripts


def write_streets(draws: Draws, people: int, subjects: int, cameras: Sequence[int]) -> list[Script]:
    """Scenes for so many people, or one more. None holds more than there are `subjects`."""
    scripts = []
    while people > 0:
        sizes = range(FEWEST_IN_A_STREET, min(MOST_IN_A_STREET, subjects) + 1)
        size = max(min(draws.choice(sizes), people), FEWEST_IN_A_STREET)
        parts = [
            Part(draws.choice(SCENARIOS), view, party) for party, view in draw_parties(draws, size)
        ]
        scripts.append(Script("street", draws.choice(cameras), tuple(parts)))
        people -= size
    return scripts


def deal(draws: Draws, subjects: Sequence[str], scripts: Sequence[Script]) -> list[list[str]]:
    """Each script's cast. Subjects take turns in random order, and none is twice in a scene."""
    deck: list[str] = []
    casts: dict[int, list[str]] = {}
    for index in draws.shuffled(range(len(scripts))):
        cast: list[str] = []
        for _ in scripts[index].parts:
            if all(subject in cast for subject in deck):
                deck += draws.shuffled(subjects)
            cast.append(next(subject for subject in deck if subject not in cast))
            deck.remove(cast[-1])
        casts[index] = draws.shuffled(cast)
    return [casts[index] for index in range(len(scripts))]
