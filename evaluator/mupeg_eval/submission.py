"""Finds a submission's files, and reads them against a truth."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from os import PathLike as OsPathLike
from pathlib import Path

from mupeg_eval.columns import Names
from mupeg_eval.errors import Faults, InputError, printable, quoted
from mupeg_eval.files import File, PathLike, list_files, pick
from mupeg_eval.method import KEYS, Method, check_tier, read_method
from mupeg_eval.own_tracks import holds_mot_rows, read_mot_files, read_own_tracks
from mupeg_eval.predictions import Predictions, read_predictions
from mupeg_eval.rows import Row
from mupeg_eval.tracks import Tracks
from mupeg_eval.truth import Truth
from mupeg_eval.writer import table_texts

Source = PathLike | Iterable[Row]


@dataclass(frozen=True)
class Bundle:
    """A submission's files, of which only method.toml has been read."""

    name: str
    files: Mapping[str, File]
    method: Method
    notes: tuple[str, ...] = ()
    unknown_keys: tuple[str, ...] = ()

    @property
    def inputs(self) -> str:
        return self.method.inputs or "video"


@dataclass(frozen=True)
class Submission:
    method: Method
    inputs: str
    predictions: Predictions | None
    tracks: Tracks | None
    notes: tuple[str, ...]


def open_bundle(
    source: Source, tracks: Iterable[Row] | None = None, inputs: str | None = None
) -> Bundle:
    files: Mapping[str, File]
    if not isinstance(source, str | OsPathLike):
        name = "the rows"
        files = {
            table: File.holding(f"{table} (in memory; line 2 is the first row)", text.encode())
            for table, text in table_texts(source, tracks).items()
        }
    elif tracks is None:
        name, files = printable(str(source)), files_at(Path(source))
    else:
        raise InputError("tracks= goes with rows in memory. Put tracks.csv in the submission.")
    method_file = pick(files, "method.toml")
    method, unknown = read_method(method_file) if method_file else (Method(), [])
    notes = [
        f"method.toml's key {quoted(key)} is ignored; the keys are {', '.join(KEYS)}."
        for key in unknown[:3]
    ]
    if inputs is not None:
        inputs = check_tier(inputs, "--inputs")
        if method.inputs not in (None, inputs):
            notes.append(f"Scored as tier {inputs}, though method.toml says {method.inputs}.")
        method = replace(method, inputs=inputs)
    return Bundle(name, files, method, tuple(notes), tuple(unknown))


def files_at(path: Path, lone_table: str = "predictions.csv") -> Mapping[str, File]:
    """`lone_table` is what a single file is taken for, unless its name or rows say otherwise."""
    if path.is_dir() or path.suffix.lower() == ".zip":
        return list_files(path)
    file, name = File.at(path), path.name.lower()
    if name.startswith("tracks.csv"):
        return {"tracks.csv": file}
    if name.endswith(".txt") and holds_mot_rows(file):
        return {path.name: file}
    if name.endswith((".xlsx", ".xls", ".ods")):
        raise InputError(f"{file.name}: this is a workbook. Save the sheet as 'CSV UTF-8'.")
    return {lone_table: file}


def read_bundle_tracks(
    bundle: Bundle, scenes: Names, faults: Faults
) -> tuple[Tracks | None, list[str]]:
    """The submission's own tracks, in whichever form it has them, and notes on them."""
    if pick(bundle.files, "people.csv"):
        raise InputError(f"{bundle.name} is a truth folder. Give it with --truth.")
    tracks, unconfirmed = read_mot_files(bundle.files, scenes, faults)
    if file := pick(bundle.files, "tracks.csv"):
        if tracks is not None:
            raise InputError(f"{bundle.name} has tracks.csv and MOTChallenge files. Keep one kind.")
        tracks = read_own_tracks(file, scenes, faults)
    note = f"{unconfirmed:,} unconfirmed boxes (id -1) are left out."
    return tracks, [note] if unconfirmed else []


def read_submission(bundle: Bundle, truth: Truth) -> Submission:
    _check_truth_fits(bundle, truth)
    faults = Faults()
    tracks, track_notes = read_bundle_tracks(bundle, Names(truth.scenes), faults)
    notes = [*bundle.notes, *track_notes]
    predictions = None
    if file := pick(bundle.files, "predictions.csv"):
        predictions = read_predictions(file, truth, tracks, bundle.inputs, faults)
        notes += predictions.notes
    faults.raise_any()
    if predictions is None and tracks is None:
        raise InputError(
            f"{bundle.name} holds no predictions.csv, tracks.csv or MOTChallenge SCENE.txt files. "
            "Give the files those names, or give one table's own path."
        )
    if predictions is None and truth.tracks is None:
        raise InputError(
            f"{bundle.name} has only tracks, and this truth has no boxes to score them by. "
            "Build the edition and give its folder, or add predictions.csv."
        )
    notes += _absences(bundle, truth, predictions, tracks)
    return Submission(bundle.method, bundle.inputs, predictions, tracks, tuple(notes))


def _check_truth_fits(bundle: Bundle, truth: Truth) -> None:
    method = bundle.method
    if method.digest and method.digest.lower() != truth.digest:
        made_for = quoted(" ".join(filter(None, [method.edition, method.split])) or "another split")
        raise InputError(
            f"{bundle.name}: the digest in method.toml, {quoted(method.digest[:12])}..., is not "
            f"this truth's, {truth.digest}. It was made for {made_for}, perhaps with another "
            "seed. Score it against that edition's folder and split, or run the method again."
        )
    if (truth.subject < 0).any():
        stranger = truth.people[int(truth.subject.argmin())].subject
        raise InputError(
            f"the truth's people.csv has subject {quoted(stranger)}, who is not in gallery.csv "
            "and so could never be named. Add the subject to the gallery."
        )


def _absences(
    bundle: Bundle, truth: Truth, predictions: Predictions | None, tracks: Tracks | None
) -> list[str]:
    """Why scores that the author may expect are missing."""
    notes = []
    read = ("predictions.csv", "tracks.csv")
    unread = [
        name
        for name in bundle.files
        if name.lower().endswith((".csv", ".csv.gz")) and not name.lower().startswith(read)
    ]
    if unread:
        notes.append(f"{quoted(unread[0])} is not read; tables are called {' and '.join(read)}.")
    has_windows = predictions is not None and (predictions.start >= 0).any()
    if predictions and predictions.track_means == "group" and len(predictions.roster):
        notes.append(
            "Located and window scores are absent: `track` only groups rows, unless the "
            "submission has its own tracks.csv or its inputs are boxes or masks (--inputs)."
        )
    elif truth.tracks is None and (tracks is not None or has_windows):
        notes.append(
            "This truth has no boxes, so the scores that need them are absent. "
            "To get them, give a built edition's folder with --edition."
        )
    return notes
