"""Tables for the terminal, Markdown and LaTeX. Every cell is escaped here, and only here."""

import html
import json
import re
import textwrap
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Literal

from tabulate import tabulate

from mupeg_eval import __version__
from mupeg_eval.errors import InputError, printable, quoted
from mupeg_eval.metrics.counts import Count

STYLES = ("terminal", "markdown", "latex", "json")
ABSENT = "-"
SCREEN_WIDTH = 120  # characters; fixed, so that a report reads the same wherever it is printed
SCORED_BY = f"Scored by mupeg-bench {__version__}."

Mark = Literal["best", "level"]  # the best of a column, or one that cannot be told apart from it
_MARKS: dict[str, dict[Mark, str]] = {
    "terminal": {"best": "*{}", "level": "~{}"},
    "markdown": {"best": "**{}**", "level": "*{}*"},
    "latex": {"best": r"\textbf{{{}}}", "level": r"\underline{{{}}}"},
}
_TABULATE_FORMATS = {"terminal": "simple", "markdown": "pipe", "latex": "latex_raw"}


@dataclass(frozen=True)
class Cell:
    """A figure with its interval, or a heading with its kind, which a terminal puts below it."""

    text: str
    detail: str = ""
    mark: Mark | None = None

    def one_line(self) -> str:
        """The text with its detail beside it."""
        return f"{self.text} {self.detail}".strip()


Content = str | Cell | tuple[str, ...]  # a tuple is a list, which a terminal gives a line an item


@dataclass(frozen=True)
class TextTable:
    """A table in no style yet. Its first `text_columns` are aligned left, and the rest right."""

    title: str
    headers: Sequence[str | Cell]
    rows: Sequence[Sequence[Content]]
    text_columns: int = 1
    footer: Sequence[str] = ()


def percent(share: float | None) -> str:
    """A share in per cent, to one decimal and without the sign."""
    return ABSENT if share is None else f"{100 * share:.1f}"


def interval_cell(share: float, low: float | None, high: float | None) -> Cell:
    """A share above its interval, if it has one."""
    return Cell(percent(share), "" if low is None else f"[{percent(low)}, {percent(high)}]")


def count_cell(count: Count | None) -> Cell:
    """An accuracy above its interval."""
    if count is None or count.accuracy is None:
        return Cell(ABSENT)
    return interval_cell(count.accuracy, count.low, count.high)


def marked(escaped: str, mark: Mark | None, style: str) -> str:
    """A figure that is already escaped, with its mark as the style shows it."""
    return _MARKS[style][mark].format(escaped) if mark else escaped


def to_json(values: object) -> str:
    """JSON as every command prints it."""
    return json.dumps(values, indent=1, allow_nan=False)


def render(tables: Sequence[TextTable], style: str) -> str:
    """The tables in one style, with the version below the last."""
    if style not in _WRITERS:
        raise InputError(f"there is no format {quoted(style)}. Choose from {', '.join(STYLES)}.")
    if tables:
        footer = [*tables[-1].footer, SCORED_BY]
        tables = [*tables[:-1], replace(tables[-1], footer=footer)]
    return "\n\n".join(_WRITERS[style](table) for table in tables)


def _grid(table: TextTable, style: str, escape: Callable[[str], str]) -> str:
    def text(cell: Content) -> str:
        if isinstance(cell, str):
            return escape(printable(cell))
        if isinstance(cell, Cell):
            parts, separator = [marked(text(cell.text), cell.mark, style), text(cell.detail)], " "
        else:
            parts, separator = list(map(text, cell)), ", "
        return ("\n" if style == "terminal" else separator).join(filter(None, parts))

    return tabulate(
        [[text(cell) for cell in row] for row in table.rows],
        [text(cell) for cell in table.headers],
        tablefmt=_TABULATE_FORMATS[style],
        disable_numparse=True,
        colalign=[
            "left" if index < table.text_columns else "right" for index in range(len(table.headers))
        ],
    )


def _terminal(table: TextTable) -> str:
    grids = "\n\n".join(_terminal_grids(table))
    return "\n".join([_wrapped(table.title), "", grids, *map(_wrapped, table.footer)])


def _wrapped(text: str) -> str:
    return textwrap.fill(printable(text), SCREEN_WIDTH, break_on_hyphens=False)


def _terminal_grids(table: TextTable) -> list[str]:
    """A table that is wider than the screen goes on below, with its text columns repeated."""
    figures = range(table.text_columns, len(table.headers))
    whole = _grid(table, "terminal", str)
    if _fits(whole) or not figures:
        return [whole]
    blocks: list[list[int]] = [[]]
    # Columns of one kind, such as the scenarios, stay together if they can.
    for _, same_kind in groupby(figures, lambda column: _kind(table.headers[column])):
        group = list(same_kind)
        pieces = [group] if _fits(_part(table, group)) else [[column] for column in group]
        for piece in pieces:
            if blocks[-1] and not _fits(_part(table, blocks[-1] + piece)):
                blocks.append([])
            blocks[-1] += piece
    return [_part(table, block) for block in blocks]


def _kind(heading: str | Cell) -> str:
    return heading.detail if isinstance(heading, Cell) else ""


def _fits(grid: str) -> bool:
    return max(map(len, grid.splitlines())) <= SCREEN_WIDTH


def _part(table: TextTable, figures: list[int]) -> str:
    """The grid of some columns of figures, without the rows that are blank in all of them."""
    columns = [*range(table.text_columns), *figures]
    filled = [row for row in table.rows if any(row[column] for column in figures)]
    headers = [table.headers[column] for column in columns]
    rows = [[row[column] for column in columns] for row in filled or table.rows]
    return _grid(replace(table, headers=headers, rows=rows), "terminal", str)


# Markup, then what would make a link, a mention or an emoji. Brackets alone make nothing.
_MARKDOWN = re.compile(r"[\\`*_|~$#]|(?<=\])[(\[]|(?<=www)\.|@|:(?=\S)")


def markdown_text(text: str) -> str:
    """Text that Markdown shows as written."""
    return _MARKDOWN.sub(r"\\\g<0>", html.escape(text, quote=False))


def _markdown(table: TextTable) -> str:
    title, *footer = (markdown_text(printable(text)) for text in (table.title, *table.footer))
    return "\n\n".join([f"**{title}**", _grid(table, "markdown", markdown_text), *footer])


_LATEX = str.maketrans(
    {
        **{char: "\\" + char for char in "#$%&_{}"},
        "`": r"\textasciigrave{}",
        "\\": r"\textbackslash{}",
        "^": r"\textasciicircum{}",
        "~": r"\textasciitilde{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        '"': r"\texttt{\char34}",
    }
)


def latex_text(text: str) -> str:
    """Text whose ASCII characters LaTeX shows as written, without joining them into dashes."""
    return re.sub(r"([-',])(?=\1)", r"\1{}", text.translate(_LATEX))


def _latex(table: TextTable) -> str:
    caption = latex_text(printable(" ".join([table.title + ".", *table.footer])))
    # A row that began with [ or * would be read as an argument of the \\ before it.
    grid = re.sub(r"(?m)^ *(?=[\[*])", "{}", _grid(table, "latex", latex_text))
    return f"\\begin{{table}}\n\\caption{{{caption}}}\n{grid}\n\\end{{table}}"


_WRITERS = {"terminal": _terminal, "markdown": _markdown, "latex": _latex}
