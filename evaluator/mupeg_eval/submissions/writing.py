"""Writes a submission folder from rows in memory."""

import os
from collections.abc import Iterator, Mapping
from pathlib import Path

import numpy as np

from mupeg_eval.editions import DEFAULT_SPLIT, bundled_editions
from mupeg_eval.editions.edition import find_edition
from mupeg_eval.errors import InputError
from mupeg_eval.outputs.atomic import atomic_text, atomic_write
from mupeg_eval.outputs.destination import Destination
from mupeg_eval.submissions.from_rows import TABLES, large_ranking, table_texts
from mupeg_eval.submissions.method import UNDECLARED, joined_training, make_method
from mupeg_eval.submissions.own_tracks import holds_mot_rows
from mupeg_eval.submissions.ranking import RANKING_FILE
from mupeg_eval.submissions.track_files import declared_training, read_user_tracks
from mupeg_eval.tables.files import File, PathLike
from mupeg_eval.tables.rows import Row, Rows
from mupeg_eval.tracks import TRACK_COLUMNS

_METHOD = "method.toml"
_TABLE_NAMES = (*TABLES, *(f"{table}.gz" for table in TABLES), RANKING_FILE)


def write_submission(
    folder: PathLike,
    predictions: Rows | None,
    tracks: Rows | PathLike | None = None,
    *,
    name: str | None = None,
    inputs: str | None = None,
    edition: PathLike | None = None,
    split: str | None = None,
    digest: str | None = None,
    training: str | None = None,
    link: str | None = None,
    outside_data: bool | None = None,
    baseline: bool | None = None,
    force: bool = False,
) -> Path:
    """Write a submission folder: predictions.csv, tracks.csv, distances.csv and method.toml.

    Each file is written only if there is something to put in it. Distances that are too many for
    a table are written as their order, in ranking.npz. A second call replaces the unedited files
    of the first, and a call that fails leaves the folder as it was.

    Args:
        folder: Where to write. It is created if need be.
        predictions: Rows with a `scene` and a `subject`, and optionally a `track`, `start` and
            `score`: dicts, a dict of columns, a DataFrame, or what `identify` returns. None for a
            tracker alone.
        tracks: The method's own boxes, as rows with `scene`, `frame`, `track`, `left`, `top`,
            `width` and `height`, or as the path of a tracker's files, which needs `edition`.
        name: The method's name.
        inputs: Its tier: `"video"`, `"masks"`, `"boxes"` or `"pose"`.
        edition: The name or built folder of the edition that it ran on.
        split: The split that it ran on. With an edition, the default is `"street"` if it has real
            scenes, and otherwise `"pair"`.
        digest: The split's digest. By default it is taken from the edition.
        training: The data that the method was trained on, or `"none"`.
        link: The address of its paper or code.
        outside_data: Whether any training data comes from outside the edition. By default the
            leaderboard infers this from `training`.
        baseline: Marks a bundled baseline. Leave it out for your own method.
        force: Also replace files that were edited, or that something else wrote.

    Returns:
        The folder's path.

    Raises:
        InputError: There are no rows, a row lacks a column, a stated value is not allowed, or a
            file in the way is not this function's own.

    Example:
        >>> from mupeg_eval import write_submission
        >>> rows = [{"scene": "bgstcwhzprpw", "subject": "mini-test07"}]
        >>> folder = write_submission("my-run", rows, name="mine", edition="open-mini")
        >>> print((folder / "predictions.csv").read_text().strip())
        scene,subject
        bgstcwhzprpw,mini-test07
    """
    stated = {"name": name, "inputs": inputs, "edition": edition, "split": split, "digest": digest}
    declared = {"training": training, "link": link, "outside_data": outside_data}
    destination = Destination(Path(folder), "write_submission", force, _TABLE_NAMES)
    save_submission(destination, predictions, tracks, {**stated, **declared, "baseline": baseline})
    return destination.folder


def command_destination(folder: PathLike, command: str, force: bool) -> Destination:
    """Where a command will write a whole submission. It is checked now, before the work."""
    destination = Destination(Path(folder), command, force, (*_TABLE_NAMES, _METHOD))
    _check_is_no_truth(destination.folder)
    _check_has_no_tracks(destination.folder)
    destination.check()
    return destination


def save_submission(
    destination: Destination,
    predictions: Rows | None,
    tracks: Rows | PathLike | None,
    method: Mapping[str, object],
) -> None:
    """Write a whole submission, or nothing. `method` has the keys of method.toml."""
    _check_is_no_truth(destination.folder)
    texts = submission_texts(predictions, tracks, method)
    if "tracks.csv" in texts:
        _check_has_no_tracks(destination.folder)
    with destination.draft() as draft:
        write_texts(draft, texts)
        if ranking := large_ranking(predictions):
            with atomic_write(draft / RANKING_FILE) as path, path.open("wb") as stream:
                np.savez(stream, allow_pickle=False, **ranking)


def submission_texts(
    predictions: Rows | None, tracks: Rows | PathLike | None, method: Mapping[str, object]
) -> dict[str, str]:
    """Each file's content, by its name. `method` has the keys of method.toml."""
    values = dict(method)
    if tracks is not None and values.get("training") is not None:
        own = make_method({"training": values["training"]}, "write_submission").training
        # What is said now answers for a tracker that had said nothing.
        of_tracks = (declared_training(tracks) or "").replace(UNDECLARED, "")
        values["training"] = joined_training(own, of_tracks)
    edition = values.get("edition")
    if isinstance(edition, str | os.PathLike):
        split = str(values.get("split") or _default_split(edition))
        values |= _identity(edition, split, values.get("digest"))
        if isinstance(tracks, str | os.PathLike):
            tracks = _track_rows(tracks, edition, split)
    if isinstance(tracks, str | os.PathLike):
        raise InputError("tracks in files are read against a split's scenes. Give the edition.")
    toml = make_method(values, "write_submission").to_toml()
    return table_texts(predictions, tracks) | ({_METHOD: toml} if toml else {})


def write_texts(folder: Path, texts: Mapping[str, str]) -> None:
    """Write each text to the file of its name."""
    for name, text in texts.items():
        with atomic_text(folder / name) as stream:
            stream.write(text)


def _check_is_no_truth(folder: Path) -> None:
    if any(folder.glob("people.csv*")):
        raise InputError(f"{folder} is a truth folder. Write the submission somewhere else.")


def _check_has_no_tracks(folder: Path) -> None:
    """MOTChallenge files there would be scored as the new submission's tracks."""
    paths = (path for depth in ("", "*/", "*/*/") for path in folder.glob(f"{depth}*.txt"))
    if any(path.is_file() and holds_mot_rows(File.at(path)) for path in paths):
        raise InputError(f"{folder} holds the tracker's files. Write somewhere else.")


def _track_rows(source: PathLike, edition: PathLike, split: str) -> Iterator[Row]:
    found = find_edition(edition)
    scenes = found.scene_ids(split)
    for scene, rows in read_user_tracks(source, scenes, found.shapes(split, scenes)).items():
        for row in rows.tolist():
            yield dict(zip(TRACK_COLUMNS, (scene, *row), strict=True))


def _is_known(edition: PathLike) -> bool:
    return edition in bundled_editions() or Path(edition, "manifest.json").is_file()


def _default_split(edition: PathLike) -> str:
    return find_edition(edition).default_split if _is_known(edition) else DEFAULT_SPLIT


def _identity(edition: PathLike, split: str, digest: object) -> dict[str, object]:
    """The keys that say what the submission was made on."""
    if not _is_known(edition):
        return {"edition": str(edition), "split": split}
    found = find_edition(edition)
    digest = digest or found.digest(split)
    return {
        "edition": found.name,
        "split": split,
        "digest": digest,
        "footage": found.footage(split),
    }
