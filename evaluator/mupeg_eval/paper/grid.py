"""The rows and columns of a table of results, in no format yet."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from mupeg_eval.errors import InputError, quoted
from mupeg_eval.metrics import retrieval
from mupeg_eval.paper.runs import Collection, MethodKey, SplitRuns
from mupeg_eval.reports.figures import (
    SCORE_NAMED,
    SLICE_KINDS,
    Figure,
    Score,
    chances_of,
    ranking_scores,
    slice_scores,
)
from mupeg_eval.reports.floor import chance_text
from mupeg_eval.reports.styles import ABSENT, Cell, Mark
from mupeg_eval.scoring.gaps import gap_between
from mupeg_eval.tiers import TIER_NAMED

CONTROL, CHANCE = "best control", "chance"
SHARED_MARK = "†"
_FOR_TRACKERS = ("hota", "idf1", "mota")


@dataclass(frozen=True, eq=False)
class Column:
    """One score on one split: each method's figure, and the marks of the best in each tier."""

    split: SplitRuns
    score: Score
    figures: dict[MethodKey, Figure]
    marks: dict[MethodKey, Mark] = field(default_factory=dict)
    untested: bool = False  # a best is marked, but this score has no paired test

    @property
    def group(self) -> str:
        """The heading that the split's columns share."""
        shared = SHARED_MARK if self.split.target.floor.shared_recording else ""
        return ", ".join(filter(None, [self.split.edition + shared, self.split.split]))

    @property
    def floor(self) -> dict[str, Figure]:
        """What `CONTROL` and `CHANCE` get, as far as they are known for this score."""
        report = self.split.runs[next(iter(self.figures))].report
        figures = {}
        if report.best_control and self.score is ranking_scores(report)[0]:
            figures[CONTROL] = Figure.of_count(report.best_control.subject)
        if (chance := chances_of(report).get(self.score.key)) is not None:
            figures[CHANCE] = Figure(chance)
        return {name: figure for name, figure in figures.items() if figure}

    @property
    def gallery_sizes(self) -> list[int]:
        """For a retrieval score, the different numbers of gallery walks that its methods ranked."""
        if self.score.key not in retrieval.METRIC.columns.values():
            return []
        results = (self.split.runs[method].report.retrieval for method in self.figures)
        return sorted({result.walks for result in results if result})

    def cell(self, method: MethodKey) -> Cell:
        """A method's figure with its mark."""
        if method not in self.figures:
            return Cell(ABSENT)
        return replace(self.figures[method].cell(), mark=self.marks.get(method))

    def floor_cell(self, row: str) -> Cell:
        """The cell in the row of `CONTROL` or `CHANCE`."""
        if (figure := self.floor.get(row)) is None:
            return Cell("")
        return Cell(chance_text(figure.value)) if row == CHANCE else figure.cell()


@dataclass(frozen=True)
class Grid:
    """Methods, tier by tier, against scores, split by split."""

    methods: list[MethodKey]
    columns: list[Column]

    @property
    def splits(self) -> list[SplitRuns]:
        """Each split once."""
        return list(dict.fromkeys(column.split for column in self.columns))

    @property
    def floor_rows(self) -> list[str]:
        """Those of `CONTROL` and `CHANCE` that some column has."""
        known = {row for column in self.columns for row in column.floor}
        return [row for row in (CONTROL, CHANCE) if row in known]

    def with_columns(self, columns: list[Column]) -> "Grid":
        """Only these columns, and the methods that have a figure in one."""
        scored = {method for column in columns for method in column.figures}
        return Grid([method for method in self.methods if method in scored], columns)


def make_grid(collection: Collection, scores: Sequence[str] = ()) -> Grid:
    """The named scores, or else those that rank the runs, on each split that has them."""
    names = list(dict.fromkeys(map(_score_name, scores)))
    columns: list[Column] = []
    for name in names:
        if not any(any(_columns(split, [name])) for split in collection.splits):
            raise InputError(f"none of the runs has the score {name}. Leave it out.")
    for split in collection.splits:
        columns += map(_marked, _columns(split, names or _usual_scores(split)))
    if not columns:
        raise InputError("the runs have no score on these splits, since nobody is enrolled.")
    tiers = list(TIER_NAMED)
    methods = sorted(collection.methods, key=lambda method: tiers.index(method.tier))
    return Grid(methods, columns)


def _score_name(given: str) -> str:
    """A score may also be given by its heading, such as `rank-1` or `HOTA`."""
    keys = {score.heading.lower(): key for key, score in SCORE_NAMED.items()}
    name = keys.get(given.lower(), given.lower())
    if name not in SCORE_NAMED and name not in SLICE_KINDS:
        known = ", ".join([*SCORE_NAMED, *SLICE_KINDS])
        raise InputError(f"there is no score {quoted(given)}. Choose from {known}.")
    return name


def _usual_scores(split: SplitRuns) -> list[str]:
    reports = [run.report for run in split.runs.values()]
    names = [score.key for score in ranking_scores(reports[0])]
    if not all(report.main_score and report.main_score.total for report in reports):
        names += _FOR_TRACKERS
    return names


def _columns(split: SplitRuns, names: Sequence[str]) -> Iterator[Column]:
    reports = {method: run.report for method, run in split.runs.items()}
    for name in names:
        is_sliced = name in SLICE_KINDS
        for score in slice_scores(name, reports.values()) if is_sliced else [SCORE_NAMED[name]]:
            figures = {method: score.read(report) for method, report in reports.items()}
            if present := {method: figure for method, figure in figures.items() if figure}:
                yield Column(split, score, present)


def _marked(column: Column) -> Column:
    """Methods compete only within a tier, and a best needs another that is worse."""
    if len(column.gallery_sizes) > 1:  # a shorter list is easier to search
        return column
    marks: dict[MethodKey, Mark] = {}
    untested = False
    runs = column.split.runs
    for tier in TIER_NAMED:
        values = {
            method: figure.value
            for method, figure in column.figures.items()
            if method.tier == tier and figure.is_share
        }
        if len(set(values.values())) < 2:
            continue
        best = max(values, key=values.__getitem__)
        for method, value in values.items():
            if value == values[best]:
                marks[method] = "best"
                continue
            gap = gap_between(runs[best], runs[method], column.score.key, column.split.target)
            if gap is None:
                untested = True
            elif not gap.distinct:
                marks[method] = "level"
    return replace(column, marks=marks, untested=untested)
