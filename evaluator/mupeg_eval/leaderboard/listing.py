"""The boards as tables and as JSON."""

from collections.abc import Sequence
from dataclasses import asdict, replace

from mupeg_eval.leaderboard.standings import Board, Standing
from mupeg_eval.metrics import tracking
from mupeg_eval.reports.figures import SCORE_NAMED, Score, chances_of, ranking_scores
from mupeg_eval.reports.floor import chance_text, floor_json, floor_remarks
from mupeg_eval.reports.report_tables import (
    BEHIND_HEADING,
    control_label,
    describe_board,
    label,
    metric_table,
    open_set_footer,
)
from mupeg_eval.reports.styles import ABSENT, Content, TextTable, count_cell, render, to_json

STORED_NOTE = (
    "Boards of baselines alone show the scores that the package stores, whose files are unchanged. "
    "--fresh scores them again."
)
_BEHIND = SCORE_NAMED["behind"]
_LEVEL_WITH_LEADER = (
    "Level with the leader: the 95% interval of their paired difference includes 0."
)
_TRACKER_RANKING = replace(tracking.METRIC, title="Trackers by HOTA, % [95% interval]: {board}")


def render_boards(boards: Sequence[Board], style: str) -> str:
    """All the boards as `terminal`, `markdown`, `latex` or `json` text."""
    if style == "json":
        return to_json(
            [_as_json(standing, board) for board in boards for standing in board.standings]
        )
    tables = []
    for board in boards:
        if board.recognisers:
            tables.append(_recogniser_table(board))
        if board.trackers:
            named = [(label_of(standing), standing.report) for standing in board.trackers]
            tables.append(metric_table(_TRACKER_RANKING, named))
    return render(tables, style) or "There are no entries yet. Add one with `mupeg submit`."


def label_of(standing: Standing) -> str:
    """The entry's name, marked if it is a baseline."""
    return label(standing.entry.name, standing.entry.baseline)


def remarks(standing: Standing, recognition: bool = True) -> list[str]:
    """What a reader should know beside the entry's scores, at recognition or at tracking."""
    report = standing.report
    applies = {
        "no better than chance": recognition and standing.at_chance,
        "outside data": standing.entry.submitted.method.uses_outside_data,
        f"{report.unanswered} unanswered": recognition and report.unanswered and not report.is_open,
        f"{report.untracked} without tracks": report.untracked,
    }
    return [remark for remark, holds in applies.items() if holds]


def _recogniser_row(standing: Standing, scores: Sequence[Score]) -> list[Content]:
    level = ["level with the leader"] if standing.level_with_leader else []
    figures = [score.read(standing.report) for score in scores]
    cells = [figure.cell() if figure else ABSENT for figure in figures]
    return [str(standing.rank), label_of(standing), (*level, *remarks(standing)), *cells]


def _recogniser_table(board: Board) -> TextTable:
    leader = board.recognisers[0].report
    first, second = ranking_scores(leader)
    scores = [first, *([_BEHIND] if leader.behind else []), second, SCORE_NAMED["located"]]
    rows = [_recogniser_row(standing, scores) for standing in board.recognisers]
    if control := board.floor.best_control:
        blanks = [""] * (len(scores) - 1)
        rows.append(["", control_label(control), "", count_cell(control.subject), *blanks])
    chances = {key: chance_text(chance) for key, chance in chances_of(leader).items()}
    rows.append(["", "chance", "", *(chances.get(score.key, "") for score in scores)])

    footer = open_set_footer(leader.open_set) if leader.open_set else []
    if any(standing.level_with_leader for standing in board.recognisers):
        footer.append(_LEVEL_WITH_LEADER)
    kind = "Open-set identification" if leader.open_set else "Accuracy"
    headings = [BEHIND_HEADING if score is _BEHIND else score.heading for score in scores]
    return TextTable(
        f"{kind}, % [95% interval]: {describe_board(leader)}",
        ["rank", "method", "remarks", *headings],
        rows,
        text_columns=3,
        footer=footer + floor_remarks(board.floor),
    )


def _as_json(standing: Standing, board: Board) -> dict[str, object]:
    entry, method = standing.entry, standing.entry.submitted.method
    return {
        "name": entry.name,
        "inputs": method.inputs,
        "edition": entry.edition,
        "split": entry.split,
        "rank": standing.rank,
        "level_with_leader": standing.level_with_leader,
        "gap": standing.gap and asdict(standing.gap),
        "stored": board.stored,
        "baseline": entry.baseline,
        "training": method.training,
        "outside_data": method.uses_outside_data,
        "link": method.link,
        "behind": asdict(behind) if (behind := standing.report.behind) else None,
        **floor_json(standing.report),
        "report": standing.report.to_dict(),
    }
