"""Turns annotators' tracks into a scene's people, with one track for each person."""

import hashlib
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from mupeg_bench.editions.scene_record import Box, SceneRecord
from mupeg_builders.real_scenes.sequence import Sequence
from mupeg_eval import limits
from mupeg_eval.arrays import Flags, Floats, Ints
from mupeg_eval.errors import InputError, quoted
from mupeg_eval.tables.rows import Row
from mupeg_eval.truth.people import unnamed_stranger

_SCENE_LABELS = {"direction": "mixed", "scenario": "normal"}


class Label(NamedTuple):
    """Who is on a track."""

    subject: str
    enrolled: bool


class Person(NamedTuple):
    """Someone in a scene, and their tracks in gt.txt. An unnamed stranger has no label."""

    label: Label | None
    tracks: list[int]


@dataclass(frozen=True, eq=False)
class RealScene:
    """A sequence and its people, who are numbered from 1 in the order of this list."""

    sequence: Sequence
    people: list[Person]

    @classmethod
    def of(cls, sequence: Sequence, labels: Mapping[int, Label]) -> "RealScene":
        """People go by when and where they first appear, since annotators' ids may be labels."""
        boxes = sequence.boxes
        box, is_shown = _boxes_in_frame(sequence)
        rows = np.flatnonzero(is_shown)
        in_order = rows[np.lexsort((*box[rows].T[::-1], boxes.frame[rows]))]
        shown = dict.fromkeys(boxes.number[in_order].tolist())
        name = quoted(sequence.name)
        if not shown or (unseen := labels.keys() - shown):
            whose = f"track {min(unseen)}" if shown else "any pedestrian"
            raise InputError(f"No box of {whose} lies in the frames of {name}. Check its gt.txt.")
        tracks_of: dict[Label | int, list[int]] = defaultdict(list)
        for track in shown:
            tracks_of[labels.get(track, track)].append(track)
        if len(tracks_of) > limits.PEOPLE_IN_SCENE:
            raise InputError(
                f"{name} is past the limit of {limits.PEOPLE_IN_SCENE:,} people. Cut it into parts."
            )
        return cls(sequence, [Person(labels.get(own[0]), own) for own in tracks_of.values()])

    def record(self) -> SceneRecord:
        """The scene for the shard writer, with its boxes cut to the frame."""
        sequence = self.sequence
        box, is_shown = _boxes_in_frame(sequence)
        frame, box = sequence.boxes.frame[is_shown], box[is_shown]
        visible = sequence.boxes.visible[is_shown]
        if np.isnan(visible).any():
            visible = np.where(np.isnan(visible), _uncovered_shares(frame, box), visible)
        tracks: dict[int, dict[int, Box]] = defaultdict(dict)
        visibility: dict[int, dict[int, float]] = defaultdict(dict)
        columns = self._person_of_box()[is_shown], frame, box, visible
        for person, index, own, share in zip(*(column.tolist() for column in columns), strict=True):
            tracks[person][index], visibility[person][index] = tuple(own), share
        return SceneRecord(
            sequence.frames(),
            sequence.length,
            sequence.stored_size,
            sequence.fps,
            tracks,
            _SCENE_LABELS,
            visibility=visibility,
        )

    def people_rows(self, scene: str) -> Iterator[Row]:
        """Rows of people.csv. `walk` leads back to the sequence and its tracks."""
        for number, person in enumerate(self.people, 1):
            label = person.label or Label(unnamed_stranger(scene, number), enrolled=False)
            walk = f"{self.sequence.name}/{'+'.join(map(str, person.tracks))}"
            yield {"scene": scene, "track": number, "walk": walk} | label._asdict() | _SCENE_LABELS

    def annotation_rows(self, scene: str) -> Iterator[list[object]]:
        """Rows of annotations.csv."""
        return ([scene, *row.tolist()] for row in self._annotations()[:, :-1])

    def fingerprint(self, scene: str) -> str:
        """Covers all that the shard is made from, since `scene` is drawn from the footage."""
        digest = hashlib.sha256(f"{scene} {self.sequence.fps}".encode())
        digest.update(np.nan_to_num(self._annotations(), nan=-1).astype("<f8").tobytes())
        return digest.hexdigest()

    def _annotations(self) -> Floats:
        """The numbers of annotations.csv and then the stated visibility, by track and frame."""
        boxes = self.sequence.boxes
        further = boxes.scored, boxes.distractor, self._person_of_box(), boxes.visible
        rows = np.column_stack([boxes.frame, boxes.number, boxes.box, *further])
        return np.asarray(rows[np.lexsort((boxes.frame, boxes.number))])

    def _person_of_box(self) -> Ints:
        """0 where the track is nobody's who counts."""
        person_of = {
            track: number for number, person in enumerate(self.people, 1) for track in person.tracks
        }
        return np.array([person_of.get(track, 0) for track in self.sequence.boxes.number.tolist()])


def _boxes_in_frame(sequence: Sequence) -> tuple[Ints, Flags]:
    """Each box in whole pixels within the frame, and whether it is scored and any of it is left."""
    box = sequence.boxes.box
    first, last = (
        corner.round().clip(0, sequence.size).astype(np.int64)
        for corner in (box[:, :2], box[:, :2] + box[:, 2:])
    )
    return np.hstack([first, last - first]), sequence.boxes.scored & (last > first).all(axis=1)


def _uncovered_shares(frame: Ints, box: Ints) -> Floats:
    """The share of each box that no nearer one covers. Whoever's feet are lower is nearer."""
    shares = np.ones(len(box))
    corners = np.hstack([box[:, :2], box[:, :2] + box[:, 2:]])
    order = np.argsort(frame, kind="stable")
    for rows in np.split(order, np.flatnonzero(np.diff(frame[order])) + 1):
        others = corners[rows]
        for row in rows.tolist():
            left, top, right, bottom = corners[row]
            nearer = others[others[:, 3] > bottom]
            covers = nearer[
                (nearer[:, 0] < right) & (nearer[:, 2] > left) & (nearer[:, 1] < bottom)
            ]
            if len(covers):
                is_clear = np.ones((bottom - top, right - left), np.bool_)
                for x, y, x_end, y_end in (covers - [left, top, left, top]).clip(min=0).tolist():
                    is_clear[y:y_end, x:x_end] = False
                shares[row] = np.count_nonzero(is_clear) / is_clear.size
    return shares
