"""Plots: window accuracy against overlap (the paper's Figure 7), and DIR against false alarms."""

import textwrap
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import cycle, product
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from mupeg_eval.errors import InputError, printable
from mupeg_eval.metrics.chance import dir_chance_at
from mupeg_eval.metrics.counts import Count
from mupeg_eval.metrics.open_set import OpenSet
from mupeg_eval.metrics.open_set.claims import FALSE_ALARM_PERCENT
from mupeg_eval.outputs.destination import Destination
from mupeg_eval.reports.report_tables import BIN_LABELS, NamedScores
from mupeg_eval.reports.scores import Scores

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.lines import Line2D

NOTHING_TO_PLOT = (
    "there are no window scores to plot. They need rows with a track and a start, "
    "tracks to go with them, and a truth that has boxes."
)
_LINE_LENGTH = 60  # characters of a title or a name that fit the figure's width
# In inches.
_WIDTH = 6.4
_HEIGHT = 3.9
_LEGEND_ROW = 0.25
_DPI = 130
_DODGE = 0.4  # of a bin: curves stand side by side, so that intervals do not hide each other
_LATEST_FIRST_RATE = 0.5  # per cent; the axis of false alarms always shows 1%
_CHANCE_POINTS = 200
_LINE_FORMATS = ["o-", "s--", "^:"]
_COLOURS = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#444444"]
_METADATA_BY_SUFFIX = {".png": {}, ".svg": {"Date": None}, ".pdf": {"CreationDate": None}}
_SETTINGS: dict[Any, Any] = {
    "text.parse_math": False,  # a $ in a name is just a $
    "text.usetex": False,
    "font.size": 11,
    "svg.fonttype": "none",
    "svg.hashsalt": "mupeg",
}


def plot_overlap(named: NamedScores, title: str, path: Path, force: bool = False) -> None:
    """Draw the plot at `path`, replacing only an earlier plot unless `force` is given."""
    with Destination(path.parent, f"--plot {path.name}", force).draft() as draft:
        draw_overlap(named, title, draft / path.name)


def plot_dir(named: NamedScores, title: str, path: Path, force: bool = False) -> None:
    """As `plot_overlap`, for the DIR against false alarms."""
    with Destination(path.parent, f"--plot {path.name}", force).draft() as draft:
        draw_dir(named, title, draft / path.name)


def window_axis(report: Scores) -> str | None:
    """`overlap` or, where nobody meets anybody, `visibility`. None if neither gives a line."""
    for axis in ("overlap", "visibility"):
        if sum(count.total > 0 for count in getattr(report, axis) or ()) > 1:
            return axis
    return None


def draw_overlap(named: NamedScores, title: str, path: Path) -> None:
    """A line for each report's window accuracy along the first one's `window_axis`."""
    if not named[0][1].overlap:
        raise InputError(NOTHING_TO_PLOT)
    kind = window_axis(named[0][1]) or "overlap"
    curves = [(name, bins) for name, report in named if (bins := getattr(report, kind))]
    with _figure(path, title, [name for name, _ in curves]) as (axes, lines):
        lines += _draw_curves(axes, [bins for _, bins in curves])
        _label_overlap_axes(axes, kind, [count.total for count in curves[0][1]])


def has_dir_curve(report: Scores) -> bool:
    """Whether `draw_dir` has a line to draw for the report."""
    return report.open_set is not None and bool(report.open_set.curve)


def draw_dir(named: NamedScores, title: str, path: Path) -> None:
    """One line for each report with open-set scores, with intervals at 1% and 10%, and chance."""
    curves = [(name, report.open_set) for name, report in named if report.open_set]
    first = named[0][1]
    if first.open_set is None or not first.open_set.curve:
        raise InputError("there is no DIR to plot. It needs predictions, and enrolled people.")
    people = first.open_set.people
    # A logarithmic axis has no 0, so it starts where not even one false claim is allowed.
    least_rate = min(50 / people, _LATEST_FIRST_RATE)
    with _figure(path, title, [*(name for name, _ in curves), "chance"]) as (axes, lines):
        styles = cycle(product(_LINE_FORMATS, _COLOURS))
        for (_, open_set), (line_format, colour) in zip(curves, styles, strict=False):
            lines += _draw_dir_curve(axes, open_set, least_rate, line_format, colour)
        rates = np.geomspace(least_rate, 100, _CHANCE_POINTS)
        chance = dir_chance_at(first.chance or 0, people, np.floor(rates * people / 100))
        lines += axes.plot(rates, 100 * chance, ":", color="grey", clip_on=False)
        axes.set(xscale="log", xlim=(least_rate, 100))
        axes.xaxis.set_major_formatter("{x:g}")
        axes.set(xlabel="False alarms, % of all people", ylabel="DIR, % of enrolled people")
        axes.grid(axis="x", alpha=0.3)


def _draw_dir_curve(
    axes: "Axes", open_set: OpenSet, least_rate: float, line_format: str, colour: str
) -> list["Line2D"]:
    marker, line_style = line_format[0], line_format[1:]
    for level, rate in FALSE_ALARM_PERCENT.items():
        count = getattr(open_set, level)
        axes.vlines(rate, 100 * count.low, 100 * count.high, colors=colour, alpha=0.45)
        axes.plot(rate, 100 * count.accuracy, marker, color=colour, markersize=5, clip_on=False)
    points = 100 * np.array(open_set.curve)
    rates, shares = points[points[:, 0] <= 100].T
    rates = np.append(np.maximum(rates, least_rate), 100)
    shares = np.append(shares, shares[-1])
    return axes.step(rates, shares, line_style, where="post", color=colour, clip_on=False)


@contextmanager
def _figure(path: Path, title: str, names: list[str]) -> Iterator[tuple["Axes", list["Line2D"]]]:
    """Axes in per cent, and a list for each name's line. The figure is saved at the end."""
    if path.suffix.lower() not in _METADATA_BY_SUFFIX:
        raise InputError(
            f"{printable(path.name)}: end the name in {', '.join(_METADATA_BY_SUFFIX)}."
        )
    try:
        import matplotlib
        from matplotlib.figure import Figure
    except ModuleNotFoundError:
        raise InputError("plots need Matplotlib. Run: pip install matplotlib") from None

    with matplotlib.rc_context(_SETTINGS):
        title, *names = (textwrap.fill(printable(text), _LINE_LENGTH) for text in (title, *names))
        legend_rows = sum(len(name.splitlines()) for name in names)
        figure = Figure(figsize=(_WIDTH, _HEIGHT + _LEGEND_ROW * legend_rows), layout="constrained")
        axes = figure.add_subplot()
        lines: list[Line2D] = []
        yield axes, lines
        axes.set_ylim(0, 100)
        axes.set_title(title, fontsize=11, pad=10)
        axes.grid(axis="y", alpha=0.3)
        axes.spines[["top", "right"]].set_visible(False)
        legend = figure.legend(lines, ["-"] * len(names), loc="outside lower left", frameon=False)
        # Set afterwards, since Matplotlib may drop a label that starts with an underscore.
        for text, name in zip(legend.get_texts(), names, strict=True):
            text.set_text(name)
        figure.savefig(path, dpi=_DPI, metadata=_METADATA_BY_SUFFIX[path.suffix.lower()])


def _draw_curves(axes: "Axes", curves: list[list[Count]]) -> list["Line2D"]:
    styles = cycle(product(_LINE_FORMATS, _COLOURS))
    lines = []
    for index, (bins, (line_format, colour)) in enumerate(zip(curves, styles, strict=False)):
        shares = np.array([[count.accuracy, count.low, count.high] for count in bins], float)
        accuracy, low, high = 100 * shares.T
        x = np.arange(len(bins)) + _DODGE * ((index + 0.5) / len(curves) - 0.5)
        axes.vlines(x, low, high, colors=colour, alpha=0.45)
        lines += axes.plot(x, accuracy, line_format, color=colour, markersize=5, clip_on=False)
    return lines


def _label_overlap_axes(axes: "Axes", kind: str, windows: list[int]) -> None:
    ticks = [f"{label}\n({total})" for label, total in zip(BIN_LABELS, windows, strict=True)]
    axes.set_xticks(range(len(ticks)), ticks, fontsize=9)
    axes.set(xlim=(-0.5, len(ticks) - 0.5))
    axes.set(xlabel=f"{kind.capitalize()}, % (number of windows)", ylabel="Window accuracy, %")
