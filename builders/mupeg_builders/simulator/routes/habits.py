"""Draws from what real pedestrians do, as `authoring/fit_paths.py` measured it."""

import json
from functools import cache
from typing import Any

from mupeg_builders.draws import Draws
from mupeg_builders.simulator.assets import ASSETS

LARGEST_GROUP = 4
TURN_METRES = 2.0  # a turn is measured between chords of this length
PACE_SECONDS = 2.0  # and a change of pace between windows of this length


@cache
def load_habits() -> dict[str, Any]:
    """The fitted statistics, by name."""
    return dict(json.loads((ASSETS / "pedestrians.json").read_bytes()))


def draw_habit(draws: Draws, name: str) -> float:
    """A value of one statistic, from between its evenly spaced quantiles."""
    quantiles = load_habits()["quantiles"][name]
    index = draws.below(len(quantiles) - 1)
    return draws.uniform(quantiles[index], quantiles[index + 1])


def draw_either_way(draws: Draws, name: str) -> float:
    """The same, as likely to be negative as positive."""
    return draws.choice((-1, 1)) * draw_habit(draws, name)


def draw_party_size(draws: Draws) -> int:
    """How many walk together."""
    counts = load_habits()["parties_by_size"]
    return draws.choice([size for size, count in enumerate(counts, 1) for _ in range(count)])
