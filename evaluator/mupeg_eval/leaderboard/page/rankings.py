"""A board's tables for the page: their columns, and the terms that each must explain."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from mupeg_eval.leaderboard.listing import remarks
from mupeg_eval.leaderboard.page.terms import COLUMNS, MARKS
from mupeg_eval.leaderboard.standings import Board, Standing
from mupeg_eval.metrics import tracking
from mupeg_eval.reports.figures import (
    SCORE_NAMED,
    Figure,
    Score,
    chances_of,
    ranking_scores,
    slice_scores,
)
from mupeg_eval.reports.floor import Control
from mupeg_eval.reports.scores import Scores

_GAP_HEADING = "against the leader"


def _agreement(report: Scores) -> Figure | None:
    share = report.agreement.share if report.agreement else None
    return None if share is None else Figure(share)


_AGREEMENT = Score("agreement", "windows agree", _agreement)


@dataclass(frozen=True)
class Ranking:
    """One table. Its first score ranks the standings, and is the one that their gaps are in."""

    kind: str  # recognition or tracking
    caption: str
    standings: list[Standing]
    scores: list[Score]
    chances: dict[str, float]  # by a score's key
    control: Control | None = None

    def verdict(self, standing: Standing) -> str:
        """How the entry stands against the leader, in words."""
        if standing is self.standings[0]:
            return "the leader" if len(self.standings) > 1 else "the only entry"
        if standing.gap is None:
            return "too few scenes to tell"
        return "worse" if standing.gap.distinct else "cannot be told apart"

    @property
    def terms(self) -> dict[str, str]:
        """The definition of each column, mark and row that the table has, by its text."""
        headings: dict[str, list[str]] = {}
        for score in self.scores:
            headings.setdefault(_column_of(score), []).append(score.heading)
        first, *others = ((", ".join(names), COLUMNS[key][1]) for key, names in headings.items())
        rank = COLUMNS["rank" if self.kind == "recognition" else "tracker-rank"][1]
        columns = [("#", rank), first, (_GAP_HEADING, COLUMNS["gap"][1]), *others]
        shown = [mark for standing in self.standings for mark in self.marks(standing)]
        shown += ["best control"] * bool(self.control) + ["chance"] * bool(self.chances)
        # A mark may begin with a count.
        marks = {mark: MARKS[mark] for text in shown if (mark := text.lstrip("0123456789 "))}
        return {**dict(columns), "training data": COLUMNS["training"][1], **marks}

    def marks(self, standing: Standing) -> list[str]:
        """What a reader should know beside the entry's name."""
        applying = remarks(standing, recognition=self.kind == "recognition")
        return ["baseline", *applying] if standing.entry.baseline else applying


def hint_of(score: Score) -> str:
    """A few words to go under the score's heading."""
    return COLUMNS[_column_of(score)][0]


def _column_of(score: Score) -> str:
    return score.key.partition(":")[0]


def rankings_of(board: Board) -> list[Ranking]:
    """The table of its recognisers and that of its trackers, as far as it has them."""
    rankings = [_recognition(board)] if board.recognisers else []
    if board.trackers:
        scores = [SCORE_NAMED[field] for field in tracking.METRIC.columns.values()]
        caption = "Tracking: how well people are found and followed, whatever they are called"
        rankings.append(Ranking("tracking", caption, board.trackers, scores, {}))
    return rankings


def _recognition(board: Board) -> Ranking:
    reports = [standing.report for standing in board.recognisers]
    leader = reports[0]
    first, second = ranking_scores(leader)
    scores = [second, *(SCORE_NAMED[key] for key in ("behind", "located", "window"))]
    for of_kind in map(partial(slice_scores, reports=reports), ("direction", "scenario")):
        scores += of_kind if len(of_kind) > 1 else []
    filled = [score for score in (*scores, _AGREEMENT) if _has_figures(score, reports)]
    chances, control = chances_of(leader), board.floor.best_control
    return Ranking(
        "recognition", _caption(leader), board.recognisers, [first, *filled], chances, control
    )


def _has_figures(score: Score, reports: Sequence[Scores]) -> bool:
    return any(map(score.read, reports))


def _caption(report: Scores) -> str:
    if report.open_set:
        people, enrolled = report.open_set.people, report.open_set.dir_1.total
        return f"Recognition among strangers: {people:,} people, of whom {enrolled:,} are enrolled"
    people, scenes = (count.total if count else 0 for count in (report.subject, report.group))
    return f"Recognition: {people:,} people to name in {scenes:,} scenes"
