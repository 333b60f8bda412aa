"""people.csv: who is in each scene."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import IO

import numpy as np

from mupeg_eval import limits
from mupeg_eval.arrays import Ints, first_rows, pack
from mupeg_eval.errors import quoted
from mupeg_eval.tables.columns import Table, composed
from mupeg_eval.tables.files import File
from mupeg_eval.tables.reader import read_table
from mupeg_eval.tables.rows import Row, cell, write_mappings
from mupeg_eval.tracks import Roster

PEOPLE_COLUMNS = ("scene", "track", "subject", "direction", "scenario")
PEOPLE_OPTIONAL = ("condition", "layer", "walk", "enrolled", "view")
# Spreadsheets and pandas write flags in all these ways. A blank is as if the column were absent.
_ENROLLED = {
    "1": True,
    "1.0": True,
    "true": True,
    "": True,
    "0": False,
    "0.0": False,
    "false": False,
}


@dataclass(frozen=True, order=True)
class Person:
    """One row of people.csv: one subject's walk through one scene. What is not stated is `""`.

    Attributes:
        scene: The scene's id.
        track: The person's track number in that scene.
        subject: Who the person is.
        direction: How the scene's people walk, such as `same` or `opposite`.
        scenario: The kind of scene, such as `normal` or `bag`.
        condition: What this person wears or carries.
        layer: `front` or `behind`.
        walk: The id of the walk that the person was taken from.
        enrolled: False for a stranger, whose subject is not in the gallery.
        view: The angle or the camera from which the person is seen.
    """

    scene: str
    track: int
    subject: str
    direction: str
    scenario: str
    condition: str = ""
    layer: str = ""
    walk: str = ""
    enrolled: bool = True
    view: str = ""


def unnamed_stranger(scene: str, track: int) -> str:
    """The subject of someone in a real scene whom nobody has named."""
    return f"stranger-{scene}-{track}"


def parse_people(file: File) -> list[Person]:
    """The table's people, checked, in order of scene and track."""
    table = read_table(file, PEOPLE_COLUMNS, PEOPLE_OPTIONAL, numeric=["track"])
    track = table.whole("track", limits.TRACK)
    texts = {
        name: list(map(composed, table.text(name, required=name in PEOPLE_COLUMNS)))
        for name in (*PEOPLE_COLUMNS, *PEOPLE_OPTIONAL)
        if name not in ("track", "enrolled")
    }
    enrolled = read_enrolled(table)
    codes = {
        name: np.unique(np.array(cells, object), return_inverse=True)[1]
        for name, cells in texts.items()
    }
    _check_scenes(table, track, codes)
    _check_limits(table, codes)
    table.faults.raise_any()
    return sorted(
        Person(
            track=number,
            enrolled=enrolled[row],
            **{name: cells[row] for name, cells in texts.items()},
        )
        for row, number in enumerate(track.tolist())
    )


def write_people(stream: IO[str], people: Iterable[Row]) -> None:
    """`enrolled` is written only where someone is a stranger, and `view` where someone has one."""
    rows = [dict(person) for person in people]
    marks = [cell(row.get("enrolled")) for row in rows]
    enrolled = [mark is None or _ENROLLED[str(mark).lower()] for mark in marks]
    is_open = not all(enrolled)
    for row, is_enrolled in zip(rows, enrolled, strict=True):
        row["enrolled"] = int(is_enrolled) if is_open else None
        if row.get("view") == "":
            row["view"] = None
    write_mappings(stream, PEOPLE_COLUMNS, PEOPLE_OPTIONAL, rows)


def read_enrolled(table: Table) -> list[bool]:
    """The column `enrolled`, in which a blank counts as 1."""
    marks = [text.lower() for text in table.text("enrolled")]
    table.refuse(
        np.array([mark not in _ENROLLED for mark in marks]),
        lambda row: f"enrolled is {quoted(marks[row])}. Write 1, or 0 for a stranger.",
    )
    return [_ENROLLED.get(mark, True) for mark in marks]


def _check_scenes(table: Table, track: Ints, codes: Mapping[str, Ints]) -> None:
    scene = codes["scene"]
    table.refuse_repeats(
        Roster.of(scene, track).index(scene, track),
        "a second row for this scene and track; the first is on line {line}. Keep one.",
    )
    table.refuse_repeats(
        pack(scene, codes["subject"]), "this subject is already in the scene, on line {line}."
    )
    for name in ("direction", "scenario"):
        table.refuse(
            codes[name] != codes[name][first_rows(scene)],
            f"the {name} differs from the scene's first row. Give a scene's people one {name}.",
        )


def _check_limits(table: Table, codes: Mapping[str, Ints]) -> None:
    scene = codes["scene"]
    people_in_scene = np.bincount(scene)[scene]
    table.refuse(
        people_in_scene > limits.PEOPLE_IN_SCENE,
        f"the scene is past the limit of {limits.PEOPLE_IN_SCENE:,} people. Cut it into several.",
    )
    table.refuse(
        np.cumsum(people_in_scene) > limits.PEOPLE_PAIRS,
        f"past the limit of {limits.PEOPLE_PAIRS:,} pairs of people who share a scene. Cut the "
        "busiest scenes into several.",
    )
    for name in ("direction", "scenario", "condition", "layer", "view"):
        table.refuse(
            codes[name] >= limits.SLICES,
            f"{name} is past the limit of {limits.SLICES:,} distinct values. Merge some.",
        )
