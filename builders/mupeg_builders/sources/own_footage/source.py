"""A lab's own videos, frame folders or silhouettes, listed in a table."""

import copy
import sys
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

from pydantic import Field

from mupeg_bench.compositing.segmented_walk import SegmentedWalk
from mupeg_builders.recipe import STANDARD_SPLITS, SplitPlan
from mupeg_builders.sources.own_footage.conforming import check_strides, common_rate, common_size
from mupeg_builders.sources.own_footage.entry import Entry
from mupeg_builders.sources.own_footage.file_formats import displayed_sizes, inspect_files
from mupeg_builders.sources.own_footage.reading import WalkReader, is_segmented
from mupeg_builders.sources.own_footage.table_checks import overlaps, share_only_a_boundary
from mupeg_builders.sources.own_footage.walks_table import read_walks_table
from mupeg_builders.sources.source import COPY_HINT, Source, Walk
from mupeg_builders.validation import Integer, Number, Table
from mupeg_eval.errors import InputError


def own_recipe(table: Path, written: Mapping[str, Any], has_scenes: bool = False) -> dict[str, Any]:
    """Fill in what a recipe leaves out. The splits are all that the table has the walks for.

    An edition that `has_scenes` of its own needs no walks but the gallery's.
    """
    if written.get("source", "walks") != "walks":
        raise InputError("That recipe is for a dataset. Give --source, or leave the recipe out.")
    entries = read_walks_table(table)
    has_strangers = "strangers" in written or any(entry.role == "stranger" for entry in entries)
    splits = [
        name
        for name, plan in STANDARD_SPLITS.items()
        if _can_make(plan, entries) and (has_strangers or not plan.is_open)
    ]
    if "pair" not in splits and "splits" not in written and not has_scenes:
        raise InputError(
            f"{table} needs probe walks of at least two subjects (in each place) to make pairs."
        )
    return {"name": "own-footage", "source": "walks", "seed": 1, "splits": splits, **written}


def _can_make(plan: SplitPlan, entries: list[Entry]) -> bool:
    """Whether every place has enough subjects for the split's smallest scene."""
    present = {(entry.place, entry.subject) for entry in entries if entry.role == plan.role}
    fewest = min(Counter(place for place, _ in present).values(), default=0)
    return not plan.tuning and fewest >= plan.people[0]


class OwnFootageOptions(Table):
    """The scenes' frame rate and greatest height, and whether to look for re-encoded copies."""

    fps: Number | None = Field(default=None, ge=1, description="a number, 1 or more")
    max_height: Integer = Field(default=720, ge=1, description="a whole number, 1 or more")
    check_copies: bool = True


class OwnFootage(Source):
    """The walks that a `walks.csv` lists."""

    layout = "Paths in the table are relative to the table's own folder."
    options: OwnFootageOptions
    _reader: WalkReader  # set by `prepare`

    @cached_property
    def _entries(self) -> dict[str, Entry]:
        """By walk id, such as `ann-probe2`."""
        counts: Counter[tuple[str, str]] = Counter()
        entries = {}
        for entry in read_walks_table(self.location):
            counts[entry.subject, entry.role] += 1
            entries[f"{entry.subject}-{entry.role}{counts[entry.subject, entry.role]}"] = entry
        return entries

    def walks(self) -> list[Walk]:
        return [
            Walk(
                id=name,
                subject=entry.subject,
                role=entry.role,
                scenario=entry.scenario,
                recording=f"{entry.video} {entry.masks}",
                place=entry.place,
            )
            for name, entry in self._entries.items()
        ]

    def files(self, walk: Walk) -> list[Path]:
        entry = self._entries[walk.id]
        return [path for path in (entry.video, entry.masks, entry.background) if path]

    def check_contents(self, digests: Mapping[Path, str | None]) -> None:
        entries = [entry for entry in self._entries.values() if digests.get(entry.recording)]
        faults = [
            f"{later.recording} ({later.role}, line {later.line}) is a copy of "
            f"{earlier.recording} ({earlier.role}, line {earlier.line})."
            for earlier, later in overlaps(entries, lambda entry: [digests[entry.recording]])
            if earlier.role != later.role and not share_only_a_boundary(earlier, later)
        ]
        if faults:
            raise InputError("\n".join([*faults, COPY_HINT]))

    @property
    def uses_segmenter(self) -> bool:
        return any(is_segmented(entry, self.segmenter) for entry in self._entries.values())

    @property
    def may_hold_copies(self) -> bool:
        return self.options.check_copies

    def settings(self, walk: Walk) -> object:
        entry = self._entries[walk.id]
        labels = entry.scenario, entry.place
        frames = entry.first, entry.last
        return *labels, *frames, entry.masks is None, self._reader.size, self._reader.fps

    def narrowed(self, walks: Sequence[Walk]) -> "OwnFootage":
        source = copy.copy(self)
        source._entries = {walk.id: self._entries[walk.id] for walk in walks}
        return source

    def prepare(self, walks: Sequence[Walk]) -> None:
        if self.uses_segmenter:
            self.segmenter.check()
        elif self.recipe.segmenter not in (None, "given"):
            raise InputError(f"{self.location} has no video to segment. Leave out the segmenter.")
        # Every row counts, needed now or not, so that splits built later agree with these.
        entries = self._entries.values()
        formats = inspect_files(entries)
        width, height = common_size(displayed_sizes(entries, formats), self.options.max_height)
        recordings = {entry.recording: formats[entry.recording] for entry in entries}
        check_strides({path: found.stride for path, found in recordings.items() if found.stride})
        stated_rates = {path: found.rate for path, found in recordings.items() if found.rate}
        fps = common_rate(stated_rates, self.options.fps)
        self._reader = WalkReader((width, height), fps, self.segmenter)
        print(f"Scenes will be {width}×{height} at {fps:.4g} frames a second.", file=sys.stderr)

    def read(self, walks: Sequence[Walk]) -> Iterator[tuple[Walk, SegmentedWalk]]:
        ordered = sorted(walks, key=lambda walk: self._entries[walk.id].first)
        entries = [self._entries[walk.id] for walk in ordered]
        return zip(ordered, self._reader.read(entries), strict=True)
