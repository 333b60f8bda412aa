"""`results_table`: several runs and baselines, on several editions and splits, in one table."""

import os
import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from mupeg_eval.errors import InputError, printable, quoted
from mupeg_eval.outputs.atomic import atomic_text
from mupeg_eval.outputs.destination import Destination
from mupeg_eval.paper.grid import Grid, make_grid
from mupeg_eval.paper.latex import latex_table
from mupeg_eval.paper.plain import csv_table, records, text_table
from mupeg_eval.paper.runs import Selection, SplitRuns, collect_runs
from mupeg_eval.reports.plot import NOTHING_TO_PLOT, draw_dir, draw_overlap, has_dir_curve
from mupeg_eval.reports.report_tables import NamedScores, describe_board, describe_split, label
from mupeg_eval.reports.styles import to_json
from mupeg_eval.tables.files import PathLike
from mupeg_eval.tiers import TIER_NAMED

_WRITERS: dict[str, Callable[[Grid], str]] = {
    "terminal": lambda grid: text_table(grid, "terminal"),
    "markdown": lambda grid: text_table(grid, "markdown"),
    "latex": latex_table,
    "csv": csv_table,
    "json": lambda grid: to_json(records(grid)),
}
_STYLE_BY_SUFFIX = {
    ".tex": "latex",
    ".md": "markdown",
    ".csv": "csv",
    ".json": "json",
    ".txt": "terminal",
}


class ResultsTable:
    """What `results_table` returns. Printing it gives the table of `mupeg table`.

    Attributes:
        notes: Remarks on the runs, which the command prints to standard error.

    Example:
        >>> from mupeg_eval import results_table
        >>> table = results_table(baselines=["gei", "colour"], editions="open-mini")
        >>> table.save("results.tex")
        >>> table.records()[0]["method"]
        'gei'
    """

    def __init__(self, grid: Grid, notes: Sequence[str] = ()) -> None:
        self._grid = grid
        self.notes = tuple(notes)

    def records(self) -> list[dict[str, Any]]:
        """Give the figures one by one, as `pandas.DataFrame` takes them.

        Returns:
            A dict for each row of the CSV form. Shares are in per cent.
        """
        return records(self._grid)

    def render(self, style: str = "terminal") -> str:
        """Lay the table out as text.

        Args:
            style: `"terminal"`, `"markdown"`, `"latex"`, `"csv"` or `"json"`.

        Returns:
            The table with its notes or, in the last two styles, its `records`.

        Raises:
            InputError: There is no such style.
        """
        if style not in _WRITERS:
            known = ", ".join(_WRITERS)
            raise InputError(f"there is no format {quoted(style)}. Choose from {known}.")
        return _WRITERS[style](self._grid)

    def __str__(self) -> str:
        return self.render()

    def save(self, path: PathLike, force: bool = False) -> None:
        """Write the table to a file.

        Args:
            path: Its ending chooses the style: `.tex`, `.md`, `.csv`, `.json` or `.txt`.
            force: Replace a file that this method did not write, or that you edited.

        Raises:
            InputError: The ending is none of those, or another file is in the way.
        """
        path = Path(path)
        if (style := _STYLE_BY_SUFFIX.get(path.suffix.lower())) is None:
            endings = ", ".join(_STYLE_BY_SUFFIX)
            raise InputError(f"{printable(path.name)}: end the name in {endings}.")
        destination = Destination(path.parent, f"mupeg table --out {path.name}", force)
        with destination.draft() as draft, atomic_text(draft / path.name) as stream:
            stream.write(self.render(style) + "\n")

    def plot(self, path: PathLike, force: bool = False) -> list[Path]:
        """Draw every method's accuracy by overlap or, on an open split, its DIR.

        Args:
            path: A `.png`, `.svg` or `.pdf`. If the table has several splits, each gets a file
                whose name also has its edition and split, as in `plot-open-v1-pair.pdf`.
            force: Replace a file that this method did not write, or that you edited.

        Returns:
            The files. A split on which no method has a curve gets none.

        Raises:
            InputError: No method has a curve, the ending is none of those, or another file is
                in the way.
        """
        path, splits = Path(path), self._grid.splits
        plots = {
            path.name if len(splits) == 1 else _name_for(split, path): curves
            for split in splits
            if (curves := self._curves(split))
        }
        if not plots:
            raise InputError(NOTHING_TO_PLOT)
        with Destination(path.parent, f"--plot {path.name}", force).draft() as draft:
            for name, curves in plots.items():
                _draw(curves, draft / name)
        return [path.with_name(name) for name in plots]

    def _curves(self, split: SplitRuns) -> NamedScores:
        is_open = split.target.floor.is_open
        methods = filter(split.runs.__contains__, self._grid.methods)
        named = [(label(key.name, key.baseline), split.runs[key].report) for key in methods]
        return [
            (name, report)
            for name, report in named
            if (has_dir_curve(report) if is_open else report.overlap)
        ]


def _name_for(split: SplitRuns, path: Path) -> str:
    plain = re.sub(r"[^\w-]", "-", split.name)
    return f"{path.stem}-{plain}{path.suffix}"


def _draw(curves: NamedScores, path: Path) -> None:
    first = curves[0][1]
    title = describe_board(first)
    if len({report.inputs for _, report in curves}) > 1:
        title = f"{describe_split(first)}; tiers are not comparable"
        curves = [
            (f"{name}, tier {TIER_NAMED[report.inputs].label}", report) for name, report in curves
        ]
    draw = draw_dir if first.is_open else draw_overlap
    draw(curves, title, path)


def results_table(
    runs: PathLike | Sequence[PathLike] = (),
    baselines: str | Sequence[str] = (),
    editions: PathLike | Sequence[PathLike] = (),
    splits: str | Sequence[str] = (),
    scores: str | Sequence[str] = (),
    *,
    truth: PathLike | None = None,
    inputs: str | None = None,
) -> ResultsTable:
    """Score several runs and bundled baselines, and set them side by side.

    Runs of one name and tier share a row. The best of each tier is marked, and so are those that
    a paired test cannot tell from it. Chance and the best control have rows of their own.

    Args:
        runs: Submissions' paths. One that does not exist may be a bundled baseline's name.
        baselines: Names of bundled baselines, or `"all"`.
        editions: Names or built folders, in the order of their columns. Runs on other editions
            are left out. The default is those that the runs' method.toml name.
        splits: The splits to show, in the same way.
        scores: Scores by their keys in a report, such as `"subject"`, `"hota"` or `"rank1"`, or
            `"scenario"` for a column each. The default is those that rank the leaderboard.
        truth: One split's truth folder, or MOTChallenge sequences, in place of editions.
        inputs: The tier of all the runs. The default is method.toml's, or else `"video"`.

    Returns:
        The table, which can be printed, saved and plotted.

    Raises:
        InputError: `evaluate` would refuse a run, a baseline has no entry on any of the splits,
            or no run has one of the scores.

    Example:
        >>> from mupeg_eval import results_table
        >>> table = results_table(baselines="gei", editions="open-mini", scores="subject")
        >>> [(record["kind"], record["tier"]) for record in table.records()]
        [('baseline', 'masks'), ('best control', None), ('chance', None)]
    """
    selection = Selection(_several(editions), _several(splits), truth)
    collection = collect_runs(_several(runs), _several(baselines), selection, inputs)
    return ResultsTable(make_grid(collection, _several(scores)), collection.notes)


def _several(given: Any) -> list[Any]:
    """One name or path stands for a list of it."""
    return [given] if isinstance(given, str | os.PathLike) else list(given)
