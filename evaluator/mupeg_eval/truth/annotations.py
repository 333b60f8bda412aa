"""annotations.csv: every box of real scenes, as their annotators gave it.

The truth's tracks.csv has one track for each person. Tracking is scored on this table instead,
so that an edition gives the very scores that its sequences' own folders give.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from mupeg_eval import limits
from mupeg_eval.arrays import Flags, Floats, pack
from mupeg_eval.outputs.atomic import atomic_text
from mupeg_eval.tables.columns import KnownIds
from mupeg_eval.tables.files import File
from mupeg_eval.tables.reader import read_table
from mupeg_eval.tables.rows import write_rows
from mupeg_eval.tracks import SECOND_BOX, TRACK_COLUMNS, Roster, Tracks, read_boxes

ANNOTATIONS_TABLE = "annotations.csv"
STORED_ANNOTATIONS = f"{ANNOTATIONS_TABLE}.gz"
UNTRACKED = -1  # the track of a box that is not scored, and has none
_FLAGS = ("scored", "distractor")
_COLUMNS = (*TRACK_COLUMNS, *_FLAGS, "person")
_SCORED, _DISTRACTOR = 4, 5  # columns, after the box


@dataclass(frozen=True, eq=False)
class Annotations:
    """Boxes that are scored, ignored, or on distractors.

    Attributes:
        boxes: All of them. Their track numbers are 1 too high, so that `UNTRACKED` has one.
    """

    boxes: Tracks

    @property
    def is_scored(self) -> Flags:
        """Which boxes are of pedestrians, and are not ignored."""
        return np.asarray(self.boxes.box[:, _SCORED] == 1)

    @property
    def is_distractor(self) -> Flags:
        """Which boxes take a tracker's box that matches them out of the score."""
        return np.asarray(self.boxes.box[:, _DISTRACTOR] == 1)

    @cached_property
    def scored(self) -> Tracks:
        """The tracks that a tracker must find."""
        boxes, rows = self.boxes, self.is_scored
        track = boxes.track[rows]
        scene, number = boxes.roster.scene[track], boxes.roster.number[track]
        roster = Roster.of(scene, number)
        return Tracks(roster, roster.index(scene, number), boxes.frame[rows], boxes.box[rows])

    def of_scene(self, scene: int) -> Floats:
        """Rows of frame, track, left, top, width, height, scored, distractor and person."""
        boxes = self.boxes
        first_frames = pack(np.array([scene, scene + 1]), np.zeros(2, np.int64))
        rows = slice(*np.searchsorted(boxes.frame_key, first_frames))
        number = boxes.roster.number[boxes.track[rows]] - 1
        return np.column_stack([boxes.frame[rows], number, boxes.box[rows]])


@dataclass(frozen=True, eq=False)
class AnnotatedTracks(Tracks):
    """The true tracks of real scenes, with the annotations that they were made from."""

    annotations: Annotations


def write_annotations(folder: Path, rows: Iterable[Sequence[object]]) -> None:
    """`rows` are a scene's id, followed by what `Annotations.of_scene` gives.

    `person` is the number in people.csv of the person whose track it is, or 0.
    """
    with atomic_text(folder / STORED_ANNOTATIONS) as stream:
        write_rows(stream, _COLUMNS, rows)


def parse_annotations(file: File, scenes: Sequence[str]) -> Annotations:
    """The table's boxes, checked."""
    table = read_table(file, _COLUMNS, numeric=_COLUMNS[1:])
    scene = table.ids("scene", KnownIds(scenes))
    number = table.whole("track", limits.TRACK, first=UNTRACKED) + 1
    frame = table.whole("frame", limits.FRAME)
    flags = [table.whole(name, 1) for name in _FLAGS]
    box = np.column_stack([read_boxes(table), *flags, table.whole("person", limits.TRACK)])
    roster = Roster.of(scene, number)
    track = roster.index(scene, number)
    table.refuse_repeats(np.where(number > 0, pack(track, frame), -1), SECOND_BOX)
    table.faults.raise_any()
    return Annotations(Tracks.ordered(roster, track, frame, box))
