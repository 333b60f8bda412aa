"""The tables and the video that `mupeg identify` writes, and what it prints."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

import numpy as np
from tabulate import tabulate

from mupeg_baselines.running.identify.footage import Footage
from mupeg_baselines.running.identify.naming import GLIMPSED, Verdict
from mupeg_bench.masks.patch import NOBODY, Image
from mupeg_bench.media import mp4
from mupeg_bench.media.drawing import annotated
from mupeg_bench.stretches import stretches
from mupeg_bench.views.tracking import TrackedScene, rows_by_frame
from mupeg_eval.errors import printable
from mupeg_eval.outputs.atomic import atomic_text
from mupeg_eval.tables.rows import write_rows
from mupeg_eval.tracks import TRACK_COLUMNS

Verdicts = Mapping[int, Verdict] | None  # by track; None if there is no gallery
Table = tuple[Sequence[str], Iterable[Sequence[object]]]  # columns and rows

_UNKNOWN = "unknown"
_SPAN_COLUMNS = ("track", "first_frame", "last_frame")


def write_outputs(folder: Path, footage: Footage, verdicts: Verdicts) -> None:
    """Write tracks.csv, summary.csv, annotated.mp4 and, with verdicts, predictions.csv."""
    scene = footage.scene
    boxes = ((scene.id, *row.tolist()) for row in footage.rows)
    tables = {"tracks.csv": (TRACK_COLUMNS, boxes), "summary.csv": _summary(footage, verdicts)}
    if verdicts is not None:
        named = [
            (scene.id, track, verdict.subject, verdict.similarity)
            for track, verdict in verdicts.items()
            if verdict.subject is not None
        ]
        tables["predictions.csv"] = ("scene", "track", "subject", "score"), named
    for name, (columns, rows) in tables.items():
        with atomic_text(folder / name) as stream:
            write_rows(stream, columns, rows)
    with (folder / "annotated.mp4").open("wb") as file:
        mp4.write(file, _annotated_frames(scene, verdicts), scene.fps, mp4.PLAYBACK)


def summary_table(footage: Footage, verdicts: Verdicts) -> str:
    """summary.csv, for a terminal."""
    columns, rows = _summary(footage, verdicts)
    blanks = [_UNKNOWN if column == "subject" else "" for column in columns]
    cells = [[None if cell is None else printable(str(cell)) for cell in row] for row in rows]
    headers = [column.replace("_", " ") for column in columns]
    return tabulate(cells, headers, missingval=blanks, disable_numparse=True)


def _summary(footage: Footage, verdicts: Verdicts) -> Table:
    """`footage.rows` go by track and then by frame."""
    frames = footage.rows[:, 0].astype(np.int64)
    tracks, firsts, counts = np.unique(footage.rows[:, 1], return_index=True, return_counts=True)
    spans = np.column_stack([tracks, frames[firsts], frames[firsts + counts - 1]]).astype(np.int64)
    if verdicts is None:
        return _SPAN_COLUMNS, spans.tolist()
    rows = [[*span, *verdicts.get(span[0], GLIMPSED)] for span in spans.tolist()]
    return (*_SPAN_COLUMNS, *Verdict._fields), rows


def _annotated_frames(scene: TrackedScene, verdicts: Verdicts) -> Iterator[Image]:
    frames = scene.frames()
    boxes = rows_by_frame(scene.boxes(), scene.shape[0])
    for core, _ in stretches(scene.shape[0]):
        masks = scene.masks(core.start, core.stop) if "masks" in scene.found else {}
        for time in core:
            people = [
                (track, _label(track, verdicts), masks[track][time] if masks else NOBODY, box)
                for _, track, *box in boxes[time].tolist()
            ]
            yield annotated(next(frames), people)


def _label(track: int, verdicts: Verdicts) -> str:
    if verdicts is None:
        return str(track)
    return f"{track} {printable(verdicts.get(track, GLIMPSED).subject or _UNKNOWN)}"
