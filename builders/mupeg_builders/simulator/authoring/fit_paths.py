"""Fits people's paths: `python -m mupeg_builders.simulator.authoring.fit_paths UCY OUT`."""

import json
from pathlib import Path

import numpy as np
import typer
from scipy.cluster.hierarchy import DisjointSet

from mupeg_builders.simulator.authoring.c3d import require_file
from mupeg_builders.simulator.authoring.path_statistics import Track, measure_parties

CREDIT = "Computed from Lerner, Chrysanthou and Lischinski, Crowds by Example, 2007."
SCENES = ("zara01", "zara02", "students03")
FRAMES_A_SAMPLE = 10
FRAME, PERSON, GROUND = 0, 1, [2, 4]  # columns of obsmat.txt
LEVELS = (np.arange(25) + 0.5) / 25  # of the quantiles: 2% at either end is left out
DECIMALS = 3


def read_parties(folder: Path) -> list[list[Track]]:
    """One scene's people, party by party. Groups that share a member are one party."""
    for name in ("obsmat.txt", "groups.txt"):
        require_file(folder / name)
    rows = np.loadtxt(folder / "obsmat.txt")
    tracks = {}
    for person in np.unique(rows[:, PERSON]):
        own = rows[rows[:, PERSON] == person]
        tracks[int(person)] = Track(int(own[0, FRAME]) // FRAMES_A_SAMPLE, own[:, GROUND])

    parties = DisjointSet(tracks)
    for line in (folder / "groups.txt").read_text(encoding="utf-8").splitlines():
        members = [person for person in map(int, line.split()) if person in tracks]
        for person in members:
            parties.merge(members[0], person)
    return [[tracks[person] for person in sorted(party)] for party in parties.subsets()]


def fit_paths(data: Path, out: Path) -> None:
    """Write pedestrians.json into OUT, from the three scenes in DATA."""
    measured = measure_parties(party for scene in SCENES for party in read_parties(data / scene))
    sizes = measured.pop("party_size").astype(int)
    stands = measured.pop("stands")
    group_pace = np.median(measured["speed_in_group"]) / np.median(measured["speed_alone"])
    habits = {
        "credit": CREDIT,
        "parties_by_size": np.bincount(sizes)[1:].tolist(),
        "group_pace": round(group_pace, DECIMALS),
        "stand_share": round(stands.mean(), DECIMALS),
        "quantiles": {
            name: np.quantile(values, LEVELS).round(DECIMALS).tolist()
            for name, values in measured.items()
        },
    }
    out.mkdir(parents=True, exist_ok=True)
    (out / "pedestrians.json").write_text(json.dumps(habits, indent=1) + "\n", encoding="utf-8")


if __name__ == "__main__":
    typer.run(fit_paths)
