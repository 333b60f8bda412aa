"""Reads `scenes.csv`: a lab's annotated recordings, and who is on which track."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from mupeg_builders.real_scenes.people import Label
from mupeg_builders.real_scenes.sequence import Sequence, open_sequence
from mupeg_builders.sources.own_footage.walks_table import parse_path
from mupeg_builders.sources.source import Walk, file_identity
from mupeg_eval import limits
from mupeg_eval.arrays import Ints
from mupeg_eval.errors import InputError, quoted
from mupeg_eval.tables.columns import KnownIds, composed
from mupeg_eval.tables.files import File
from mupeg_eval.tables.reader import read_table
from mupeg_eval.truth.people import read_enrolled

_LABEL_COLUMNS = ("track", "subject")
_NO_TRACK = -1
_SHOWN_TRACKS = 8


@dataclass(frozen=True)
class _Row:
    line: int
    folder: Path
    track: int
    subject: str
    enrolled: bool


class _Cast:
    """Whom the table of walks knows, and in what role."""

    def __init__(self, walks: Collection[Walk]) -> None:
        self._roles: dict[str, set[str]] = defaultdict(set)
        for walk in walks:
            self._roles[walk.subject].add(walk.role)
        self._subjects = KnownIds(sorted(self._roles))

    def label(self, row: _Row) -> Label:
        matches = self._subjects.matches(row.subject)
        if len(matches) > 1:
            raise InputError(self._subjects.explain_mismatch("subject", row.subject))
        subject = self._subjects.names[matches[0]] if matches else composed(row.subject)
        roles = self._roles[subject] if matches else set()
        if "train" in roles:
            raise InputError(
                f"{quoted(subject)} is a `train` subject, whom a method may have learnt. Train on "
                "other people than those in the scenes."
            )
        if "gallery" in roles and not row.enrolled:
            raise InputError(f"{quoted(subject)} is in the gallery, so enrolled must be 1.")
        if not roles and row.enrolled:
            raise InputError(
                f"{quoted(subject)} is not in the gallery. Spell the name as the table of walks "
                "does, or add a gallery walk there. For a stranger, leave the subject blank, or "
                "write 0 in a column called enrolled."
            )
        return Label(subject, enrolled="gallery" in roles)


def read_scenes_table(
    path: Path, walks: Collection[Walk] | None
) -> list[tuple[Sequence, dict[int, Label]]]:
    """Each sequence, with the labels of its listed tracks. Without `walks`, nobody is named."""
    required = ("sequence",) if walks is None else ("sequence", *_LABEL_COLUMNS)
    optional = () if walks is None else ("enrolled",)
    table = read_table(File.at(path), required, optional, numeric=["track"])
    subjects, enrolled = table.text("subject"), read_enrolled(table)
    is_said_to_be_enrolled = np.array(enrolled) & (np.array(table.text("enrolled")) != "")
    table.refuse(
        is_said_to_be_enrolled & (np.array(subjects) == ""),
        "enrolled is 1, but the subject is blank. Name them, or write 0 for a stranger.",
    )
    columns = zip(
        table.lines.tolist(),
        table.text("sequence", required=True),
        table.whole("track", limits.TRACK, required=False).tolist(),
        subjects,
        enrolled,
        strict=True,
    )
    table.faults.raise_any()
    rows_by_folder: dict[object, list[_Row]] = defaultdict(list)
    for line, text, track, subject, is_enrolled in columns:
        folder = parse_path(path.parent, text) or path.parent
        row = _Row(line, folder, track, subject, is_enrolled)
        rows_by_folder[file_identity(folder)].append(row)

    cast = _Cast(walks or ())
    listed = []
    for rows in rows_by_folder.values():
        try:
            sequence = open_sequence(rows[0].folder)
        except InputError as error:
            table.faults.add(table.name, rows[0].line, str(error))
            continue
        known: dict[int, Label] = {}
        for row in rows:
            try:
                _add_label(known, row, sequence, cast)
            except InputError as error:
                table.faults.add(table.name, row.line, str(error))
        listed.append((sequence, {track: label for track, label in known.items() if label.subject}))
    table.faults.raise_any()
    return listed


def _add_label(known: dict[int, Label], row: _Row, sequence: Sequence, cast: _Cast) -> None:
    if row.track == _NO_TRACK:
        if row.subject:
            raise InputError(f"the track is blank. Give that of {quoted(row.subject)} in gt.txt.")
        return
    _check_track(row.track, sequence)
    label = cast.label(row) if row.subject else Label("", enrolled=False)
    if (earlier := known.setdefault(row.track, label)) != label:
        name = quoted(earlier.subject) if earlier.subject else "a stranger"
        raise InputError(f"an earlier row gives track {row.track} to {name}. Keep one.")
    frames = _scored_frames(row.track, sequence)
    for other in (track for track in known if label.subject and known[track] == label):
        shared = np.intersect1d(frames, _scored_frames(other, sequence))
        if other != row.track and len(shared):
            raise InputError(
                f"tracks {other} and {row.track} are both in frame {shared[0] + 1}, so they "
                f"cannot both be {quoted(label.subject)}. Correct the table, or gt.txt."
            )


def _scored_frames(track: int, sequence: Sequence) -> Ints:
    boxes = sequence.boxes
    return np.asarray(boxes.frame[boxes.scored & (boxes.number == track)])


def _check_track(track: int, sequence: Sequence) -> None:
    boxes = sequence.boxes
    if len(_scored_frames(track, sequence)):
        return
    if track in boxes.number:
        raise InputError(
            f"every box of track {track} in {quoted(sequence.name)} is ignored, or is not a "
            "pedestrian's. Remove the row, or correct gt.txt."
        )
    tracks = np.unique(boxes.number[boxes.scored]).tolist()
    shown = ", ".join(map(str, tracks[:_SHOWN_TRACKS]))
    more = f" and {len(tracks) - _SHOWN_TRACKS:,} more" if len(tracks) > _SHOWN_TRACKS else ""
    raise InputError(
        f"{quoted(sequence.name)} has no track {track}. The second column of its gt.txt has "
        f"{shown}{more}."
    )
