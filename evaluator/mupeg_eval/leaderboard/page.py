"""The leaderboard as a static page that needs no network."""

import re
from collections.abc import Sequence
from itertools import groupby
from pathlib import Path

from mupeg_eval import __version__
from mupeg_eval.editions import SHARED_RECORDING
from mupeg_eval.leaderboard.listing import (
    label_of,
    main_chances,
    main_counts,
    remarks,
    render_boards,
)
from mupeg_eval.leaderboard.published import PUBLISHED
from mupeg_eval.leaderboard.standings import Board
from mupeg_eval.metrics.tracking import SCORES
from mupeg_eval.outputs.atomic import atomic_text
from mupeg_eval.outputs.destination import Destination
from mupeg_eval.reports.floor import chance_text
from mupeg_eval.reports.pages import templates_in
from mupeg_eval.reports.plot import draw_dir, draw_overlap
from mupeg_eval.reports.report_tables import describe_board
from mupeg_eval.reports.styles import percent

_PLOTTED = 7  # the best entries of a board; more lines could not be told apart


def write_page(boards: Sequence[Board], folder: Path, force: bool = False) -> Path:
    """Write index.html, its plots and leaderboard.json, and return the page's path."""
    with Destination(folder, "mupeg leaderboard", force, ["index.html"]).draft() as draft:
        _write_files(boards, draft)
    return folder / "index.html"


def _write_files(boards: Sequence[Board], folder: Path) -> None:
    plots = {_anchor(board): _draw_plots(board, folder) for board in boards}
    editions = [list(group) for _, group in groupby(boards, lambda board: board.edition)]
    environment = templates_in(Path(__file__).parent)
    environment.filters.update(percent=percent, chance=chance_text, anchor=_anchor, remarks=remarks)
    environment.filters.update(main_counts=main_counts, main_chances=main_chances)
    environment.tests["address"] = _is_address
    html = environment.get_template("page.html").render(
        boards=boards,
        editions=editions,
        shared_recording=SHARED_RECORDING,
        plots=plots,
        tracking_scores=SCORES,
        published=PUBLISHED,
        version=__version__,
    )
    with atomic_text(folder / "leaderboard.json") as stream:
        stream.write(render_boards(boards, "json") + "\n")
    with atomic_text(folder / "index.html") as stream:
        stream.write(html)


def _draw_plots(board: Board, folder: Path) -> dict[str, str]:
    """Draw the plots that the board has figures for. Returns what each file shows."""
    named = [(label_of(standing), standing.report) for standing in board.recognisers]
    with_dir = [
        (name, report) for name, report in named if report.open_set and report.open_set.curve
    ]
    with_windows = [(name, report) for name, report in named if report.overlap]
    plots = {}
    for prefix, draw, entries, description in (
        ("dir", draw_dir, with_dir, "DIR against false alarms"),
        ("overlap", draw_overlap, with_windows, "Window accuracy by overlap"),
    ):
        if entries:
            file = f"{prefix}-{_anchor(board)}.svg"
            draw(entries[:_PLOTTED], describe_board(entries[0][1]), folder / file)
            plots[file] = description
    return plots


def _anchor(board: Board) -> str:
    return re.sub(r"[^\w-]", "-", f"{board.edition}-{board.split}-{board.inputs}")


def _is_address(link: str) -> bool:
    """Only web addresses become links; `javascript:` and the like stay text."""
    return re.fullmatch(r"https?://\S+", link) is not None
