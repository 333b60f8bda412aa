"""The paired difference between two methods on one split."""

from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

from mupeg_eval.errors import InputError
from mupeg_eval.metrics.counts import Correctness
from mupeg_eval.metrics.intervals import difference_interval
from mupeg_eval.metrics.open_set.claims import DIR_HEADINGS, Claims
from mupeg_eval.metrics.open_set.intervals import DirEstimator
from mupeg_eval.metrics.tracking import TrackingDifference, paired_differences
from mupeg_eval.reports.comparison import Comparison, Difference
from mupeg_eval.reports.report_tables import label
from mupeg_eval.scoring.baseline_scores import baseline_folders, missing_baseline, names_baseline
from mupeg_eval.scoring.cautions import chance_cautions
from mupeg_eval.scoring.evaluation import find_target
from mupeg_eval.scoring.outcome import Outcome, score_submission
from mupeg_eval.scoring.target import Target
from mupeg_eval.submissions.method import Method
from mupeg_eval.submissions.reading import Source, SubmissionFiles, open_submission
from mupeg_eval.tables.files import PathLike


class ScoredSide(NamedTuple):
    """What a submission got right, with the notes and cautions on it."""

    outcome: Outcome
    notes: tuple[str, ...]
    cautions: list[str]


def paired_difference(a: Correctness, b: Correctness, target: Target) -> Difference:
    """A's accuracy less B's, on the same items."""
    a_correct, total = a.by_scene(target.design.scenes)
    b_correct, _ = b.by_scene(target.design.scenes)
    gain = a_correct - b_correct
    low, high = difference_interval(target.design, gain, total)
    difference = float(gain.sum() / total.sum())
    distinct = low > 0 or high < 0
    return Difference(target.count(a), target.count(b), difference, low, high, distinct)


def compare(
    a: Source,
    b: Source,
    edition: PathLike | None = None,
    split: str | None = None,
    truth: PathLike | None = None,
    inputs: str | None = None,
) -> Comparison:
    """Test whether two methods differ, pairing their answers scene by scene.

    Args:
        a: The first submission, in any form that `evaluate` takes. Where no such file exists, it
            may be a bundled baseline's name, such as `"gei"`.
        b: The second submission or baseline, on the same split.
        edition: The name of a bundled edition, or a built edition's folder. The default is the one
            that method.toml names.
        split: The split to score on. The default is method.toml's, or else as in `evaluate`.
        truth: One split's truth folder, in place of `edition` and `split`.
        inputs: The tier: `"video"`, `"masks"`, `"boxes"` or `"pose"`. The default is
            method.toml's, or else `"video"`. A bundled baseline keeps its own.

    Returns:
        A's score less B's, with its 95% interval, at every level that both have. Tracking
        scores are compared too if both have tracks of their own, with or without predictions.

    Raises:
        InputError: `evaluate` would refuse a submission, a baseline has no entry on the split,
            or the two have no score in common.

    Example:
        >>> from mupeg_eval import compare
        >>> from mupeg_eval.editions import bundled_folder
        >>> from mupeg_eval.truth import read_people
        >>> people = read_people(bundled_folder("open-mini") / "truth" / "pair")
        >>> everyone = [vars(person) for person in people]
        >>> in_front = [row for row in everyone if row["layer"] == "front"]
        >>> comparison = compare(everyone, in_front, "open-mini")
        >>> comparison.levels["subject"].difference
        0.5
        >>> comparison.verdict
        'A is better at subject level.'
    """
    opened = [
        None if names_baseline(run) else open_submission(run, inputs=inputs) for run in (a, b)
    ]
    methods = [files.method for files in opened if files] or [Method()]
    method = methods[0] if methods[0].edition else methods[-1]
    target = find_target(method, edition, split, truth)
    first = opened[0] or _open_baseline(str(a), target)
    second = opened[1] or _open_baseline(str(b), target)
    a_scored, b_scored = score_side(first, target, "A"), score_side(second, target, "B")
    levels = recognition_differences(a_scored.outcome, b_scored.outcome, target)
    tracking = None
    if a_scored.outcome.overlaps is not None and b_scored.outcome.overlaps is not None:
        overlaps = a_scored.outcome.overlaps, b_scored.outcome.overlaps
        tracking = paired_differences(*overlaps, target.design)
    if levels:
        verdict = _recognition_verdict(levels)
    elif tracking:
        verdict = _tracking_verdict(tracking["hota"])
    else:
        raise InputError(
            f"{first.name} and {second.name} have no score in common. Give two submissions that "
            "both name enrolled people, or that both have tracks of their own."
        )
    if first.inputs != second.inputs:
        verdict += f" They had different inputs: A {first.inputs}, B {second.inputs}."
    return Comparison(
        first.method.name or first.name,
        second.method.name or second.name,
        levels,
        verdict,
        a_scored.notes + b_scored.notes + target.notes,
        tracking,
        **target.floor_fields(a_scored.cautions + b_scored.cautions),
    )


def _open_baseline(name: str, target: Target) -> SubmissionFiles:
    folders = baseline_folders(target.origin)
    if (folder := folders.get(name.lower())) is None:
        where = " ".join(filter(None, [target.edition, target.split])) or "this truth"
        raise missing_baseline(name, where, folders)
    files = open_submission(folder)
    shown = label(files.method.name, baseline=True)
    return replace(files, name=shown, method=replace(files.method, name=shown))


def recognition_differences(a: Outcome, b: Outcome, target: Target) -> dict[str, Difference]:
    """A's score less B's at every level that both have."""
    levels = {}
    if a.claims is not None and b.claims is not None and target.truth.enrolled.any():
        levels = {
            level: dir_difference(a.claims, b.claims, level, target) for level in DIR_HEADINGS
        }
    return levels | {
        level: paired_difference(correctness, b.levels[level], target)
        for level, correctness in a.levels.items()
        if level in b.levels and len(correctness.right)
    }


def dir_difference(a: Claims, b: Claims, level: str, target: Target) -> Difference:
    """A's DIR less B's, each at its own threshold."""
    estimator = DirEstimator(target.truth)
    difference, low, high = estimator.difference(a, b, level)
    counts = estimator.count(a, level), estimator.count(b, level)
    return Difference(*counts, difference, low, high, distinct=low > 0 or high < 0)


def _recognition_verdict(levels: Mapping[str, Difference]) -> str:
    if "subject" in levels:
        return _verdict(levels["subject"], "at subject level")
    return " ".join(_verdict(levels[level], f"by {name}") for level, name in DIR_HEADINGS.items())


def _tracking_verdict(hota: TrackingDifference) -> str:
    if hota.low is None:
        return "A and B cannot be told apart by HOTA: too few scenes or subjects give no interval."
    return _verdict(hota, "by HOTA")


def _verdict(paired: Difference | TrackingDifference, measure: str) -> str:
    if not paired.distinct:
        return f"A and B cannot be told apart {measure}."
    return f"{'A' if paired.difference > 0 else 'B'} is better {measure}."


def score_side(submitted: SubmissionFiles, target: Target, letter: str) -> ScoredSide:
    """Read and score a submission that is to be compared, as A or B."""
    submission = target.read(submitted)
    outcome = score_submission(submission, target.truth)
    notes = submission.notes
    # On an open split, a scene without a row says that nobody in it is known.
    if outcome.unanswered and "subject" in outcome.levels:
        notes += (f"Scenes without an answer, counted as wrong: {outcome.unanswered:,}.",)
    notes = tuple(f"{submitted.name}: {note}" for note in notes)
    cautions = chance_cautions(outcome, target.truth, target.design, letter)
    return ScoredSide(outcome, notes, cautions)
