"""Several runs on one split, each scored once, and the paired gap between any two of them."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from mupeg_eval.arrays import Floats
from mupeg_eval.metrics.open_set.claims import DIR_HEADINGS
from mupeg_eval.metrics.tracking import TrackingDifference, replicated_difference, replicated_scores
from mupeg_eval.reports.comparison import Difference, Gap
from mupeg_eval.reports.report import Report
from mupeg_eval.scoring.comparison import dir_difference, paired_difference
from mupeg_eval.scoring.evaluation import make_report
from mupeg_eval.scoring.outcome import Outcome, score_submission
from mupeg_eval.scoring.target import Target
from mupeg_eval.submissions.reading import SubmissionFiles


@dataclass(frozen=True, eq=False)
class ScoredRun:
    """A report, and as much of what lies behind it as pairing needs."""

    report: Report
    outcome: Outcome
    tracking: Mapping[str, Floats]  # each score on all the scenes, and then without each scene


def score_run(submitted: SubmissionFiles, target: Target) -> ScoredRun:
    """Read and score a submission."""
    submission = target.read(submitted)
    outcome = score_submission(submission, target.truth)
    report = make_report(submission, outcome, target)
    tracking: Mapping[str, Floats] = {}
    if outcome.overlaps is not None:
        tracking, _ = replicated_scores(outcome.overlaps, target.design.scenes)
    # Boxes and windows are dropped, since all the runs of a split are held at once.
    return ScoredRun(report, replace(outcome, overlaps=None, windows=None), tracking)


def gap_between(a: ScoredRun, b: ScoredRun, score: str, target: Target) -> Gap | None:
    """A's less B's, for a score by its key. None where there is no paired interval."""
    paired = _paired(a, b, score, target)
    if paired is None or paired.low is None or paired.high is None:
        return None
    return Gap(paired.difference, paired.low, paired.high, bool(paired.distinct))


def _paired(
    a: ScoredRun, b: ScoredRun, score: str, target: Target
) -> Difference | TrackingDifference | None:
    truth, first, second = target.truth, a.outcome, b.outcome
    if score in a.tracking and score in b.tracking and truth.tracks is not None:
        values = a.tracking[score], b.tracking[score]
        return replicated_difference(*values, truth.tracks, target.design)
    if score in DIR_HEADINGS and first.claims and second.claims and truth.enrolled.any():
        return dir_difference(first.claims, second.claims, score, target)
    if score in first.levels and score in second.levels and len(first.levels[score].right):
        return paired_difference(first.levels[score], second.levels[score], target)
    return None
