"""A user's tracks, read without the truth."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path, PurePosixPath

import numpy as np

from mupeg_eval.arrays import Floats
from mupeg_eval.editions.edition import Edition
from mupeg_eval.editions.scene_splits import refuse_other_splits, splits_of
from mupeg_eval.errors import Faults, InputError, printable
from mupeg_eval.scene_shapes import SceneShapes
from mupeg_eval.submissions.method import read_method
from mupeg_eval.submissions.reading import (
    Source,
    check_boxes,
    open_submission,
    read_submitted_tracks,
)
from mupeg_eval.tables.columns import KnownIds
from mupeg_eval.tables.files import File, PathLike
from mupeg_eval.tables.reader import read_table


class TrackRows(list[dict[str, object]]):
    """Rows of tracks.csv that know what the bundled networks behind them were trained on."""

    training: str = "none"


def declared_training(source: Source) -> str | None:
    """What the tracks' own submission, or their rows, say of the tracker's training."""
    if isinstance(source, TrackRows):
        return source.training
    if isinstance(source, str | os.PathLike):
        path = Path(source)
        if path.is_dir() or path.suffix.lower() == ".zip":
            return open_submission(path).method.training
        if path.name.lower().startswith("tracks.csv") and (path.parent / "method.toml").is_file():
            return read_method(File.at(path.parent / "method.toml"))[0].training
    return None


def read_user_tracks(
    source: Source, scenes: Sequence[str], shapes: SceneShapes | None = None
) -> dict[str, Floats]:
    """Each scene's rows of frame, track, left, top, width, height, by track and then frame.

    `source` is a table of tracks, a submission's folder or zip, MOTChallenge result files, or rows
    in memory. Frames and pixels count from 0. A scene without tracks gets no rows.
    """
    submitted = open_submission((), tracks=source)
    faults = Faults()
    boxes, _ = read_submitted_tracks(submitted, KnownIds(scenes), faults)
    faults.raise_any()
    if boxes is None:
        raise InputError(f"{submitted.name} holds no tracks. Give a tracks.csv or SCENE.txt files.")
    check_boxes(boxes, shapes)
    tracks = boxes.tracks
    order = tracks.by_track[0]
    track = tracks.track[order]
    rows = np.column_stack([tracks.frame[order], tracks.roster.number[track], tracks.box[order]])
    ends = np.searchsorted(tracks.roster.scene[track], np.arange(1, len(scenes)))
    return dict(zip(scenes, np.split(rows, ends), strict=True))


@contextmanager
def naming_other_splits(
    tracks: PathLike | None, edition: Edition, splits: Sequence[str]
) -> Iterator[None]:
    """Where the block refuses tracks that are of other splits than `splits`, say which they are."""
    try:
        yield
    except InputError:
        if tracks is not None:
            found = splits_of(edition, _scenes_named(tracks))
            refuse_other_splits(printable(str(tracks)), found.values(), splits)
        raise


def _scenes_named(tracks: PathLike) -> list[str]:
    """Nothing, if the tracks cannot be read: the first refusal then says why."""
    try:
        submitted = open_submission((), tracks=tracks)
        if table := submitted.table("tracks.csv"):
            return read_table(table, ["scene"]).texts["scene"][0]
    except InputError:
        return []
    return [PurePosixPath(name).stem for name in submitted.files]
