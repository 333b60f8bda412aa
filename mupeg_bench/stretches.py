"""Cuts a long scene into overlapping stretches, each of which passes for a short scene.

Trackers and views hold a whole scene in memory, and some compare its every frame with every other.
Given stretches in turn, they need bounded memory, and time in proportion to the length.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice, pairwise
from typing import Literal, NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from mupeg_bench.editions.shard import SceneHeader, StoredScene
from mupeg_bench.masks.patch import Image, Patch
from mupeg_bench.scenes import Scene
from mupeg_eval.tracks import WINDOW_FRAMES, WINDOW_STEP

# A scene is long past either of these. No bundled edition comes near them.
MAX_SHORT_FRAMES = 600
MAX_SHORT_BYTES = 2**29  # decoded
# Trackers see a long scene, and any clip, at no more than this size.
WORKING_HEIGHT = 540
WORKING_WIDTH = 1440
_MAX_CORE_FRAMES = 150
_CONTEXT_FRAMES = WINDOW_FRAMES


class Stretch(NamedTuple):
    """Some of a scene's frames. The cores tile the scene, and begin where windows begin."""

    core: range  # the frames whose results are kept
    frames: range  # those, with some to each side for context

    def holds(self, frames: NDArray[np.integer]) -> NDArray[np.bool_]:
        """Which of the scene's `frames` are in the stretch."""
        return (frames >= self.frames.start) & (frames < self.frames.stop)

    def keeps(self, frames: NDArray[np.integer]) -> NDArray[np.bool_]:
        """Which of the scene's `frames` are in the core."""
        return (frames >= self.core.start) & (frames < self.core.stop)

    def rows(self, rows: NDArray[np.int32]) -> NDArray[np.int32]:
        """The stretch's rows, whose first column is then the frame within it."""
        own = rows[self.holds(rows[:, 0])]
        own[:, 0] -= self.frames.start
        return own


def is_long(shape: tuple[int, int, int]) -> bool:
    """Whether a scene of these frames, height and width is worked through in stretches."""
    return shape[0] > MAX_SHORT_FRAMES or 3 * math.prod(shape) > MAX_SHORT_BYTES


def stretches(length: int) -> list[Stretch]:
    """Of about equal lengths, so that the last is not too short to work on."""
    count = math.ceil(length / _MAX_CORE_FRAMES)
    starts = [index * length // count // WINDOW_STEP * WINDOW_STEP for index in range(count)]
    return [
        Stretch(
            range(start, stop),
            range(max(start - _CONTEXT_FRAMES, 0), min(stop + _CONTEXT_FRAMES, length)),
        )
        for start, stop in pairwise([*starts, length])
    ]


@dataclass(frozen=True)
class _StoredStretch(StoredScene):
    whole: StoredScene
    stretch: Stretch

    def header(self) -> SceneHeader:
        return replace(self.whole.header(), frames=len(self.stretch.frames))

    def video(self, start: int = 0, stop: int | None = None) -> Image:
        return self.whole.video(*self._in_whole(start, stop))

    def stream(self, start: int = 0, stop: int | None = None) -> Iterator[Image]:
        return self.whole.stream(*self._in_whole(start, stop))

    def tracks(self) -> NDArray[np.int32]:
        return self.stretch.rows(self.whole.tracks())

    def masks(
        self, kind: Literal["full", "visible"], start: int = 0, stop: int | None = None
    ) -> dict[int, dict[int, Patch]]:
        first = self.stretch.frames.start
        return {
            track: {frame - first: mask for frame, mask in masks.items()}
            for track, masks in self.whole.masks(kind, *self._in_whole(start, stop)).items()
            if masks
        }

    def joints(self) -> dict[int, dict[int, NDArray[np.float32]]] | None:
        if (whole := self.whole.joints()) is None:
            return None
        frames = self.stretch.frames
        return {
            track: {frame - frames.start: poses[frame] for frame in frames if frame in poses}
            for track, poses in whole.items()
        }

    def _in_whole(self, start: int, stop: int | None) -> tuple[int, int]:
        frames = self.stretch.frames[start:stop]
        return frames.start, frames.stop


def stretch_scene(scene: Scene, stretch: Stretch) -> Scene:
    """The stretch as a scene of the same tier and size. Its number of people is not known."""
    whole = scene._stored
    return Scene(_StoredStretch(whole.shard, whole.id, whole, stretch, is_open=True), scene.inputs)


def working_size(width: int, height: int) -> tuple[int, int]:
    """A width and height within the limits, and even, as the codecs need."""
    scale = min(1, WORKING_HEIGHT / height, WORKING_WIDTH / width)
    return max(2, round(width * scale / 2) * 2), max(2, round(height * scale / 2) * 2)


def working_zoom(scene: Scene) -> NDArray[np.float64]:
    """The scene's width and height, over those at the working size."""
    _, height, width = scene.shape
    return np.asarray(np.divide((width, height), working_size(width, height)))


def at_working_size(frame: Image) -> Image:
    """The frame, scaled down if it is large."""
    size = working_size(frame.shape[1], frame.shape[0])
    return np.asarray(cv2.resize(frame, size, interpolation=cv2.INTER_AREA), np.uint8)


def working_videos(scene: Scene) -> Iterator[tuple[Stretch, Image]]:
    """Each stretch and its frames at the working size, which the next stretch overwrites.

    The scene is decoded once, in order, so it may be a recording that cannot seek.
    """
    length, height, width = scene.shape
    parts = stretches(length)
    longest = max(len(stretch.frames) for stretch in parts)
    video = np.empty((longest, *working_size(width, height)[::-1], 3), np.uint8)
    frames = scene.frames()
    held = range(0)
    for stretch in parts:
        shared = held.stop - stretch.frames.start
        video[:shared] = video[len(held) - shared : len(held)]
        for slot, frame in enumerate(islice(frames, len(stretch.frames) - shared), shared):
            video[slot] = at_working_size(frame)
        held = stretch.frames
        yield stretch, video[: len(held)]
