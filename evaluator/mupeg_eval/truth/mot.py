"""MOTChallenge sequences as a truth: boxes and tracks, but nobody's name."""

import hashlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mupeg_eval import limits
from mupeg_eval.arrays import Flags, Ints
from mupeg_eval.errors import InputError, quoted
from mupeg_eval.scene_shapes import SceneShapes
from mupeg_eval.tables.files import check_size
from mupeg_eval.tracks import Roster, Tracks
from mupeg_eval.truth import Truth, digest_with_boxes
from mupeg_eval.truth.mot_files import SequenceFiles
from mupeg_eval.truth.mot_sequence import MotSequence, read_sequence
from mupeg_eval.truth.people import Person


@dataclass(frozen=True, eq=False, kw_only=True)
class MotTruth(Truth):
    """Each sequence is a scene, and each pedestrian's track is a subject of its own.

    Attributes:
        annotated: Every box, scored or not. A fifth column is 1 for a distractor, and else 0.
        bounds: Each sequence's length and frame size. Where they are not stated, the length has
            no bound and the size is the extent of the boxes.
        recording: A number for each sequence. Copies, as MOT17 has for each detector, share one.
        notes: How the files were read.
    """

    annotated: Tracks
    bounds: SceneShapes
    recording: Ints
    notes: tuple[str, ...]

    @cached_property
    def digest(self) -> str:
        """Covers the sequences' names, and every box that bears on a score."""
        return digest_with_boxes("\n".join(self.gallery), self.annotated, self.tracks)


def read_mot_truth(found: Sequence[SequenceFiles]) -> MotTruth:
    """The truth of the sequences that have a gt.txt. `found` is in order of name."""
    sequences = list(_read_sequences(found))
    if not sequences:
        raise InputError(
            f"sequence {quoted(found[0].name)} has no gt/gt.txt. MOTChallenge withholds the truth "
            "of its test sequences. Give sequences that have theirs."
        )
    scene = np.repeat(np.arange(len(sequences)), [len(sequence.frame) for sequence in sequences])
    number, frame, box, scored, distractor = (
        np.concatenate([getattr(sequence, column) for sequence in sequences])
        for column in ("number", "frame", "box", "scored", "distractor")
    )

    def tracks_of(rows: Flags, numbers: Ints, fifth_column: Flags) -> Tracks:
        roster = Roster.of(scene[rows], numbers[rows])
        track = roster.index(scene[rows], numbers[rows])
        boxes = np.column_stack([box[rows], fifth_column[rows]])
        return Tracks.ordered(roster, track, frame[rows], boxes)

    # Visibility bears on no tracking score, so everyone counts as fully visible.
    tracks = tracks_of(scored, number, fifth_column=scored)
    people = [
        Person(sequences[index].name, track, f"{sequences[index].name}/{track}", "", "")
        for index, track in np.column_stack([tracks.roster.scene, tracks.roster.number]).tolist()
    ]
    recording = _recordings(sequences)
    return MotTruth(
        sorted(person.subject for person in people),
        people,
        tracks,
        annotated=tracks_of(np.ones_like(scored), number + 1, distractor),  # so that −1 has a track
        bounds=_bounds(sequences),
        recording=recording,
        notes=tuple(_notes(found, sequences, recording)),
    )


def _read_sequences(found: Sequence[SequenceFiles]) -> Iterator[MotSequence]:
    size = 0
    for files in found:
        if files.boxes:
            size += files.boxes.size
            check_size(f"{files.boxes.name}, with those before it", size, limits.FILE_BYTES)
            yield read_sequence(files, files.boxes)


def _bounds(sequences: Sequence[MotSequence]) -> SceneShapes:
    frames = np.array([sequence.info.frames or limits.FRAME for sequence in sequences])
    stated = np.array([(sequence.info.width, sequence.info.height) for sequence in sequences])
    extent = [(sequence.box[:, :2] + sequence.box[:, 2:]).max(axis=0) for sequence in sequences]
    return SceneShapes(frames, np.where(stated > 0, stated, np.ceil(extent).astype(np.int64)))


def _recordings(sequences: Sequence[MotSequence]) -> Ints:
    digests = [hashlib.sha256(sequence.box.tobytes()).hexdigest() for sequence in sequences]
    return np.unique(digests, return_inverse=True)[1]


def _notes(
    found: Sequence[SequenceFiles], sequences: Sequence[MotSequence], recording: Ints
) -> Iterator[str]:
    by_form = defaultdict(list)
    for sequence in sequences:
        by_form[sequence.form].append(sequence.name)
    for form, names in by_form.items():
        yield f"The truth of {_listed(names)} is read as {form}."
    if unscored := sum(int((~sequence.scored).sum()) for sequence in sequences):
        yield f"{unscored:,} true boxes are ignored or are not pedestrians', and are not scored."
    if withheld := [files.name for files in found if not files.boxes]:
        yield f"There is no gt/gt.txt, and so no score, for {_listed(withheld)}."
    if unbounded := [sequence.name for sequence in sequences if not sequence.info.frames]:
        yield (
            f"No seqinfo.ini gives the length of {_listed(unbounded)}, so boxes after the last "
            "frame count as false and are not refused."
        )
    if copies := len(sequences) - len(np.unique(recording)):
        yield f"{copies:,} sequences repeat another's boxes, which the intervals allow for."


def _listed(names: Sequence[str]) -> str:
    return quoted(names[0]) + (f" and {len(names) - 1:,} more" if len(names) > 1 else "")
