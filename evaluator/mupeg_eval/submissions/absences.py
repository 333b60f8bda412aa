"""Notes on why scores that a submission's author may expect are missing."""

from collections.abc import Iterable

from mupeg_eval.errors import quoted
from mupeg_eval.submissions.from_rows import TABLES
from mupeg_eval.submissions.predictions import Predictions
from mupeg_eval.tracks import Tracks
from mupeg_eval.truth import Truth


def unread_table_notes(file_names: Iterable[str]) -> list[str]:
    """A table under another name may be one that was meant to be scored."""
    unread = [
        name
        for name in file_names
        if name.lower().endswith((".csv", ".csv.gz")) and not name.lower().startswith(TABLES)
    ]
    if not unread:
        return []
    return [f"{quoted(unread[0])} is not read; tables are called {', '.join(TABLES)}."]


def absent_score_notes(
    truth: Truth, predictions: Predictions | None, tracks: Tracks | None
) -> list[str]:
    """What the truth or the submission lacks, and the scores and checks that go with it."""
    notes = []
    if tracks is not None and truth.tracks is not None and truth.shapes is None:
        notes.append(
            "This truth has no scenes.csv, so the boxes were not checked against the scenes' "
            "lengths and sizes. Running the edition's build again adds it."
        )
    has_windows = predictions is not None and (predictions.start >= 0).any()
    if truth.is_open and predictions and (predictions.start >= 0).all():
        notes.append(
            "Window rows make no claims, so the DIR is 0. Add a row with a score and without a "
            "start for each person whom you recognise."
        )
    if predictions and predictions.track_means == "group" and len(predictions.roster):
        notes.append(
            "Located and window scores are absent, as are rank-5 and mAP: `track` only groups "
            "rows, unless the submission has its own tracks.csv or its inputs are boxes, masks "
            "or pose (--inputs)."
        )
    elif truth.tracks is None and (tracks is not None or has_windows):
        notes.append(
            "This truth has no boxes, so the scores that need them are absent. "
            "To get them, give a built edition's folder with --edition."
        )
    return notes
