"""`evaluate`: from a submission to its report."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from mupeg_eval.editions.edition import Edition, find_edition
from mupeg_eval.editions.manifest import MANIFEST
from mupeg_eval.editions.official import splits_with_digest
from mupeg_eval.errors import InputError
from mupeg_eval.metrics.metric import MetricInput
from mupeg_eval.metrics.registry import METRICS
from mupeg_eval.reports.report import Report
from mupeg_eval.scoring.baseline_scores import baselines_beside
from mupeg_eval.scoring.breakdown import Breakdown
from mupeg_eval.scoring.cautions import chance_cautions
from mupeg_eval.scoring.mot_target import MotTarget
from mupeg_eval.scoring.outcome import Outcome, score_submission
from mupeg_eval.scoring.target import Target
from mupeg_eval.submissions.method import Method
from mupeg_eval.submissions.reading import Source, Submission, open_submission
from mupeg_eval.tables.files import PathLike
from mupeg_eval.truth import read_truth


def evaluate(
    submission: Source,
    edition: PathLike | None = None,
    split: str | None = None,
    truth: PathLike | None = None,
    inputs: str | None = None,
    *,
    tracks: Source | None = None,
) -> Report:
    """Score a submission on one split.

    Args:
        submission: The path of a predictions.csv, a folder or a zip. Or rows in memory, with a
            `scene` and a `subject`, and optionally a `track`, `start` and `score`: dicts, a dict
            of columns, a DataFrame, or what `identify` returns.
        edition: The name of a bundled edition, or a built edition's folder. The default is the one
            that method.toml names.
        split: The split to score on. The default is method.toml's, or else `"pair"`, or
            `"street"` on an edition of real scenes.
        truth: One split's truth folder, in place of `edition` and `split`. Or, to score tracks
            alone, a MOTChallenge sequence's folder or zip, or a folder of them.
        inputs: The tier: `"video"`, `"masks"`, `"boxes"` or `"pose"`. The default is
            method.toml's, or else `"video"`.
        tracks: With rows in memory, the method's own boxes: rows with `scene`, `frame`, `track`,
            `left`, `top`, `width` and `height`, or the path of a tracker's files.

    Returns:
        The scores with their intervals, beside chance, the best control and the baselines.

    Raises:
        InputError: The edition or split is unknown, the submission was made on another, or its
            rows have faults. The message lists the first faults by line.

    Example:
        >>> from mupeg_eval import evaluate
        >>> from mupeg_eval.editions import bundled_folder
        >>> from mupeg_eval.truth import read_people
        >>> people = read_people(bundled_folder("open-mini") / "truth" / "pair")
        >>> in_front = [person for person in people if person.layer == "front"]
        >>> rows = [{"scene": person.scene, "subject": person.subject} for person in in_front]
        >>> report = evaluate(rows, "open-mini", "pair")
        >>> report.subject.accuracy, report.group.accuracy
        (0.5, 0.0)
    """
    submitted = open_submission(submission, tracks, inputs)
    target = find_target(submitted.method, edition, split, truth)
    checked = target.read(submitted)
    report = make_report(checked, score_submission(checked, target.truth), target)
    return replace(report, baselines=baselines_beside(report))


def stated_editions(runs: Iterable[Path]) -> list[str]:
    """The editions that the runs' method.toml name. A pipe has none, and is left unread."""
    methods = (open_submission(run).method for run in runs if run.is_dir() or run.is_file())
    return list(dict.fromkeys(method.edition for method in methods if method.edition))


def find_target(
    method: Method, edition: PathLike | None, split: str | None, truth: PathLike | None
) -> Target:
    """What to score against. Arguments win over what the method states."""
    if truth is not None:
        if edition is not None:
            raise InputError("both an edition and a truth folder are given. Give only one.")
        if sequences := MotTarget.at(truth):
            return sequences
        return _folder_target(method if method.digest else Method(), truth)
    edition = edition or method.edition
    if edition is None:
        raise InputError("there is nothing to score against. Give --edition or --truth.")
    found = find_edition(edition)
    return Target.of(found, split or method.split or found.default_split)


def _folder_target(attested: Method, path: PathLike) -> Target:
    """A truth folder, traced to its edition by where it lies, or else by its digest."""
    truth = read_truth(path)
    folder = Path(path).resolve()
    if folder.parent.name == "truth" and (folder.parents[1] / MANIFEST).is_file():
        edition = find_edition(folder.parents[1])
        footage = edition.footage(folder.name)
        return Target(truth, attested.edition, attested.split, footage, (edition, folder.name))
    origins = [
        (Edition.bundled(name), split)
        for name, split in splits_with_digest(truth.digest)
        if attested.edition in (None, name) and attested.split in (None, split)
    ]
    origin = origins[0] if len(origins) == 1 and not attested.footage else None
    return Target(truth, attested.edition, attested.split, None, origin)


def make_report(submission: Submission, outcome: Outcome, target: Target) -> Report:
    """Count an outcome, and compute every registered metric that applies."""
    truth = target.truth
    given = MetricInput(truth, submission, outcome.overlaps, outcome.levels, target.design)
    results = {metric.name: metric.compute(given) for metric in METRICS}
    report = Report(
        submission.method.name,
        submission.inputs,
        target.edition,
        target.split,
        truth.digest,
        unanswered=outcome.unanswered,
        untracked=outcome.untracked,
        agreement=outcome.agreement,
        metrics={name: result for name, result in results.items() if result is not None},
        notes=submission.notes + target.notes,
        **target.floor_fields(chance_cautions(outcome, truth, target.design)),
    )
    return Breakdown(outcome, truth, target.design).fill(report) if outcome.names_people else report
