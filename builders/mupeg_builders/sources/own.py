"""A lab's own videos, frame folders or silhouettes, listed in a table."""

import copy
import sys
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any, ClassVar

import cv2
import numpy as np

from mupeg_bench.background import estimate_backdrop
from mupeg_bench.footage import Footage
from mupeg_bench.patch import Image
from mupeg_bench.recordings import frame_rate, read_frames
from mupeg_builders.recipe import STANDARD_SPLITS
from mupeg_builders.sources.camera import filmed, gather, given_masks, silhouettes
from mupeg_builders.sources.conforming import Size, common_rate, common_size, frame_step
from mupeg_builders.sources.source import Source, Walk
from mupeg_builders.sources.walks_table import Entry, read_walks_table
from mupeg_eval.errors import InputError

_MAX_HEIGHT, _BACKGROUND_FRAMES = 720, 50


def own_recipe(table: Path, written: Mapping[str, Any]) -> dict[str, Any]:
    """Fill in what a recipe leaves out. The splits are all that the table has the walks for."""
    if written.get("source", "walks") != "walks":
        raise InputError("That recipe is for a dataset. Give --source, or leave the recipe out.")
    entries = read_walks_table(table)
    splits = []
    for name, plan in STANDARD_SPLITS.items():
        present = {(entry.place, entry.subject) for entry in entries if entry.role == plan.role}
        fewest = min(Counter(place for place, _ in present).values(), default=0)
        if not plan.tuning and fewest >= plan.people[0]:
            splits.append(name)
    if "pair" not in splits and "splits" not in written:
        raise InputError(
            f"{table} needs probe walks of at least two subjects (in each place) to make pairs."
        )
    return {"name": "own-footage", "source": "walks", "seed": 1, "splits": splits, **written}


class OwnFootage(Source):
    layout = "Paths in the table are relative to the table's own folder."
    options: ClassVar[dict[str, Any]] = {"fps": int | float, "max_height": int}
    _size: Size
    _fps: float

    @cached_property
    def _entries(self) -> dict[str, Entry]:
        numbers: Counter[tuple[str, str]] = Counter()
        entries = {}
        for entry in read_walks_table(self.location):
            numbers[entry.subject, entry.role] += 1
            entries[f"{entry.subject}-{entry.role}{numbers[entry.subject, entry.role]}"] = entry
        return entries

    def walks(self) -> list[Walk]:
        return [
            Walk(name, it.subject, it.role, it.scenario, f"{it.video} {it.masks}", it.place)
            for name, it in self._entries.items()
        ]

    def files(self, walk: Walk) -> list[Path]:
        entry = self._entries[walk.id]
        return [path for path in (entry.video, entry.masks, entry.background) if path]

    def settings(self, walk: Walk) -> object:
        entry = self._entries[walk.id]
        labels = entry.scenario, entry.place
        return *labels, entry.first, entry.last, entry.masks is None, self._size, self._fps

    def narrowed(self, walks: Sequence[Walk]) -> "OwnFootage":
        source = copy.copy(self)
        source._entries = {walk.id: self._entries[walk.id] for walk in walks}
        return source

    def prepare(self, walks: Sequence[Walk]) -> None:
        # Every row counts, needed now or not, so that splits built later agree with these.
        entries = self._entries.values()
        if any(map(self._is_segmented, entries)):
            self.segmenter.check()
        elif self.recipe.segmenter not in (None, "given"):
            raise InputError(f"{self.location} has no video to segment. Leave out the segmenter.")
        sizes, rates, faults = {}, {}, []
        for path in {p for it in entries for p in (it.video, it.masks, it.background) if p}:
            try:
                height, width = next(read_frames(path, grey=True)).shape
                sizes[path], rates[path] = (width, height), frame_rate(path)
            except InputError as error:
                faults.append(str(error))
        if faults:
            raise InputError("\n".join(sorted(faults)))
        options, recordings = self.recipe.options, {entry.recording for entry in entries}
        if min(options.values(), default=1) < 1:
            raise InputError("The recipe's fps and max_height must be 1 or more.")
        self._size = common_size(sizes, options.get("max_height", _MAX_HEIGHT))
        stated = {path: rate for path in recordings if (rate := rates[path])}
        self._fps = common_rate(stated, options.get("fps"))
        print(
            f"Scenes will be {self._size[0]}×{self._size[1]} at {self._fps:.4g} frames a second.",
            file=sys.stderr,
        )

    def read(self, walks: Sequence[Walk]) -> Iterator[tuple[Walk, Footage]]:
        ordered = sorted(walks, key=lambda walk: self._entries[walk.id].first)
        first = self._entries[ordered[0].id]
        step = frame_step(frame_rate(first.recording), self._fps)
        video = _Reel(first.video, step, grey=False) if first.video else None
        masks = _Reel(first.masks, step, grey=True) if first.masks else None
        for walk in ordered:
            entry, given = self._entries[walk.id], None
            if masks and not self._is_segmented(entry):
                given = given_masks(masks.take(entry), masks.path, self._size)
            if video is None:
                yield walk, silhouettes(given or [], self._size, self._fps)
                continue
            frames = gather(map(self._fit, video.take(entry)), video.path)
            if given is not None and len(given) != len(frames):
                raise InputError(
                    f"{entry.masks} has {len(given)} masks for the {len(frames)} frames of "
                    f"{entry.video}. Give one mask for each frame, blank or not."
                )
            yield walk, filmed(frames, self._fps, self.segmenter, self._backdrop(entry), given)

    def _is_segmented(self, entry: Entry) -> bool:
        chosen = self.recipe.segmenter not in (None, "given")
        return entry.video is not None and (entry.masks is None or chosen)

    def _fit(self, frame: Image) -> Image:
        width, height = self._size
        if 0 <= frame.shape[1] - width <= 1 and 0 <= frame.shape[0] - height <= 1:
            return frame[:height, :width]
        return np.asarray(cv2.resize(frame, self._size, interpolation=cv2.INTER_AREA), np.uint8)

    def _backdrop(self, entry: Entry) -> Image | None:
        if entry.background is None:
            return None
        frames = map(self._fit, islice(read_frames(entry.background), _BACKGROUND_FRAMES))
        return estimate_backdrop(gather(frames, entry.background))


class _Reel:
    """A recording read once from start to end, handing out its walks in turn."""

    def __init__(self, path: Path, step: int, grey: bool) -> None:
        self.path, self._step = path, step
        self._frames = enumerate(read_frames(path, grey))
        self._reached = -1

    def take(self, entry: Entry) -> Iterator[Image]:
        for index, frame in self._frames:
            self._reached = index
            if index >= entry.first and (index - entry.first) % self._step == 0:
                yield frame
            if index == entry.last:
                return
        if self._reached < entry.first or entry.last != float("inf"):
            raise InputError(
                f"{self.path} ends at frame {self._reached}, counting from 0, which is too early "
                f"for line {entry.line} of the table. Mend `first` and `last`."
            )
