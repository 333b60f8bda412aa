"""The paper's validation experiment: does compositing alone change a method's accuracy?"""

import tempfile
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np

from mupeg_eval.arrays import Ints
from mupeg_eval.editions import bundled_editions
from mupeg_eval.errors import InputError, quoted
from mupeg_eval.metrics.counts import Correctness
from mupeg_eval.reports.comparison import Comparison, Difference
from mupeg_eval.scoring.comparison import paired_difference, score_side
from mupeg_eval.scoring.evaluation import find_target
from mupeg_eval.scoring.outcome import Outcome
from mupeg_eval.submissions.reading import Source, SubmissionFiles, open_submission
from mupeg_eval.tables.files import PathLike
from mupeg_eval.truth import Truth


def names_submissions(first: str, second: str) -> bool:
    """Whether two arguments are submissions, rather than a baseline and an edition."""
    is_edition = second in bundled_editions() or Path(second, "manifest.json").is_file()
    return not is_edition and (Path(first).exists() or Path(second).exists())


def validate_by_running(run: Callable[[str, Path], None], edition: str, inputs: str) -> Comparison:
    """`run(split, folder)` writes the method's submission for a split."""
    _check_tier(inputs)
    with tempfile.TemporaryDirectory() as scratch:
        original, solo = Path(scratch, "original"), Path(scratch, "solo")
        for folder in (original, solo):
            run(folder.name, folder)
        # Notes would name these folders, and advise on files that the user did not write.
        return replace(validate(original, solo, edition), notes=())


def _check_tier(inputs: str) -> None:
    if inputs in ("masks", "pose"):
        raise InputError(
            f"in tier {inputs}, original and solo are the same input, so comparing them shows "
            "nothing. Validate with a method of tier video or boxes."
        )


def validate(
    original: Source, solo: Source, edition: PathLike | None = None, inputs: str | None = None
) -> Comparison:
    """Test whether compositing alone changes a method's accuracy, as the paper's validation does.

    `original` holds single walks as they were recorded, and `solo` the same walks cut out and
    pasted. The two submissions are paired walk by walk.

    Args:
        original: The method's submission for `original`, in any form that `evaluate` takes.
        solo: The same method's submission for `solo`.
        edition: The name of a bundled edition, or a built edition's folder. The default is the one
            that the first submission's method.toml names.
        inputs: The tier, `"video"` or `"boxes"`. The default is method.toml's, or else `"video"`.

    Returns:
        The difference at subject level, in which A is `solo` and B is `original`.

    Raises:
        InputError: The submissions are swapped or state different methods, the tier is `masks`,
            in which the two splits are the same input, or `evaluate` would refuse one.

    Example:
        >>> from mupeg_eval import validate
        >>> from mupeg_eval.editions import bundled_folder
        >>> from mupeg_eval.truth import read_people
        >>> def true_answers(split):
        ...     people = read_people(bundled_folder("open-mini") / "truth" / split)
        ...     return [{"scene": person.scene, "subject": person.subject} for person in people]
        >>> result = validate(true_answers("original"), true_answers("solo"), "open-mini")
        >>> result.levels["subject"].difference
        0.0
    """
    recorded, composited = (
        open_submission(original, inputs=inputs),
        open_submission(solo, inputs=inputs),
    )
    _check_pair(recorded, composited)
    original_target = find_target(recorded.method, edition, "original", None)
    solo_target = find_target(recorded.method, edition, "solo", None)
    on_original = score_side(recorded, original_target, "B")
    on_solo = score_side(composited, solo_target, "A")

    before = _subject_level(on_original.outcome, recorded)
    solo_person = _same_walks(original_target.truth, solo_target.truth)
    after = Correctness(
        before.scene, _subject_level(on_solo.outcome, composited).right[solo_person]
    )
    change = paired_difference(after, before, original_target)
    name = recorded.method.name or "the method"
    return Comparison(
        f"{name} on solo",
        f"{name} on original",
        {"subject": change},
        _verdict(change),
        on_original.notes + on_solo.notes + original_target.notes,
        **original_target.floor_fields(on_solo.cautions + on_original.cautions),
    )


def _subject_level(outcome: Outcome, submitted: SubmissionFiles) -> Correctness:
    if "subject" not in outcome.levels:
        raise InputError(
            f"{submitted.name} has no score at subject level, since it has only tracks or its "
            "split has strangers. Give predictions on closed splits."
        )
    return outcome.levels["subject"]


def _check_pair(recorded: SubmissionFiles, composited: SubmissionFiles) -> None:
    for submitted, split in ((recorded, "original"), (composited, "solo")):
        _check_tier(submitted.inputs)
        if submitted.method.split not in (None, split):
            raise InputError(
                f"{submitted.name} is for split {quoted(submitted.method.split or '')}, "
                f"not {split}. Give the submission for original first, then the one for solo."
            )
    if (recorded.method.name, recorded.inputs) != (composited.method.name, composited.inputs):
        raise InputError(
            f"{recorded.name} and {composited.name} state different names or inputs. "
            "Give one method's two submissions."
        )


def _verdict(change: Difference) -> str:
    if not change.distinct:
        return "No effect of compositing is found; the interval shows how large one could be."
    return f"Compositing {'raises' if change.difference > 0 else 'lowers'} this accuracy."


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
