"""Reads the tables of sex, height and mass that come with the two motion-capture sets."""

import csv
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

from mupeg_builders.simulator.authoring import mocap
from mupeg_eval.errors import InputError


class Person(NamedTuple):
    name: str
    female: bool
    height: float
    mass: float
    leg: float | None = None
    arm: float | None = None


def read_rows(path: Path, delimiter: str) -> list[list[str]]:
    if not path.is_file():
        raise InputError(f"{path} is missing. Lay out the data as docs/simulator.md describes.")
    with path.open(encoding="utf-8", newline="") as file:
        return [
            [cell.replace(",", ".") for cell in row]
            for row in csv.reader(file, delimiter=delimiter)
        ][1:]


def read_people(data: Path) -> list[Person]:
    schreiber = read_rows(data / "schreiber2019" / "anthropometrics.csv", ",")
    horst = read_rows(data / "horst2019" / "anthropometrics.csv", ";")
    arms = {
        path.parent.name: mocap.arm_length(mocap.read(path, mocap.SCHREIBER))
        for path in data.glob("schreiber2019/*/*_ST.c3d")
    }
    return [
        Person(
            name, sex == "W", float(height), float(mass), fmean(map(float, legs)), arms.get(name)
        )
        for name, sex, _, height, mass, _, *legs in schreiber
    ] + [
        Person(name, sex == "1", float(height), float(mass)) for name, sex, _, mass, height in horst
    ]
