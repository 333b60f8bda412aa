"""The sentences that go with a table of results, so that it can be read without the manual."""

from collections.abc import Iterable, Iterator, Mapping

from mupeg_eval.editions import SHARED_RECORDING
from mupeg_eval.paper.grid import CONTROL, SHARED_MARK, Grid
from mupeg_eval.paper.runs import SplitRuns
from mupeg_eval.reports.styles import Mark
from mupeg_eval.tiers import TIER_NAMED

TITLE = "Results in per cent, with 95% intervals"
_MEANINGS = {
    "subject": "Subject is the share of people who are named.",
    "group": "Group is the share of scenes in which everyone is named.",
    "dir_1": "DIR is the share of enrolled people who are named, at a rate of false alarms.",
    "located": "Located is the share of people who are named on their own track.",
    "window": "Window is the share of 25-frame windows that are answered rightly.",
    "switches": "Switches are counts.",
}
_MEANINGS["dir_10"] = _MEANINGS["dir_1"]


def table_notes(grid: Grid, mark_names: Mapping[Mark, str]) -> list[str]:
    """`mark_names` says how the format shows each mark, such as "Bold"."""
    sentences = [
        *_score_notes(grid),
        *_tier_notes(grid),
        *_mark_notes(grid, mark_names),
        *_control_notes(grid),
        *_edition_notes(grid.splits),
        *_gap_notes(grid),
    ]
    return list(dict.fromkeys(sentences))


def _listed(items: Iterable[str]) -> str:
    *others, last = dict.fromkeys(items)
    return f"{', '.join(others)} and {last}" if others else last


def _score_notes(grid: Grid) -> Iterator[str]:
    for column in grid.columns:
        kind, is_slice, _ = column.score.key.partition(":")
        if is_slice or kind == "behind":
            is_open = column.split.target.floor.is_open
            what = "the DIR at 1%" if is_open else "the share of people who are named"
            which = f"The columns by {kind} give" if is_slice else "For the person behind, it gives"
            yield f"{which} {what}."
        elif kind in _MEANINGS:
            yield _MEANINGS[kind]


def _tier_notes(grid: Grid) -> Iterator[str]:
    tiers = [TIER_NAMED[name] for name in dict.fromkeys(method.tier for method in grid.methods)]
    given = "; ".join(f"{tier.label} has {tier.given}" for tier in tiers)
    yield f"A tier is what a method was given: {given}."
    if len(tiers) > 1:
        yield "Scores of different tiers are not comparable."


def _mark_notes(grid: Grid, mark_names: Mapping[Mark, str]) -> Iterator[str]:
    marks = {mark for column in grid.columns for mark in column.marks.values()}
    if "best" in marks:
        yield f"{mark_names['best']}: the best of its tier."
    if "level" in marks:
        yield (
            f"{mark_names['level']}: cannot be told apart from the best, since the 95% interval "
            "of their paired difference includes 0."
        )
    if untested := [column.score.heading for column in grid.columns if column.untested]:
        yield f"Differences are not tested for {_listed(untested)}."
    for column in grid.columns:
        if len(sizes := column.gallery_sizes) > 1:
            yield (
                f"Retrieval on {column.split.name} is among {sizes[0]:,} to {sizes[-1]:,} gallery "
                "walks, depending on the method, so no best is marked."
            )
    if any(len(column.figures) < len(grid.methods) for column in grid.columns):
        yield "A dash stands where a method was not run, or has no such score."


def _control_notes(grid: Grid) -> Iterator[str]:
    splits_of: dict[str, list[str]] = {}
    for column in grid.columns:
        if (control := column.split.target.floor.best_control) and CONTROL in column.floor:
            splits_of.setdefault(control.name, []).append(column.split.name)
    if splits_of:
        named = "; ".join(f"{name} on {_listed(splits)}" for name, splits in splits_of.items())
        yield f"A control cannot see gait, and may be of any tier. The best is {named}."
    unknown = [
        column.split.name
        for column in grid.columns
        if column.floor and column.split.target.floor.best_control is None
    ]
    if unknown:
        yield f"No control is known for {_listed(unknown)}."


def _edition_notes(splits: list[SplitRuns]) -> Iterator[str]:
    if simulated := [split.edition for split in splits if split.simulated]:
        yield f"The people of {_listed(simulated)} are simulated."
    if any(split.target.floor.shared_recording for split in splits):
        yield f"{SHARED_MARK} {SHARED_RECORDING}"
    for split in splits:
        yield from (f"{split.name}: {caution}" for caution in split.target.floor.cautions)


def _gap_notes(grid: Grid) -> Iterator[str]:
    """On an open split, a scene without an answer says that nobody in it is known."""
    for split in grid.splits:
        scenes = f"of the {len(split.target.truth.scenes):,} scenes of {split.name}"
        for method in filter(split.runs.__contains__, grid.methods):
            report = split.runs[method].report
            if report.subject and report.unanswered:
                yield (
                    f"{method.name} leaves {report.unanswered:,} {scenes} unanswered, "
                    "which count as wrong."
                )
            if report.untracked:
                yield f"{method.name} has no tracks in {report.untracked:,} {scenes}."
