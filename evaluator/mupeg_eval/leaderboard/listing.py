"""The boards as tables and as JSON."""

from collections.abc import Sequence
from dataclasses import asdict, replace

from mupeg_eval.leaderboard.standings import Board, Standing
from mupeg_eval.metrics import tracking
from mupeg_eval.metrics.chance import dir_chances
from mupeg_eval.metrics.counts import Count
from mupeg_eval.metrics.open_set.claims import DIR_HEADINGS
from mupeg_eval.reports.floor import chance_text, floor_json, floor_remarks
from mupeg_eval.reports.report import Report
from mupeg_eval.reports.report_tables import (
    BEHIND_HEADING,
    control_label,
    describe_board,
    label,
    metric_table,
    open_set_footer,
)
from mupeg_eval.reports.styles import Content, TextTable, count_cell, render, to_json

STORED_NOTE = (
    "Boards of baselines alone show the scores that the package stores, whose files are unchanged. "
    "--fresh scores them again."
)
_BEHIND = BEHIND_HEADING.one_line()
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


def remarks(standing: Standing) -> list[str]:
    """What a reader should know beside the entry's scores."""
    applies = {
        "level with the leader": standing.level_with_leader,
        "no better than chance": standing.at_chance,
        "outside data": standing.entry.submitted.method.uses_outside_data,
        f"{standing.report.unanswered} unanswered": bool(
            standing.report.unanswered and not standing.report.open_set
        ),
        f"{standing.report.untracked} without tracks": bool(
            standing.report.untracked and standing.report.main_score
        ),
    }
    return [remark for remark, holds in applies.items() if holds]


def main_counts(report: Report) -> dict[str, Count | None]:
    """The two scores that rank an entry, by heading, with the person behind between them."""
    first, second = ("subject", report.subject), ("group", report.group)
    if open_set := report.open_set:
        first = DIR_HEADINGS["dir_1"], open_set.dir_1
        second = DIR_HEADINGS["dir_10"], open_set.dir_10
    behind = [(_BEHIND, report.behind)] if report.behind else []
    return dict([first, *behind, second])


def main_chances(report: Report) -> dict[str, float | None]:
    """Chance for the two scores that rank an entry, by heading."""
    if report.open_set is None:
        return {"subject": report.chance, "group": report.group_chance}
    chances = dir_chances(report.chance or 0, report.open_set.people)
    return {DIR_HEADINGS[level]: chance for level, chance in chances.items()}


def _recogniser_table(board: Board) -> TextTable:
    leader = board.recognisers[0].report
    columns = [*main_counts(leader), "located"]
    rows: list[list[Content]] = [
        [
            str(standing.rank),
            label_of(standing),
            tuple(remarks(standing)),
            *map(count_cell, [*main_counts(standing.report).values(), standing.report.located]),
        ]
        for standing in board.recognisers
    ]
    if control := board.floor.best_control:
        blanks = [""] * (len(columns) - 1)
        rows.append(["", control_label(control), "", count_cell(control.subject), *blanks])
    chances = {column: chance_text(chance) for column, chance in main_chances(leader).items()}
    rows.append(["", "chance", "", *(chances.get(column, "") for column in columns)])

    footer = open_set_footer(leader.open_set) if leader.open_set else []
    if any(standing.level_with_leader for standing in board.recognisers):
        footer.append(_LEVEL_WITH_LEADER)
    kind = "Open-set identification" if leader.open_set else "Accuracy"
    headings = [BEHIND_HEADING if column == _BEHIND else column for column in columns]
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
