"""Tracks that a method found, standing in for the true ones.

A tracker is a `Step` at tier `video` whose arrays come from `found_tracks`.
"""

import hashlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from importlib.metadata import entry_points
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from mupeg_bench.patch import NOBODY, Patch
from mupeg_bench.scenes import Scene, Scenes
from mupeg_bench.store.masks import pack_masks, unpack_masks
from mupeg_bench.views.cache import Arrays, Given, Step
from mupeg_eval.errors import InputError
from mupeg_eval.tracks import BOX_COLUMNS

Masks = Mapping[int, Mapping[int, Patch]]  # by track and frame


def found_tracks(scene: Scene, rows: ArrayLike, masks: Masks | None = None) -> Arrays:
    """`rows` are frame, track, left, top, width, height. Boxes are rounded and cut to the frame.

    A row without a mask is a person who is wholly hidden.
    """
    table = np.asarray(rows, np.float64).reshape(-1, 6)
    size = scene.shape[:0:-1]
    near, far = (it.round().clip(0, size) for it in (table[:, 2:4], table[:, 2:4] + table[:, 4:]))
    whole = np.hstack([table[:, :2], near, far - near])[(far > near).all(axis=1)].astype(np.int32)
    arrays: dict[str, NDArray[Any]] = {"rows": whole[np.lexsort(whole[:, :2].T)]}
    if masks is not None:
        seen = [masks[track].get(frame, NOBODY) for frame, track in arrays["rows"][:, :2].tolist()]
        arrays["mask_boxes"] = np.array([mask.box for mask in seen], np.int32).reshape(-1, 4)
        arrays["masks"] = pack_masks(seen)
    return arrays


@dataclass(frozen=True)
class TrackedScene(Scene):
    """A scene at tier `video`, whose boxes and masks are a tracker's."""

    found: Arrays

    @classmethod
    def of(cls, scene: Scene, found: Arrays) -> "TrackedScene":
        return cls(scene._stored, "video", found)

    def boxes(self) -> NDArray[np.int32]:
        return self.found["rows"]

    def masks(self) -> dict[int, dict[int, Patch]]:
        masks: dict[int, dict[int, Patch]] = {}
        seen = unpack_masks(self.found["masks"], self.found["mask_boxes"])
        for (frame, track), mask in zip(self.found["rows"][:, :2].tolist(), seen, strict=True):
            masks.setdefault(track, {})[frame] = mask
        return masks


def box_rows(scene: str, found: Arrays) -> Iterator[dict[str, object]]:
    """As a submission's tracks.csv has them."""
    for row in found["rows"].tolist():
        yield {"scene": scene, **dict(zip(("frame", "track", *BOX_COLUMNS), row, strict=True))}


def find_tracker(tracks: Any, scenes: Scenes, with_masks: bool) -> Step:
    """`tracks` is a tracker, a bundled one's name, or tracks as a user has them."""
    if isinstance(tracks, Step):
        return tracks
    for bundled in entry_points(group="mupeg_bench.trackers"):
        if isinstance(tracks, str) and tracks == bundled.name:
            tracker: Step = bundled.load()
            return tracker
    given = _read(tracks, scenes)
    if not with_masks:
        return Step("your tracks", "video", _unchanged, (given,))
    (segmenter,) = entry_points(group="mupeg_bench.segmenters", name="crowdgait")
    return Step("masks along your tracks", "video", segmenter.load(), (given,))


def _unchanged(scene: Scene, given: Arrays) -> Arrays:
    return given


def _read(tracks: Any, scenes: Scenes) -> Given:
    from mupeg_eval.track_files import read_user_tracks

    tables, digest, arrays = read_user_tracks(tracks, scenes.ids), hashlib.sha256(), {}
    for scene in map(scenes.scene, range(len(scenes))):
        rows = tables.get(scene.id, np.zeros((0, 6)))
        if len(rows) and (last := int(rows[:, 0].max())) >= scene.shape[0]:
            raise InputError(
                f"The tracks have a box in frame {last} of scene {scene.id}, which has frames 0 to "
                f"{scene.shape[0] - 1}. A tracks.csv counts frames from 0."
            )
        if len(rows) and rows[:, 1].max() >= 2**31:
            raise InputError(f"Scene {scene.id} has a track number past 2³¹. Number them from 1.")
        arrays[scene.id] = found = found_tracks(scene, rows)
        digest.update(scene.id.encode() + found["rows"].tobytes())
    return Given(digest.hexdigest(), arrays)
