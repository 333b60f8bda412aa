"""Lays any number of walks into one scene (the paper's cropping and aggregation)."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from math import inf
from statistics import median
from typing import TYPE_CHECKING, Literal, NamedTuple, TypeVar

import cv2
import numpy as np

from mupeg_bench.compositing.joints import Joints, visible_joints
from mupeg_bench.compositing.segmented_walk import NO_PIXELS, SegmentedWalk
from mupeg_bench.editions.scene_record import SceneMasks, SceneRecord
from mupeg_bench.masks.patch import NOBODY, Image, Patch
from mupeg_eval.errors import InputError

if TYPE_CHECKING:  # it loads Numba, which scenes without scenery do not need
    from mupeg_bench.compositing.scenery import Scenery

Order = Literal["paste", "depth"]
_Value = TypeVar("_Value")
_Poses = dict[int, dict[int, Joints]]


@dataclass(frozen=True)
class Layer:
    """A walk, and how it enters a scene."""

    footage: SegmentedWalk
    start: int = 0  # the scene's frame at which the walk begins
    mirror: bool = False


class Obstacle(NamedTuple):
    """A fixed thing in front of everyone. Both patches have the same box."""

    mask: Patch
    pixels: Patch


class Composite:
    """A scene whose background is the first layer's own footage, or with `cut_out` its empty set.

    Order `paste` puts each layer in front of the earlier ones; `depth` puts lower feet in front.
    With `scenery`, every walk needs its distances, and they decide the order anew in each frame.
    The scene lasts `length` frames, or else until the last walk ends.

    `full[i][t]` and `visible[i][t]` are layer i's masks in frame t, both cut to the full mask's
    box, so `full[i][t].box` is the true track. `front_to_back` is the order of the layers, which
    with scenery is that of their median distances.
    """

    def __init__(
        self,
        layers: Sequence[Layer],
        order: Order = "depth",
        obstacles: Sequence[Obstacle] = (),
        cut_out: bool = False,
        *,
        scenery: "Scenery | None" = None,
        length: int | None = None,
    ) -> None:
        self._walks = []
        for index, layer in enumerate(layers):
            pasted = (index or cut_out) and scenery is None
            walk = layer.footage.cut_out() if pasted else layer.footage
            self._walks.append(walk.mirrored() if layer.mirror else walk)
        if len({(walk.size, walk.fps) for walk in self._walks}) > 1:
            raise InputError("The walks of one scene must share a frame size and a frame rate.")
        self._starts = [layer.start for layer in layers]
        self._obstacles = obstacles
        self._cut_out = cut_out
        self._scenery = scenery
        self.size = self._walks[0].size
        self.fps = self._walks[0].fps
        end = max(layer.start + len(layer.footage) for layer in layers)
        self.length = end if length is None else length
        if min(self._starts) < 0 or end > self.length:
            raise InputError(f"A walk lies outside the scene's frames, 0 to {self.length - 1}.")
        self.full = [self._padded(i, walk.masks, NOBODY) for i, walk in enumerate(self._walks)]

        self.front_to_back = list(reversed(range(len(layers))))
        self._distances = [] if scenery is None else self._distances_by_frame()
        if scenery is not None:
            self.front_to_back.sort(key=lambda index: median(self._walks[index].distances or ()))
        elif order == "depth" and len(layers) > 1:
            self.front_to_back.sort(key=lambda index: -self._walks[index].feet)
        by_frame = [self._visible_masks(frame) for frame in range(self.length)]
        self.visible = [[masks[index] for masks in by_frame] for index in range(len(layers))]

    def _padded(self, index: int, values: Sequence[_Value], absent: _Value) -> list[_Value]:
        """One of a layer's values for each of the scene's frames."""
        start = self._starts[index]
        return [absent] * start + [*values] + [absent] * (self.length - start - len(values))

    def _distances_by_frame(self) -> list[tuple[float, ...]]:
        by_layer = []
        for index, walk in enumerate(self._walks):
            if walk.distances is None:
                raise InputError("Every walk in a scene with scenery needs its distances.")
            by_layer.append(self._padded(index, walk.distances, inf))
        return list(zip(*by_layer, strict=True))

    def _nearest_first(self, frame: int) -> list[int]:
        if self._scenery is None:
            return self.front_to_back
        return sorted(self.front_to_back, key=self._distances[frame].__getitem__)

    def _visible_masks(self, frame: int) -> dict[int, Patch]:
        nearer = [obstacle.mask for obstacle in self._obstacles]
        visible = {}
        for index in self._nearest_first(frame):
            mask, things = self.full[index][frame], NOBODY
            if self._scenery is not None:
                things = self._scenery.in_front(mask, self._distances[frame][index])
            visible[index] = _unoccluded(mask, [things, *nearer])
            nearer.append(mask)
        return visible

    def frames(self) -> Iterator[Image]:
        """Yield the scene's RGB frames."""
        for frame in range(self.length):
            if self._scenery is None or self._walks[0].pixels is None:
                image = self._pasted(frame)
            else:
                image = self._blended(frame, self._scenery)
            for obstacle in self._obstacles:
                _paste(image, obstacle.mask, obstacle.pixels.data)
            yield image

    def record(self, track_ids: Sequence[int], labels: Mapping[str, str]) -> SceneRecord:
        """The scene as plain data, in which layer i is the track `track_ids[i]`."""

        def by_track(layers: list[list[Patch]]) -> dict[int, dict[int, Patch]]:
            return {
                track: {frame: mask for frame, mask in enumerate(masks) if mask.data.size}
                for track, masks in zip(track_ids, layers, strict=True)
            }

        masks = SceneMasks(by_track(self.full), by_track(self.visible))
        boxes = {
            track: {frame: mask.box for frame, mask in by_frame.items()}
            for track, by_frame in masks.full.items()
        }
        return SceneRecord(
            frames=self.frames(),
            length=self.length,
            size=self.size,
            fps=self.fps,
            tracks=boxes,
            labels=labels,
            masks=masks,
            front_to_back=tuple(track_ids[layer] for layer in self.front_to_back),
            joints=self._visible_joints(track_ids, masks),
        )

    def _visible_joints(self, track_ids: Sequence[int], masks: SceneMasks) -> _Poses | None:
        poses = {}
        for track, walk, start in zip(track_ids, self._walks, self._starts, strict=True):
            if walk.joints is None:
                return None
            full, visible = masks.full[track], masks.visible[track]
            poses[track] = visible_joints(walk.joints, start, full, visible, self.size)
        return poses

    def _own(self, index: int, patches: Sequence[Patch] | None, frame: int) -> Patch:
        """A layer's patch in one of the scene's frames."""
        own_frame = frame - self._starts[index]
        return patches[own_frame] if patches and 0 <= own_frame < len(patches) else NO_PIXELS

    def _blended(self, frame: int, scenery: "Scenery") -> Image:
        backdrop = self._walks[0].backdrop
        image = backdrop.copy()
        for index, walk in enumerate(self._walks):
            scenery.cast_shadow(image, backdrop, self._own(index, walk.shadows, frame))
        for index in reversed(self._nearest_first(frame)):
            cutout = self._own(index, self._walks[index].pixels, frame)
            scenery.blend(image, cutout, self._distances[frame][index])
        return image

    def _pasted(self, frame: int) -> Image:
        # The first walk is already in its own frames, unless it was cut out or has no pixels.
        base_pixels = None if self._cut_out else self._walks[0].pixels
        image = _laid_over(self._walks[0].backdrop, self._own(0, base_pixels, frame))
        for index in range(0 if base_pixels is None else 1, len(self._walks)):
            self._paste_person(image, index, frame)
        return image

    def _paste_person(self, image: Image, index: int, frame: int) -> None:
        mask = self.visible[index][frame]
        if not mask.data.size:
            return
        pixels = self._walks[index].pixels
        if pixels is None:
            _paste(image, mask, np.full((*mask.data.shape, 3), 255, np.uint8))
        else:
            _paste(image, mask, pixels[frame - self._starts[index]].data)


def _laid_over(backdrop: Image, patch: Patch) -> Image:
    if patch.data.shape == backdrop.shape:
        return patch.data.copy()
    image = backdrop.copy()
    if patch.data.size:
        image[patch.region] = patch.data
    return image


def _unoccluded(mask: Patch, occluders: Sequence[Patch]) -> Patch:
    occluders = [occluder for occluder in occluders if mask.under(occluder).size]
    if not occluders:
        return mask
    visible = Patch(mask.left, mask.top, mask.data.copy())
    for occluder in occluders:
        hidden = visible.under(occluder)
        hidden &= ~occluder.under(visible)
    return visible


def _paste(image: Image, mask: Patch, pixels: Image) -> None:
    cv2.copyTo(pixels, mask.data.view(np.uint8), image[mask.region])
