"""Lays a report out as tables: the paper's first, then whatever else it has."""

from collections.abc import Iterator, Sequence
from typing import Any

from mupeg_eval.metrics.chance import dir_chances
from mupeg_eval.metrics.counts import Count
from mupeg_eval.metrics.metric import Metric
from mupeg_eval.metrics.open_set import OpenSet
from mupeg_eval.metrics.open_set.claims import DIR_HEADINGS, allowed_false_claims
from mupeg_eval.metrics.registry import METRICS
from mupeg_eval.reports.figures import metric_figure
from mupeg_eval.reports.floor import Control, Floor, chance_text, floor_remarks
from mupeg_eval.reports.scores import Scores
from mupeg_eval.reports.styles import ABSENT, Cell, TextTable, count_cell, percent
from mupeg_eval.tiers import TIER_NAMED

NamedScores = Sequence[tuple[str, Scores]]
BIN_LABELS = [f"{low}-{low + 10}" for low in range(0, 100, 10)]
BEHIND_HEADING = Cell("person", "behind")
_BEHIND = ("layer", "behind")
_QUOTED_BASELINES = 2  # the best; more would make the tables wider than a screen


def label(name: str | None, baseline: bool) -> str:
    """A method's name as tables show it."""
    return (name or "submission") + (" (baseline)" if baseline else "")


def control_label(control: Control) -> str:
    """The best control's name as tables show it."""
    return f"{control.name} (best control)"


def with_baselines(report: Scores) -> NamedScores:
    """The report, and then the baselines that are shown beside it."""
    quoted = report.baselines[:_QUOTED_BASELINES]
    named = [(label(baseline.name, baseline=True), baseline) for baseline in quoted]
    return [(label(report.name, baseline=False), report), *named]


def describe_split(report: Scores) -> str:
    """The edition and split, as far as they are known."""
    edition = report.edition
    if report.shared_recording:
        edition = f"{edition} (shared recording)" if edition else "shared recording"
    split = report.split and f"split {report.split}"
    return ", ".join(filter(None, [edition, split]))


def describe_board(report: Scores) -> str:
    """The edition, split and tier, as far as they are known."""
    tier = f"tier {TIER_NAMED[report.inputs].label}"
    return ", ".join(filter(None, [describe_split(report), tier]))


def report_tables(report: Scores) -> list[TextTable]:
    """Every table that the report has figures for."""
    named = with_baselines(report)
    metrics = [metric for metric in METRICS if metric.name in report.metrics]
    tables = []
    if report.subject:
        recognisers = [(name, scores) for name, scores in named if scores.subject]
        tables += [_main_table(recognisers), _people_table(recognisers)]
    if report.open_set:
        recognisers = [(name, scores) for name, scores in named if scores.open_set]
        tables += [_open_set_table(recognisers, report.open_set), _people_table(recognisers)]
    tables += [metric_table(metric, named) for metric in metrics if not metric.scores_tracks]
    if report.window:
        tables += [_bin_table(named, "overlap"), _bin_table(named, "visibility")]
    tables += [metric_table(metric, named) for metric in metrics if metric.scores_tracks]
    return [table for table in tables if len(table.headers) > 1]


def _main_table(named: NamedScores) -> TextTable:
    """The paper's table, by direction and scenario, with the person behind and the floor."""
    report = named[0][1]
    slices = [_BEHIND] if report.behind else []
    slices += _slices_of(report, "direction", "scenario")
    headers: list[str | Cell] = [
        "method",
        "level",
        "global",
        *(_slice_heading(*column) for column in slices),
    ]
    rows: list[list[str | Cell]] = [
        [
            name if level == "subject" else "",
            level,
            count_cell(getattr(scores, level)),
            *(count_cell(_slice_count(scores, kind, value, level)) for kind, value in slices),
        ]
        for name, scores in named
        for level in ("subject", "group")
    ]
    rows += [[*row, *[""] * len(slices)] for row in _floor_rows(report)]
    title = f"Accuracy, % [95% interval]: {describe_board(report)}"
    footer = _main_footer(report) + floor_remarks(report)
    return TextTable(title, headers, rows, text_columns=2, footer=footer)


def _open_set_table(named: NamedScores, open_set: OpenSet) -> TextTable:
    """The DIR at both thresholds, over all the enrolled people and for each slice of them."""
    report = named[0][1]
    slices = [_BEHIND] if report.behind else []
    slices += _person_slices(report)
    headers: list[str | Cell] = [
        "method",
        "score",
        "global",
        *(_slice_heading(*column) for column in slices),
    ]
    rows: list[list[str | Cell]] = [
        [
            name if level == "dir_1" else "",
            heading,
            count_cell(getattr(scores.open_set, level)),
            *(count_cell(_slice_count(scores, kind, value, level)) for kind, value in slices),
        ]
        for name, scores in named
        for level, heading in DIR_HEADINGS.items()
    ]
    rows += [[*row, *[""] * len(slices)] for row in _open_floor_rows(report, open_set.people)]
    title = f"Open-set identification, % [95% interval]: {describe_board(report)}"
    footer = [*open_set_footer(open_set), *_agreement_footer(report), *floor_remarks(report)]
    return TextTable(title, headers, rows, text_columns=2, footer=footer)


def _open_floor_rows(floor: Floor, people: int) -> Iterator[list[str | Cell]]:
    if control := floor.best_control:
        yield [control_label(control), DIR_HEADINGS["dir_1"], count_cell(control.subject)]
    for level, chance in dir_chances(floor.chance or 0, people).items():
        yield ["chance" if level == "dir_1" else "", DIR_HEADINGS[level], chance_text(chance)]


def open_set_footer(open_set: OpenSet) -> list[str]:
    """What the DIR is, and how many people and false claims it rests on."""
    allowed = [allowed_false_claims(open_set.people, level) for level in DIR_HEADINGS]
    return [
        "DIR is the share of enrolled people who are named, at a threshold that limits false "
        "alarms.",
        f"People: {open_set.people:,}, of whom enrolled: {open_set.dir_1.total:,}. "
        f"False claims allowed: {allowed[0]:,} at 1%, {allowed[1]:,} at 10%.",
    ]


def _slice_heading(kind: str, value: str) -> Cell:
    return BEHIND_HEADING if (kind, value) == _BEHIND else Cell(value, kind)


def _floor_rows(floor: Floor) -> Iterator[list[str | Cell]]:
    if control := floor.best_control:
        yield [control_label(control), "subject", count_cell(control.subject)]
    yield ["chance", "subject", chance_text(floor.chance)]
    yield ["", "group", chance_text(floor.group_chance)]


def _main_footer(report: Scores) -> list[str]:
    people, scenes = (count.total if count else 0 for count in (report.subject, report.group))
    sizes = f"People: {people:,}. Scenes: {scenes:,}, of which unanswered: {report.unanswered:,}."
    return [sizes, *_agreement_footer(report)]


def _agreement_footer(report: Scores) -> list[str]:
    if not report.agreement or not report.agreement.tracks:
        return []
    return [
        f"All windows agree on {percent(report.agreement.share)}% "
        f"of the {report.agreement.tracks:,} tracks that have several."
    ]


def _person_slices(report: Scores) -> list[tuple[str, str]]:
    """Without the person behind, who has a column of their own."""
    slices = _slices_of(report, "condition", "layer", "view")
    return [column for column in slices if column != _BEHIND]


def _slices_of(report: Scores, *kinds: str) -> list[tuple[str, str]]:
    """Each kind with each of its values, such as ("direction", "same")."""
    return [(kind, value) for kind in kinds for value in getattr(report, kind) or ()]


def _slice_count(report: Scores, kind: str, value: str, level: str = "subject") -> Count | None:
    slices = getattr(report, kind) or {}
    return getattr(slices.get(value), level, None)


def _people_table(named: NamedScores) -> TextTable:
    report = named[0][1]
    levels = [level for level in ("located", "window") if getattr(report, level)]
    slices = [] if report.open_set else _person_slices(report)
    rows: list[list[str | Cell]] = [
        [
            name,
            *(count_cell(_slice_count(scores, kind, value)) for kind, value in slices),
            *(count_cell(getattr(scores, level)) for level in levels),
        ]
        for name, scores in named
    ]
    headers: list[str | Cell] = ["method", *(Cell(value, kind) for kind, value in slices), *levels]
    whose = "of the enrolled people, at no threshold" if report.open_set else "by person"
    return TextTable(f"Accuracy {whose}, % [95% interval]", headers, rows)


def _bin_table(named: NamedScores, kind: str) -> TextTable:
    binned = [(name, bins) for name, scores in named if (bins := getattr(scores, kind))]
    rows = [
        [span, f"{counts[0].total:,}", *(count_cell(count).one_line() for count in counts)]
        for span, *counts in zip(BIN_LABELS, *(bins for _, bins in binned), strict=True)
    ]
    headers = [f"{kind}, %", "windows", *(name for name, _ in binned)]
    return TextTable(f"Window accuracy by {kind}, % [95% interval]", headers, rows)


def metric_table(metric: Metric[Any], named: NamedScores) -> TextTable:
    """A row for each method that has the metric. The first one must."""
    scored = [(name, scores) for name, scores in named if metric.name in scores.metrics]
    title = _metric_title(metric, scored[0][1])
    # The title states the terms, such as the gallery's size. Scores on others do not belong.
    scored = [(name, scores) for name, scores in scored if _metric_title(metric, scores) == title]
    rows: list[list[str | Cell]] = []
    for name, scores in scored:
        figures = [metric_figure(metric.name, field, scores) for field in metric.columns.values()]
        rows.append([name, *(figure.cell() if figure else ABSENT for figure in figures)])
    footer = [
        f"{name} has no tracks in {scores.untracked:,} scenes, whose people count as missed."
        for name, scores in scored
        if metric.scores_tracks and scores.untracked
    ]
    return TextTable(title, ["method", *metric.columns], rows, footer=footer)


def _metric_title(metric: Metric[Any], scores: Scores) -> str:
    return metric.title.format(board=describe_board(scores), **vars(scores.metrics[metric.name]))
