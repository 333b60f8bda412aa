"""A table of results for the terminal and Markdown, and as records for CSV and JSON."""

import io
from collections.abc import Iterator
from typing import Any

from mupeg_eval import __version__
from mupeg_eval.errors import printable
from mupeg_eval.paper.grid import CONTROL, Column, Grid
from mupeg_eval.paper.notes import TITLE, table_notes
from mupeg_eval.reports.figures import Figure
from mupeg_eval.reports.report_tables import label
from mupeg_eval.reports.styles import Cell, Content, Mark, TextTable, render
from mupeg_eval.tables.rows import write_rows
from mupeg_eval.tiers import TIER_NAMED

_MARK_NAMES: dict[str, dict[Mark, str]] = {
    "terminal": {"best": "Marked *", "level": "Marked ~"},
    "markdown": {"best": "Bold", "level": "Italic"},
}
_DECIMALS = 4  # of a percentage
_FORMULA_STARTS = ("=", "+", "-", "@")


def text_table(grid: Grid, style: str) -> str:
    """The table in the style `terminal` or `markdown`."""
    title = TITLE
    headings = [Cell(column.score.heading, f"({column.group})") for column in grid.columns]
    if len(grid.splits) == 1:
        title = f"{TITLE}: {grid.columns[0].group}"
        headings = [Cell(heading.text) for heading in headings]
    rows: list[list[Content]] = []
    for method in grid.methods:
        cells = [column.cell(method) for column in grid.columns]
        rows.append([label(method.name, method.baseline), TIER_NAMED[method.tier].label, *cells])
    for name in grid.floor_rows:
        cells = [column.floor_cell(name) for column in grid.columns]
        rows.append([name, "", *(cell if cell.text else "" for cell in cells)])
    notes = " ".join(table_notes(grid, _MARK_NAMES[style]))
    return render([TextTable(title, ["method", "tier", *headings], rows, 2, [notes])], style)


def records(grid: Grid) -> list[dict[str, Any]]:
    """One record for each figure, which says all that the other formats' marks and notes do."""
    return [record for column in grid.columns for record in _column_records(grid, column)]


def _column_records(grid: Grid, column: Column) -> Iterator[dict[str, Any]]:
    for method in filter(column.figures.__contains__, grid.methods):
        kind = "baseline" if method.baseline else "run"
        who = {"method": method.name, "kind": kind, "tier": method.tier}
        yield who | _figure_fields(column, column.figures[method], column.marks.get(method))
    control = column.split.target.floor.best_control
    for kind, figure in column.floor.items():
        name = control.name if control and kind == CONTROL else kind
        yield {"method": name, "kind": kind, "tier": None} | _figure_fields(column, figure, None)


def _figure_fields(column: Column, figure: Figure, mark: Mark | None) -> dict[str, Any]:
    split = column.split
    return {
        "edition": split.edition,
        "split": split.split,
        "score": column.score.key,
        "value": _in_percent(figure.value) if figure.is_share else figure.value,
        "low": _in_percent(figure.low),
        "high": _in_percent(figure.high),
        "mark": mark,
        "correct": figure.count and figure.count.correct,
        "total": figure.count and figure.count.total,
        "simulated": split.simulated,
        "shared_recording": split.target.floor.shared_recording,
        "digest": split.target.truth.digest,
        "version": __version__,
    }


def _in_percent(share: float | None) -> float | None:
    return None if share is None else round(100 * share, _DECIMALS)


def csv_table(grid: Grid) -> str:
    """The records as CSV."""
    rows = records(grid)
    stream = io.StringIO()
    write_rows(stream, list(rows[0]), ([*map(_inert, row.values())] for row in rows))
    return stream.getvalue().removesuffix("\n")


def _inert(value: object) -> object:
    """An apostrophe keeps a spreadsheet from running text as a formula."""
    if not isinstance(value, str):
        return value
    text = printable(value)
    return f"'{text}" if text.lstrip().startswith(_FORMULA_STARTS) else text
