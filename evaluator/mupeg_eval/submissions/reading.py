"""Opens a submission, and reads its tables against a truth."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from os import PathLike as OsPathLike
from pathlib import Path

import numpy as np

from mupeg_eval.errors import Faults, InputError, printable, quoted
from mupeg_eval.matching.array_files import Arrays
from mupeg_eval.scene_shapes import SceneShapes
from mupeg_eval.submissions.absences import absent_score_notes, unread_table_notes
from mupeg_eval.submissions.box_checks import SubmittedBoxes, check_frames, check_positions
from mupeg_eval.submissions.box_conventions import check_convention, counting_note
from mupeg_eval.submissions.distances import read_distances
from mupeg_eval.submissions.from_rows import large_ranking, memory_tables
from mupeg_eval.submissions.locating import files_at, track_files_at
from mupeg_eval.submissions.method import KEYS, Method, check_tier, read_method
from mupeg_eval.submissions.own_tracks import read_mot_files, read_own_tracks
from mupeg_eval.submissions.predictions import Predictions, read_predictions
from mupeg_eval.submissions.ranking import RANKING_FILE, Ranking, read_ranking
from mupeg_eval.tables.columns import KnownIds
from mupeg_eval.tables.files import File, PathLike, pick
from mupeg_eval.tables.memory import MemoryTable
from mupeg_eval.tables.reader import TableSource
from mupeg_eval.tables.rows import Rows
from mupeg_eval.tracks import Roster, Tracks
from mupeg_eval.truth import Truth
from mupeg_eval.truth.annotations import AnnotatedTracks

Source = PathLike | Rows

_SHOWN_KEYS = 3


@dataclass(frozen=True)
class SubmissionFiles:
    """A submission's files, of which only method.toml has been read."""

    name: str
    files: Mapping[str, File]
    method: Method
    notes: tuple[str, ...] = ()
    unknown_keys: tuple[str, ...] = ()
    in_memory: Mapping[str, MemoryTable] = field(default_factory=dict)
    ranking_in_memory: Arrays | None = None

    @property
    def inputs(self) -> str:
        """The tier, which is `video` unless another is stated."""
        return self.method.inputs or "video"

    def table(self, name: str) -> TableSource | None:
        """The table of that file name, whether it came as a file or as rows."""
        return self.in_memory.get(name) or pick(self.files, name)


@dataclass(frozen=True)
class Submission:
    """A submission's tables, read and checked, with notes for its author."""

    method: Method
    inputs: str
    predictions: Predictions | None
    tracks: Tracks | None
    notes: tuple[str, ...]
    ranking: Ranking | None = None


def open_submission(
    source: Source, tracks: Source | None = None, inputs: str | None = None
) -> SubmissionFiles:
    """Find a submission's files or take its rows. `inputs` overrides the tier that it states."""
    files: Mapping[str, File] = {}
    in_memory: Mapping[str, MemoryTable] = {}
    if isinstance(source, str | OsPathLike):
        if tracks is not None:
            raise InputError("tracks= goes with rows in memory. Put tracks.csv in the submission.")
        name = printable(str(source))
        files = files_at(Path(source))
    elif isinstance(tracks, str | OsPathLike):
        name = printable(str(tracks))
        files = track_files_at(Path(tracks))
        in_memory = memory_tables(source, None, may_be_empty=True)
    else:
        name = "the rows"
        in_memory = memory_tables(source, tracks)
    method_file = pick(files, "method.toml")
    method, unknown = read_method(method_file) if method_file else (Method(), [])
    notes = [
        f"method.toml's key {quoted(key)} is ignored; the keys are {', '.join(KEYS)}."
        for key in unknown[:_SHOWN_KEYS]
    ]
    if inputs is not None:
        inputs = check_tier(inputs, "--inputs")
        if method.inputs not in (None, inputs):
            notes.append(f"Scored as tier {inputs}, though method.toml says {method.inputs}.")
        method = replace(method, inputs=inputs)
    ranking = None if isinstance(source, str | OsPathLike) else large_ranking(source)
    return SubmissionFiles(name, files, method, tuple(notes), tuple(unknown), in_memory, ranking)


def read_submitted_tracks(
    submitted: SubmissionFiles, scenes: KnownIds, faults: Faults
) -> tuple[SubmittedBoxes | None, list[str]]:
    """The submission's own tracks, in whichever form it has them, and notes on them."""
    if pick(submitted.files, "people.csv"):
        raise InputError(f"{submitted.name} is a truth folder. Give it with --truth.")
    tracks, unconfirmed = read_mot_files(submitted.files, scenes, faults)
    notes = [f"{unconfirmed:,} unconfirmed boxes (id -1) are left out."] if unconfirmed else []
    if file := submitted.table("tracks.csv"):
        if tracks is not None:
            raise InputError(
                f"{submitted.name} has tracks.csv and MOTChallenge files. Keep one kind."
            )
        tracks = read_own_tracks(file, scenes, faults)
        return SubmittedBoxes(submitted.name, tracks, scenes.names, first_frame=0), notes
    if tracks is None:
        return None, notes
    return SubmittedBoxes(submitted.name, tracks, scenes.names, first_frame=1), notes


def check_boxes(
    boxes: SubmittedBoxes, shapes: SceneShapes | None, true_tracks: Tracks | None = None
) -> list[str]:
    """Refuse boxes that cannot belong to the scenes, and return notes on the others."""
    notes = []
    is_real = isinstance(true_tracks, AnnotatedTracks)
    if isinstance(true_tracks, AnnotatedTracks):
        true_tracks = true_tracks.annotations.boxes
    if shapes is not None:
        check_frames(boxes, shapes)
        if true_tracks is not None:
            check_convention(boxes, true_tracks, shapes)
            notes += counting_note(boxes, true_tracks)
    if not is_real:  # there even true boxes may lie far outside the frame
        check_positions(boxes, shapes)
    total = len(boxes.scenes)
    if untracked := total - len(np.unique(boxes.tracks.roster.scene)):
        lack = "no file, or an empty one" if boxes.first_frame else "no box"
        notes.append(f"{untracked:,} of the {total:,} scenes have {lack}. Their people are missed.")
    return notes


def read_submission(submitted: SubmissionFiles, truth: Truth) -> Submission:
    """Read and check every table. Faults in single rows are raised together."""
    _check_truth_fits(submitted, truth)
    faults = Faults()
    boxes, track_notes = read_submitted_tracks(submitted, KnownIds(truth.scenes), faults)
    tracks = boxes.tracks if boxes else None
    notes = [*submitted.notes, *track_notes]
    # Before the predictions, whose windows would be blamed for frames that are miscounted.
    if boxes and not faults.count:
        notes += check_boxes(boxes, truth.shapes, truth.tracks)
    predictions = None
    if file := submitted.table("predictions.csv"):
        predictions = read_predictions(file, truth, tracks, submitted.inputs, faults)
        notes += predictions.notes
    faults.raise_any()
    if predictions is None and tracks is None:
        raise InputError(
            f"{submitted.name} holds no predictions.csv, tracks.csv or MOTChallenge SCENE.txt "
            "files. Give the files those names, or give one table's own path."
        )
    if predictions is None and truth.tracks is None:
        raise InputError(
            f"{submitted.name} has only tracks, and this truth has no boxes to score them by. "
            "Build the edition and give its folder, or add predictions.csv."
        )
    notes += unread_table_notes(submitted.files)
    notes += absent_score_notes(truth, predictions, tracks)
    ranking = None
    if predictions and predictions.track_means != "group":
        ranking = _read_any_ranking(submitted, truth, predictions.roster, faults)
        if ranking and (absent := len(truth.gallery) - len(ranking.subject)):
            notes.append(f"The distances leave out {absent:,} of the gallery's subjects.")
    return Submission(
        submitted.method, submitted.inputs, predictions, tracks, tuple(notes), ranking
    )


def _read_any_ranking(
    submitted: SubmissionFiles, truth: Truth, roster: Roster, faults: Faults
) -> Ranking | None:
    table = submitted.table("distances.csv")
    arrays = submitted.ranking_in_memory or pick(submitted.files, RANKING_FILE)
    if table and arrays:
        raise InputError(f"{submitted.name} has distances.csv and {RANKING_FILE}. Keep only one.")
    if arrays:
        return read_ranking(arrays, truth, roster, faults)
    return read_distances(table, truth, roster, faults) if table else None


def _check_truth_fits(submitted: SubmissionFiles, truth: Truth) -> None:
    method = submitted.method
    if method.digest and method.digest.lower() != truth.digest:
        made_for = quoted(" ".join(filter(None, [method.edition, method.split])) or "another split")
        raise InputError(
            f"{submitted.name}: the digest in method.toml, {quoted(method.digest[:12])}..., is not "
            f"this truth's, {truth.digest}. It was made for {made_for}, perhaps with another "
            "seed. Score it against that edition's folder and split, or run the method again."
        )
    if (missing := truth.enrolled & (truth.subject < 0)).any():
        unenrolled = truth.people[int(missing.argmax())].subject
        raise InputError(
            f"the truth's people.csv has subject {quoted(unenrolled)}, who is not in gallery.csv "
            "and so could never be named. Add the subject to the gallery, or mark a stranger "
            "with 0 in a column called enrolled."
        )
