"""A table of results for LaTeX. It needs the package booktabs, and no other."""

import textwrap
from collections.abc import Iterator, Sequence
from itertools import groupby
from operator import attrgetter

from mupeg_eval.paper.grid import Column, Grid
from mupeg_eval.paper.notes import TITLE, table_notes
from mupeg_eval.paper.portable import portable_latex
from mupeg_eval.reports.styles import ABSENT, SCORED_BY, Cell, Mark, marked
from mupeg_eval.tiers import TIER_NAMED

# Columns of scores that fit beside the names, in one column of a two-column paper, and across
# the page of LaTeX's plain article. A table with more goes on in another.
_FIT_A_COLUMN = 3
_FIT_A_PAGE = 6
# In characters. Longer text takes further lines.
_NAME_WIDTH = 17
_HEADING_WIDTH = 9
_LONGEST_WORD = 36  # in a note, where LaTeX could not break a long name
_MARK_NAMES: dict[Mark, str] = {"best": "Bold", "level": "Underlined"}


def latex_table(grid: Grid) -> str:
    """One float for each page's width of columns, each with the notes that it needs."""
    parts = [grid.with_columns(columns) for columns in _page_widths(grid.columns)]
    floats = [_float(part, number) for number, part in enumerate(parts, 1)]
    return "% Needs \\usepackage{booktabs}.\n" + "\n\n".join(floats)


def _page_widths(columns: Sequence[Column]) -> list[list[Column]]:
    """A split's columns stay together if they can."""
    parts: list[list[Column]] = [[]]
    for _, of_split in groupby(columns, attrgetter("split")):
        together = list(of_split)
        for start in range(0, len(together), _FIT_A_PAGE):
            piece = together[start : start + _FIT_A_PAGE]
            if len(parts[-1]) + len(piece) > _FIT_A_PAGE:
                parts.append([])
            parts[-1] += piece
    return parts


def _float(grid: Grid, number: int) -> str:
    environment = "table" if len(grid.columns) <= _FIT_A_COLUMN else "table*"
    caption, label = f"{TITLE}.", "tab:mupeg"
    if number > 1:
        caption, label = f"{TITLE}, continued.", f"{label}-{number}"
    notes = [
        portable_latex(" ".join(textwrap.wrap(note, _LONGEST_WORD, break_on_hyphens=False)))
        for note in (*table_notes(grid, _MARK_NAMES), SCORED_BY)
    ]
    lines = [
        rf"\begin{{{environment}}}",
        r"\centering",
        rf"\caption{{{portable_latex(caption)}}}\label{{{label}}}",
        r"\smallskip\footnotesize\setlength{\tabcolsep}{3pt}",
        rf"\begin{{tabular}}{{@{{}}l{'c' * len(grid.columns)}@{{}}}}",
        r"\toprule",
        *_heading_lines(grid.columns),
        *_body_lines(grid),
        r"\bottomrule",
        r"\end{tabular}",
        r"\par\smallskip\raggedright\scriptsize",
        *notes,
        r"\par",
        rf"\end{{{environment}}}",
    ]
    return "\n".join(lines)


def _heading_lines(columns: Sequence[Column]) -> list[str]:
    groups, rules = [""], []
    first = 2  # of the next group, as LaTeX counts columns
    for group, of_split in groupby(columns, attrgetter("group")):
        width = len(list(of_split))
        heading = _stacked(group, _HEADING_WIDTH * width + 1)
        groups.append(rf"\multicolumn{{{width}}}{{c}}{{{heading}}}")
        rules.append(rf"\cmidrule(lr){{{first}-{first + width - 1}}}")
        first += width
    scores = [_stacked(column.score.heading, _HEADING_WIDTH) for column in columns]
    return [_row(groups), " ".join(rules), _row(["method", *scores])]


def _body_lines(grid: Grid) -> Iterator[str]:
    for tier, methods in groupby(grid.methods, attrgetter("tier")):
        yield r"\midrule"
        heading = rf"\emph{{Tier {TIER_NAMED[tier].label}}}"
        yield _row([rf"\multicolumn{{{len(grid.columns) + 1}}}{{@{{}}l}}{{{heading}}}"])
        for method in methods:
            cells = [column.cell(method) for column in grid.columns]
            yield from _figure_lines(method.name, "(baseline)" if method.baseline else "", cells)
    if grid.floor_rows:
        yield r"\midrule"
    for name in grid.floor_rows:
        yield from _figure_lines(name, "", [column.floor_cell(name) for column in grid.columns])


def _figure_lines(name: str, remark: str, cells: Sequence[Cell]) -> Iterator[str]:
    """The figures, with their intervals on a line below, where a long name goes on too."""
    names = [portable_latex(line) for line in _lines(name, _NAME_WIDTH)]
    if remark:
        names.append(_small(remark))
    rows = [list(map(_figure, cells))]
    if any(cell.detail for cell in cells):
        rows.append([_small(_with_minus(cell.detail)) for cell in cells])
    lines = max(len(names), len(rows))
    names += [""] * (lines - len(names))
    rows += [[""] * len(cells)] * (lines - len(rows))
    for line, (text, row) in enumerate(zip(names, rows, strict=True), 1):
        yield _row([text, *row]) + ("[2pt]" if line == lines else "")


def _figure(cell: Cell) -> str:
    if cell.text == ABSENT:
        return "--"
    return marked(_with_minus(portable_latex(cell.text)), cell.mark, "latex")


def _with_minus(figures: str) -> str:
    return figures.replace("-", "$-$")


def _small(text: str) -> str:
    return text and rf"{{\scriptsize {text}}}"


def _lines(text: str, width: int) -> list[str]:
    return textwrap.wrap(text, width) or [""]


def _stacked(text: str, width: int) -> str:
    lines = [portable_latex(line) for line in _lines(text, width)]
    if len(lines) == 1:
        return lines[0]
    stacked = r"\\{}".join(lines)
    return rf"\begin{{tabular}}[b]{{@{{}}c@{{}}}}{stacked}\end{{tabular}}"


def _row(cells: Sequence[str]) -> str:
    text = " & ".join(cells)
    # A row that began with [ or * would be read as an argument of the command before it.
    return ("{}" if text.startswith(("[", "*")) else "") + text + r" \\"
