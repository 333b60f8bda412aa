"""A board: the entries of one edition, split and tier, in order and paired with their leader."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from operator import attrgetter

from mupeg_eval.leaderboard.entries import Entry
from mupeg_eval.reports.comparison import Gap
from mupeg_eval.reports.figures import ranking_scores
from mupeg_eval.reports.floor import Floor
from mupeg_eval.reports.report import Report
from mupeg_eval.scoring.gaps import ScoredRun, gap_between, score_run
from mupeg_eval.scoring.stored_scores import Result
from mupeg_eval.scoring.target import Target

TUNING_PREFIX = "dev_"  # of a split that is for tuning

_RankingKey = Callable[[Report], tuple[float, ...]]  # empty for a report that is not ranked


@dataclass(frozen=True)
class Standing:
    """An entry's place on a board."""

    entry: Entry
    report: Report
    rank: int
    gap: Gap | None  # the leader's score less this one; None for the leader, or without a test

    @property
    def level_with_leader(self) -> bool:
        """Whether its paired interval against the leader includes 0."""
        return self.gap is not None and not self.gap.distinct

    @property
    def at_chance(self) -> bool:
        """Whether the interval of its main score reaches down to chance."""
        score, chance = self.report.main_score, self.report.chance
        return score is not None and chance is not None and not score.beats(chance)


@dataclass(frozen=True)
class Board:
    """The entries of one edition, split and tier, best first. One entry may be in both lists."""

    edition: str
    split: str
    inputs: str
    recognisers: list[Standing]
    trackers: list[Standing]
    floor: Floor
    title: str  # what the edition's recipe calls it
    simulated: bool
    stored: bool  # the scores were read from the package, and not computed in this run

    @property
    def standings(self) -> list[Standing]:
        """Each entry once."""
        only_tracking = [standing for standing in self.trackers if not standing.report.main_score]
        return self.recognisers + only_tracking


def score_board(entries: Sequence[Entry], target: Target) -> dict[str, Result]:
    """Score one tier's entries, by name, and pair each with the best recogniser and tracker."""
    runs = {entry.name: score_run(entry.submitted, target) for entry in entries}
    main_score = ranking_scores(next(iter(runs.values())).report)[0].key
    gaps = _gaps(runs, _recognition_key, main_score, target)
    tracking_gaps = _gaps(runs, _tracking_key, "hota", target)
    return {
        name: Result(run.report, gaps.get(name), tracking_gaps.get(name))
        for name, run in runs.items()
    }


def _gaps(
    runs: Mapping[str, ScoredRun], key: _RankingKey, score: str, target: Target
) -> dict[str, Gap | None]:
    ranked = list(_ranks({name: run.report for name, run in runs.items()}, key))
    return {name: gap_between(runs[ranked[0]], runs[name], score, target) for name in ranked[1:]}


def rank_entries(
    entries: Sequence[Entry], results: Mapping[str, Result], floor: Floor
) -> tuple[list[Standing], list[Standing]]:
    """The standings of the recognisers and of the trackers. Their reports take this floor."""
    control, shared = floor.best_control, floor.shared_recording
    by_name = {entry.name: entry for entry in entries}
    reports = {
        name: replace(results[name].report, best_control=control, shared_recording=shared)
        for name in by_name
    }

    def standings(key: _RankingKey, gap_of: Callable[[Result], Gap | None]) -> list[Standing]:
        return [
            Standing(by_name[name], reports[name], rank, gap_of(results[name]))
            for name, rank in _ranks(reports, key).items()
        ]

    return (
        standings(_recognition_key, attrgetter("gap")),
        standings(_tracking_key, attrgetter("tracking_gap")),
    )


def _ranks(reports: Mapping[str, Report], key: _RankingKey) -> dict[str, int]:
    """The ranked reports' names, highest key first. Equal keys share a rank."""
    keys = {name: found for name, report in reports.items() if (found := key(report))}
    names = sorted(keys, key=keys.__getitem__, reverse=True)
    ordered = [keys[name] for name in names]
    return {name: ordered.index(keys[name]) + 1 for name in names}


def _recognition_key(report: Report) -> tuple[float, ...]:
    if report.open_set:
        return report.open_set.dir_1.correct, report.open_set.dir_10.correct
    if report.subject and report.group:
        return report.subject.correct, report.group.correct
    return ()


def _tracking_key(report: Report) -> tuple[float, ...]:
    return (report.tracking.hota,) if report.tracking else ()
