"""A scene's gt.txt, in the form of MOT16."""

from collections.abc import Iterator
from itertools import count
from pathlib import Path

import numpy as np

from mupeg_bench.editions.shard import StoredScene
from mupeg_eval.arrays import Floats
from mupeg_eval.truth.annotations import UNTRACKED

_PEDESTRIAN, _DISTRACTOR = 1, 8  # classes
_UNKNOWN_VISIBILITY = -1


def write_ground_truth(folder: Path, scene: StoredScene, annotated: Floats | None) -> None:
    """`annotated` are a real scene's rows from `Annotations.of_scene`, which TrackEval needs."""
    rows = scene.tracks().tolist()
    shares = np.nan_to_num(scene.visible(), nan=_UNKNOWN_VISIBILITY).tolist()
    visibility = {
        (frame, track): share for (frame, track, *_), share in zip(rows, shares, strict=True)
    }
    lines: Iterator[str]
    if annotated is None:
        lines = (
            _line(frame, track, box, True, _PEDESTRIAN, visibility[frame, track])
            for frame, track, *box in rows
        )
    else:
        lines = _annotated_lines(annotated, visibility)
    folder.mkdir()
    with (folder / "gt.txt").open("w", encoding="utf-8") as file:
        file.writelines(lines)


def _annotated_lines(rows: Floats, visibility: dict[tuple[int, int], float]) -> Iterator[str]:
    number_of = _public_numbers(rows)
    numbers = np.array([number_of[track] for track in rows[:, 1].tolist()])
    for row in np.lexsort((rows[:, 0], numbers)):
        frame, _, *box, scored, distractor, person = rows[row].tolist()
        kind = _DISTRACTOR if distractor else _PEDESTRIAN
        visible = visibility.get((frame, person), _UNKNOWN_VISIBILITY)
        yield _line(int(frame), numbers[row], box, bool(scored), kind, visible)


def _public_numbers(rows: Floats) -> dict[float, int]:
    """Annotators' ids may be labels. A person's first track takes the person's own number.

    Their later tracks, and those that are not scored, take the numbers after the people's.
    """
    frame, track, left, top = rows.T[:4]
    in_order = np.lexsort((top, left, frame))
    person_of = dict(zip(track[in_order].tolist(), rows[in_order, -1].astype(int), strict=True))
    spare = count(max(person_of.values()) + 1)
    numbers: dict[float, int] = {UNTRACKED: UNTRACKED}
    numbered = {0}
    for annotated, person in person_of.items():
        if annotated != UNTRACKED:
            numbers[annotated] = next(spare) if person in numbered else person
            numbered.add(person)
    return numbers


def _line(frame: int, track: int, box: list[float], scored: bool, kind: int, visible: float) -> str:
    left, top, width, height = box
    numbers = ",".join(f"{value:.13g}" for value in (left + 1, top + 1, width, height))
    return f"{frame + 1},{track},{numbers},{scored:d},{kind},{visible:.5f}\n"
