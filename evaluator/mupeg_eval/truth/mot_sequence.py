"""One sequence's gt.txt: which form it has, and which of its boxes count, as in TrackEval."""

import re
from dataclasses import dataclass

import numpy as np

from mupeg_eval import limits
from mupeg_eval.arrays import Flags, Floats, Ints, pack
from mupeg_eval.errors import Faults, InputError, quoted
from mupeg_eval.tables.columns import Table
from mupeg_eval.tables.files import File
from mupeg_eval.tables.mot import counted_from_zero, parse_mot
from mupeg_eval.tracks import SECOND_BOX, Roster, read_boxes
from mupeg_eval.truth.mot_files import SequenceFiles, SequenceInfo, read_sequence_info

# MOT15 has a position in the world in the last three places.
_FURTHER_COLUMNS = ("flag", "class", "visibility", "z")
# MOT16's classes, which it numbers from 1.
_CLASSES = (
    "pedestrian",
    "person_on_vehicle",
    "car",
    "bicycle",
    "motorbike",
    "non_mot_vehicle",
    "static_person",
    "distractor",
    "occluder",
    "occluder_on_ground",
    "occluder_full",
    "reflection",
    "crowd",
)
_DISTRACTORS = ("person_on_vehicle", "static_person", "distractor", "reflection")
_MOT20_DISTRACTORS = (*_DISTRACTORS, "non_mot_vehicle", "non_motorized_vehicle")
_PEOPLE = ("pedestrian", "pedestrians", "person", "people", "human", "walker")
_ABSENT = -1  # MOTChallenge's mark for a value that is not given


@dataclass(frozen=True, eq=False)
class MotSequence:
    """Every box of a gt.txt, with frames and pixels counted from 0.

    Attributes:
        name: The name of the sequence's folder or zip.
        info: What its seqinfo.ini says.
        form: The form that was recognised, and by what, in words.
        frame: Each box's frame.
        number: Its track's number, or −1 for a box that is not scored and has no track.
        box: Its left, top, width and height.
        scored: Whether it is a pedestrian's, and is not marked as ignored.
        distractor: Whether a tracker's box that matches it is left out.
        visible: The share of its person that can be seen, or NaN where the file does not say.
    """

    name: str
    info: SequenceInfo
    form: str
    frame: Ints
    number: Ints
    box: Floats
    scored: Flags
    distractor: Flags
    visible: Floats


def read_sequence(files: SequenceFiles, boxes: File) -> MotSequence:
    """Read and check a sequence, whose gt.txt is `boxes`."""
    info = read_sequence_info(files.info) if files.info else SequenceInfo()
    table = parse_mot(boxes.name, boxes.read_text(), Faults(), _FURTHER_COLUMNS)
    table.faults.raise_any()
    if not len(table.lines):
        raise InputError(f"{boxes.name} has no rows. Add its boxes, or leave the sequence out.")
    is_mot20 = any(name.upper().startswith("MOT20") for name in (files.name, info.name))
    form, scored, distractor = _classify(table, files.labels, is_mot20)
    if "flag" in table.numbers:
        scored &= np.trunc(table.number("flag")) != 0

    frame = table.whole("frame", limits.FRAME, first=1)
    if info.frames:
        table.refuse(
            frame > info.frames,
            f"the frame is past seqinfo.ini's seqLength, {info.frames}. Correct one of the two.",
        )
    number = _track_numbers(table, scored)
    scene = np.zeros_like(number)
    table.refuse_repeats(pack(Roster.of(scene, number).index(scene, number), frame), SECOND_BOX)
    box = read_boxes(table)
    table.refuse(
        box[:, 2:].min(axis=1) < 0,
        "the box has a negative width or height. Give left, top, width and height.",
    )
    table.faults.raise_any()
    if not scored.any():
        raise InputError(
            f"{boxes.name} has no pedestrian's box that counts, when read as {form}. Check its "
            "seventh column, where 0 means ignored, and its classes, or leave the sequence out."
        )
    box = counted_from_zero(box)
    visible = _stated_visibility(table)
    return MotSequence(files.name, info, form, frame - 1, number, box, scored, distractor, visible)


def _stated_visibility(table: Table) -> Floats:
    """MOT15 has a position in this column, and CVAT writes 1 for every box unless it is told."""
    stated = table.number("visibility", required=False)
    if not _has_classes(table) or (stated == 1).all():
        return np.full(len(stated), np.nan)
    return np.where((stated >= 0) & (stated <= 1), stated, np.nan)


def _track_numbers(table: Table, scored: Flags) -> Ints:
    untracked = table.numbers["track"] == _ABSENT
    table.refuse(
        untracked & scored,
        "the box has no track (id -1). Give the truth, not detections; in CVAT, draw people as "
        "tracks, not as shapes.",
    )
    number = np.full(len(untracked), _ABSENT)
    number[~untracked] = table.only(~untracked).whole("track", limits.TRACK)
    return number


def _classify(table: Table, labels: File | None, is_mot20: bool) -> tuple[str, Flags, Flags]:
    """The form in words, and which rows are of pedestrians and of distractors."""
    if not _has_classes(table):
        everyone = np.ones(len(table.lines), np.bool_)
        return "MOT15, since the eighth column holds no classes", everyone, ~everyone
    if labels:
        names = _read_labels(labels)
        people = _people_labels(labels, names)
        form = f"CVAT's export, by its labels.txt, scoring {' and '.join(map(quoted, people))}"
    else:
        names, people = list(_CLASSES), ["pedestrian"]
        form = "MOT20" if is_mot20 else "MOT16/17"
        form += ", by the classes in the eighth column"
        if not is_mot20:
            form += " and a name that does not begin with MOT20"
    if is_mot20:
        form += ", with non-motorised vehicles as distractors since the name begins with MOT20"
    given = table.number("class")
    known = np.isin(given, np.arange(1, len(names) + 1))
    table.refuse(
        ~known & ~np.isnan(given),
        lambda row: (
            f"class {given[row]:g} is unknown. Classes run from 1 to {len(names)}: they are the "
            "lines of gt/labels.txt or, without that file, MOT16's, where 1 is a pedestrian."
        ),
    )
    place = np.where(known, given - 1, 0).astype(np.int64)
    distractors = _MOT20_DISTRACTORS if is_mot20 else _DISTRACTORS
    return form, np.isin(names, people)[place], np.isin(names, distractors)[place]


def _has_classes(table: Table) -> bool:
    eighth = table.numbers.get("class")
    if eighth is None or (eighth == _ABSENT).all():
        return False
    eighth = eighth[~np.isnan(eighth)]  # a blank is a fault of its own row
    return "z" not in table.numbers or bool(((eighth >= 1) & (eighth % 1 == 0)).all())


def _read_labels(file: File) -> list[str]:
    """The classes' names in order, spelt as TrackEval spells them."""
    lines = file.read_text(limits.METHOD_BYTES).strip().splitlines()
    return [re.sub(r"[\s-]+", "_", line.strip().lower()) for line in lines if line.strip()]


def _people_labels(file: File, names: list[str]) -> list[str]:
    people = names if len(names) == 1 else [name for name in names if name in _PEOPLE]
    if not people:
        raise InputError(
            f"{file.name}: none of the labels {quoted(', '.join(names))} says which boxes are "
            "people. Call that label pedestrian or person."
        )
    return people
