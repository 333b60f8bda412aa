"""A report's scores by name, each read in one form, for tables that set reports side by side."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from operator import attrgetter

from mupeg_eval.metrics.chance import dir_chances
from mupeg_eval.metrics.counts import Count
from mupeg_eval.metrics.open_set.claims import DIR_HEADINGS
from mupeg_eval.metrics.registry import METRICS
from mupeg_eval.reports.scores import Scores
from mupeg_eval.reports.styles import Cell, interval_cell

SLICE_KINDS = ("direction", "scenario", "condition", "layer", "view")


@dataclass(frozen=True)
class Figure:
    """A share with its 95% interval, if it has one, or a whole number such as the switches."""

    value: float
    low: float | None = None
    high: float | None = None
    count: Count | None = None
    is_share: bool = True

    @classmethod
    def of_count(cls, count: Count | None) -> "Figure | None":
        """None where there was nothing to count."""
        if count is None or count.accuracy is None:
            return None
        return cls(count.accuracy, count.low, count.high, count)

    def cell(self) -> Cell:
        """As tables show it."""
        if not self.is_share:
            return Cell(f"{self.value:,}")
        return interval_cell(self.value, self.low, self.high)


@dataclass(frozen=True)
class Score:
    """A column of a table: its key, as in the JSON, its heading, and how a report gives it."""

    key: str
    heading: str
    read: Callable[[Scores], Figure | None]


def metric_figure(name: str, field: str, report: Scores) -> Figure | None:
    """One field of a metric. A share's interval, if it has one, is in FIELD_low and FIELD_high."""
    result = report.metrics.get(name)
    value = getattr(result, field, None)
    if value is None or isinstance(value, Count):
        return Figure.of_count(value)
    low, high = (getattr(result, f"{field}_{end}", None) for end in ("low", "high"))
    return Figure(value, low, high, is_share=not isinstance(value, int))


def _counted(key: str, heading: str, read: Callable[[Scores], Count | None]) -> Score:
    return Score(key, heading, lambda report: Figure.of_count(read(report)))


def _dir_count(level: str, report: Scores) -> Count | None:
    return getattr(report.open_set, level, None)


def _slice_count(kind: str, value: str, report: Scores) -> Count | None:
    part = (getattr(report, kind) or {}).get(value)
    return None if part is None else getattr(part, "main_score", part.subject)


_SCORES = [
    *(_counted(level, level, attrgetter(level)) for level in ("subject", "group")),
    *(_counted(level, text, partial(_dir_count, level)) for level, text in DIR_HEADINGS.items()),
    _counted("behind", "person behind", attrgetter("behind")),
    *(_counted(level, level, attrgetter(level)) for level in ("located", "window")),
    *(
        Score(field, heading, partial(metric_figure, metric.name, field))
        for metric in METRICS
        for heading, field in metric.columns.items()
    ),
]
SCORE_NAMED = {score.key: score for score in _SCORES}


def slice_scores(kind: str, reports: Iterable[Scores]) -> list[Score]:
    """The main score for each value of one of `SLICE_KINDS`, such as each scenario."""
    values = dict.fromkeys(value for report in reports for value in getattr(report, kind) or ())
    return [
        _counted(f"{kind}:{value}", value, partial(_slice_count, kind, value)) for value in values
    ]


def ranking_scores(report: Scores) -> tuple[Score, Score]:
    """The score that ranks recognisers on the report's split, and the one that breaks ties."""
    first, second = DIR_HEADINGS if report.is_open else ("subject", "group")
    return SCORE_NAMED[first], SCORE_NAMED[second]


def chances_of(report: Scores) -> dict[str, float]:
    """What random guesses get at the two ranking scores, by key. Empty for tracks alone."""
    if report.chance is None or report.main_score is None:
        return {}
    if report.open_set:
        return dir_chances(report.chance, report.open_set.people)
    return {"subject": report.chance, "group": report.group_chance or 0.0}
