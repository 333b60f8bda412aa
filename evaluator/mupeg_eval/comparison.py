"""Paired differences: two methods on one split, and one method on `original` and `solo`."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from typing import Any

import numpy as np

from mupeg_eval.arrays import Ints
from mupeg_eval.errors import InputError, quoted
from mupeg_eval.files import PathLike
from mupeg_eval.metrics.intervals import difference_interval
from mupeg_eval.outcome import Marks, judge
from mupeg_eval.render.comparison_table import comparison_table
from mupeg_eval.render.styles import render
from mupeg_eval.report import Count, to_json
from mupeg_eval.scoring import Target, find_target
from mupeg_eval.submission import Bundle, Source, open_bundle, read_submission
from mupeg_eval.truth import Truth


@dataclass(frozen=True)
class Difference:
    """`a`'s accuracy less `b`'s. They are `distinct` when its 95% interval leaves out 0."""

    a: Count
    b: Count
    difference: float
    low: float
    high: float
    distinct: bool


@dataclass(frozen=True)
class Comparison:
    a: str
    b: str
    levels: dict[str, Difference]
    verdict: str
    notes: tuple[str, ...] = field(default=(), compare=False)

    def to_dict(self) -> dict[str, Any]:
        levels = {level: asdict(difference) for level, difference in self.levels.items()}
        return {"a": self.a, "b": self.b, **levels, "verdict": self.verdict}

    def render(self, style: str = "terminal") -> str:
        if style == "json":
            return to_json(self.to_dict())
        return render([comparison_table(self)], style)

    def __str__(self) -> str:
        return self.render()


def paired_difference(a: Marks, b: Marks, target: Target) -> Difference:
    (a_correct, total), (b_correct, _) = (marks.by_scene(target.casts.scenes) for marks in (a, b))
    gain = a_correct - b_correct
    low, high = difference_interval(target.casts, gain, total)
    difference = float(gain.sum() / total.sum())
    return Difference(target.count(a), target.count(b), difference, low, high, low > 0 or high < 0)


def compare(
    a: Source,
    b: Source,
    edition: PathLike | None = None,
    split: str | None = None,
    truth: PathLike | None = None,
    inputs: str | None = None,
) -> Comparison:
    """A less B at every level that both have. The other arguments are those of `evaluate`."""
    first, second = open_bundle(a, inputs=inputs), open_bundle(b, inputs=inputs)
    target = find_target((first if first.method.edition else second).method, edition, split, truth)
    (a_levels, a_notes), (b_levels, b_notes) = (_mark(it, target) for it in (first, second))
    levels = {
        level: paired_difference(marks, b_levels[level], target)
        for level, marks in a_levels.items()
        if level in b_levels and len(marks.right)
    }
    lead = levels["subject"]
    verdict = "A and B cannot be told apart at subject level."
    if lead.distinct:
        verdict = f"{'A' if lead.difference > 0 else 'B'} is better at subject level."
    if first.inputs != second.inputs:
        verdict += f" They had different inputs: A {first.inputs}, B {second.inputs}."
    names = [bundle.method.name or bundle.name for bundle in (first, second)]
    return Comparison(names[0], names[1], levels, verdict, a_notes + b_notes)


def check_validation_tier(inputs: str) -> None:
    if inputs == "masks":
        raise InputError(
            "in tier masks, original and solo are the same input, so comparing them shows "
            "nothing. Validate with a method of tier video or boxes."
        )


def validate(
    original: Source, solo: Source, edition: PathLike | None = None, inputs: str | None = None
) -> Comparison:
    """Does compositing alone change a method's accuracy? A is `solo`, and B `original`."""
    recorded, composited = open_bundle(original, inputs=inputs), open_bundle(solo, inputs=inputs)
    for bundle, split in ((recorded, "original"), (composited, "solo")):
        check_validation_tier(bundle.inputs)
        if bundle.method.split not in (None, split):
            raise InputError(
                f"{bundle.name} is for split {quoted(bundle.method.split or '')}, not {split}. "
                "Give the submission for original first, then the one for solo."
            )
    if (recorded.method.name, recorded.inputs) != (composited.method.name, composited.inputs):
        raise InputError(
            f"{recorded.name} and {composited.name} state different names or inputs. "
            "Give one method's two submissions."
        )
    before = find_target(recorded.method, edition, "original", None)
    after = find_target(recorded.method, edition, "solo", None)
    (b_levels, b_notes), (a_levels, a_notes) = _mark(recorded, before), _mark(composited, after)
    right = a_levels["subject"].right[_same_walks(before.truth, after.truth)]
    marks = b_levels["subject"]
    change = paired_difference(Marks(marks.scene, right), marks, before)
    if change.distinct:
        verdict = f"Compositing {'raises' if change.difference > 0 else 'lowers'} this accuracy."
    else:
        verdict = "No effect of compositing is found; the interval shows how large one could be."
    name = recorded.method.name or "the method"
    levels = {"subject": change}
    return Comparison(f"{name} on solo", f"{name} on original", levels, verdict, b_notes + a_notes)


def _mark(bundle: Bundle, target: Target) -> tuple[Mapping[str, Marks], tuple[str, ...]]:
    submission = read_submission(bundle, target.truth)
    outcome = judge(submission, target.truth)
    if not outcome.levels:
        raise InputError(
            f"{bundle.name} has only tracks, and tracking scores have no interval. "
            "Add predictions.csv, or evaluate each submission alone."
        )
    notes = submission.notes
    if outcome.unanswered:
        notes += (f"Scenes without an answer, counted as wrong: {outcome.unanswered:,}.",)
    return outcome.levels, tuple(f"{bundle.name}: {note}" for note in notes)


def _same_walks(first: Truth, second: Truth) -> Ints:
    """For each person of `first`, the person of `second` who is the same recording."""
    wanted = [(person.subject, person.walk) for person in first.people]
    index = {(person.subject, person.walk): row for row, person in enumerate(second.people)}
    if len(index) != len(second.people) or sorted(wanted) != sorted(index):
        raise InputError(
            "original and solo do not hold the same walks, once each, by the `walk` column of "
            "people.csv. Build the edition again."
        )
    return np.array([index[walk] for walk in wanted], np.int64)
