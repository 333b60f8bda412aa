"""The leaderboard as a static page that needs no network, and shows one board at a time."""

import re
from collections.abc import Sequence
from itertools import groupby
from operator import attrgetter
from pathlib import Path
from typing import NamedTuple

from mupeg_eval import __version__
from mupeg_eval.editions import SHARED_RECORDING
from mupeg_eval.leaderboard.listing import label_of, render_boards
from mupeg_eval.leaderboard.page.rankings import hint_of, rankings_of
from mupeg_eval.leaderboard.page.terms import COLUMNS, MARKS, describe_baseline, describe_split
from mupeg_eval.leaderboard.published import PUBLISHED
from mupeg_eval.leaderboard.standings import Board
from mupeg_eval.outputs.atomic import atomic_text
from mupeg_eval.outputs.destination import Destination
from mupeg_eval.reports.floor import chance_text
from mupeg_eval.reports.pages import templates_in
from mupeg_eval.reports.plot import draw_dir, draw_overlap, has_dir_curve, window_axis
from mupeg_eval.reports.report_tables import describe_board
from mupeg_eval.reports.styles import percent
from mupeg_eval.tiers import TIER_NAMED

_PLOTTED = 7  # the best entries of a board; more lines could not be told apart
_PLOT_CAPTIONS = {
    "dir": "The share of enrolled people who are named, as more false names are accepted.",
    "overlap": "The share of 25-frame windows that are answered rightly, by how much the "
    "person's box overlaps another person's. Bars are 95% intervals.",
    "visibility": "The share of 25-frame windows that are answered rightly, by how much of the "
    "person can be seen. Bars are 95% intervals.",
}


class _Plot(NamedTuple):
    file: str
    caption: str


def write_page(boards: Sequence[Board], folder: Path, force: bool = False) -> Path:
    """Write index.html, its plots and leaderboard.json, and return the page's path."""
    with Destination(folder, "mupeg leaderboard", force, ["index.html"]).draft() as draft:
        _write_files(boards, draft)
    return folder / "index.html"


def _write_files(boards: Sequence[Board], folder: Path) -> None:
    entries = (standing.entry for board in boards for standing in board.standings)
    baselines = sorted({entry.name for entry in entries if entry.baseline})
    environment = templates_in(Path(__file__).parent)
    environment.filters.update(percent=percent, chance=chance_text, anchor=_anchor, hint=hint_of)
    environment.filters.update(rankings=rankings_of, split_description=describe_split)
    environment.tests["address"] = _is_address
    environment.globals.update(
        baselines={name: text for name in baselines if (text := describe_baseline(name))},
        columns=COLUMNS,
        marks=MARKS,
        shared_recording=SHARED_RECORDING,
        tiers=TIER_NAMED,
    )
    html = environment.get_template("page.html").render(
        boards=boards,
        editions=[list(group) for _, group in groupby(boards, attrgetter("edition"))],
        plots={_anchor(board): _draw_plots(board, folder) for board in boards},
        published=PUBLISHED,
        version=__version__,
    )
    with atomic_text(folder / "leaderboard.json") as stream:
        stream.write(render_boards(boards, "json") + "\n")
    with atomic_text(folder / "index.html") as stream:
        stream.write(html)


def _draw_plots(board: Board, folder: Path) -> list[_Plot]:
    """Draw the plots for which the board has a line."""
    named = [(label_of(standing), standing.report) for standing in board.recognisers]
    with_dir = [(name, report) for name, report in named if has_dir_curve(report)]
    with_windows = [(name, report) for name, report in named if window_axis(report)]
    plots = []
    for draw, entries in ((draw_dir, with_dir), (draw_overlap, with_windows)):
        if entries:
            best = entries[0][1]
            kind = "dir" if draw is draw_dir else str(window_axis(best))
            plots.append(_Plot(f"{kind}-{_anchor(board)}.svg", _PLOT_CAPTIONS[kind]))
            draw(entries[:_PLOTTED], describe_board(best), folder / plots[-1].file)
    return plots


def _anchor(board: Board) -> str:
    return re.sub(r"[^\w-]", "-", f"{board.edition}-{board.split}-{board.inputs}", flags=re.ASCII)


def _is_address(link: str) -> bool:
    """Only web addresses become links; `javascript:` and the like stay text."""
    return re.fullmatch(r"https?://\S+", link) is not None
