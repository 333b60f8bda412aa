"""Runs any tracker through a long scene, a stretch at a time, and joins its tracks."""

from collections.abc import Callable
from functools import partial
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray
from scipy.optimize import linear_sum_assignment

from mupeg_bench.cache.array_files import Arrays, Pieces
from mupeg_bench.clip import clip_scene
from mupeg_bench.editions.packed_masks import pack_masks, packed_offsets
from mupeg_bench.masks.patch import NOBODY, Patch, crop_mask
from mupeg_bench.scenes import Scene
from mupeg_bench.stretches import Stretch, is_long, working_videos, working_zoom
from mupeg_bench.views.tracking import found_masks, found_tracks
from mupeg_eval.arrays import Floats
from mupeg_eval.tracks import iou

Rows = NDArray[np.int32]  # frame, track, left, top, width and height
_MIN_JOIN_IOU = 0.3  # the mean over the frames in which two stretches' tracks both have a box


def in_stretches(track: Callable[[Scene], Arrays]) -> Callable[[Scene], Arrays | Pieces]:
    """Make a tracker's function fit for scenes of any length.

    A short scene is tracked whole. A long one is tracked in overlapping stretches, scaled down to
    at most 540 rows, and tracks whose boxes agree where two stretches overlap are joined.

    Args:
        track: Takes a scene, and returns what `found_tracks` gives.

    Returns:
        The function to give to a `Step`.

    Example:
        >>> import numpy as np
        >>> from mupeg_bench.cache.steps import Step
        >>> from mupeg_bench.clip import clip_scene
        >>> from mupeg_bench.views.long_tracking import in_stretches
        >>> from mupeg_bench.views.tracking import found_tracks
        >>> def track_corner(scene):
        ...     return found_tracks(scene, [(t, 1, 0, 0, 4, 8) for t in range(scene.shape[0])])
        >>> tracker = Step("corner", "video", in_stretches(track_corner))
        >>> clip = clip_scene("clip", np.zeros((2000, 16, 16, 3), np.uint8), fps=25)
        >>> tracker.run(clip)["rows"][-1].tolist()
        [1999, 1, 0, 0, 4, 8]
    """
    return partial(_track_any_scene, track)


def masks_in_stretches(
    segment: Callable[[Scene, Arrays], Arrays],
) -> Callable[[Scene, Arrays], Arrays | Pieces]:
    """As `in_stretches`, for a function that finds masks along given tracks."""
    return partial(_segment_any_scene, segment)


def longest_tracks(rows: Rows, people: int) -> NDArray[np.bool_]:
    """Which rows belong to the `people` tracks with most boxes. All do, if that is 0."""
    tracks, boxes = np.unique(rows[:, 1], return_counts=True)
    return np.isin(rows[:, 1], tracks[np.argsort(-boxes, kind="stable")[: people or None]])


def _track_any_scene(track: Callable[[Scene], Arrays], scene: Scene) -> Arrays | Pieces:
    return _track_long_scene(track, scene) if is_long(scene.shape) else track(scene)


def _segment_any_scene(
    segment: Callable[[Scene, Arrays], Arrays], scene: Scene, given: Arrays
) -> Arrays | Pieces:
    if is_long(scene.shape):
        return _segment_long_scene(segment, scene, given["rows"])
    return segment(scene, given)


def _track_long_scene(track: Callable[[Scene], Arrays], scene: Scene) -> Pieces:
    joined, joiner = _JoinedTracks(scene), _Joiner()
    for stretch, video in working_videos(scene):
        people = scene.people if len(stretch.frames) == scene.shape[0] else 0
        found = track(clip_scene(scene.id, video, scene.fps, people))
        rows = found["rows"].copy()
        rows[:, 0] += stretch.frames.start
        rows[:, 2:] = _scaled_boxes(rows[:, 2:], joined.zoom)
        rows[:, 1] = joiner.join(rows, stretch)
        yield joined.add(stretch, rows, found)
    yield joined.finish(scene.people)


def _segment_long_scene(
    segment: Callable[[Scene, Arrays], Arrays], scene: Scene, given: Rows
) -> Pieces:
    joined = _JoinedTracks(scene)
    for stretch, video in working_videos(scene):
        clip = clip_scene(scene.id, video, scene.fps)
        small = stretch.rows(given)
        small[:, 2:] = _scaled_boxes(small[:, 2:], 1 / joined.zoom)
        found = segment(clip, found_tracks(clip, small))
        yield joined.add(stretch, given[stretch.holds(given[:, 0])], found)
    yield joined.finish(people=0)


class _Joiner:
    """Gives the tracks of each stretch, in turn, the numbers of those that they continue."""

    def __init__(self) -> None:
        self._earlier = np.zeros((0, 6), np.int32)  # the rows of the last stretch's numbered tracks
        self._count = 0

    def join(self, rows: Rows, stretch: Stretch) -> NDArray[np.int32]:
        """Each row's number in the whole scene, or 0 if its track is new and outside the core."""
        numbers = _continued_tracks(self._earlier, rows)
        for track in np.unique(rows[stretch.keeps(rows[:, 0]), 1]).tolist():
            if track not in numbers:
                self._count += 1
                numbers[track] = self._count
        numbered = rows.copy()
        numbered[:, 1] = [numbers.get(track, 0) for track in rows[:, 1].tolist()]
        self._earlier = numbered[numbered[:, 1] > 0]
        return numbered[:, 1]


def _continued_tracks(earlier: Rows, later: Rows) -> dict[int, int]:
    """For each later track that has one, the earlier track that has the same boxes."""
    earlier = earlier[np.isin(earlier[:, 0], later[:, 0])]
    later = later[np.isin(later[:, 0], earlier[:, 0])]
    one, other = np.nonzero(earlier[:, 0, None] == later[:, 0])
    old_tracks, old = np.unique(earlier[one, 1], return_inverse=True)
    new_tracks, new = np.unique(later[other, 1], return_inverse=True)
    overlap, frames = np.zeros((2, len(old_tracks), len(new_tracks)))
    ious = iou(earlier[one, 2:].astype(np.float64), later[other, 2:].astype(np.float64))
    np.add.at(overlap, (old, new), ious)
    np.add.at(frames, (old, new), 1)
    overlap[overlap < _MIN_JOIN_IOU * frames] = 0
    return {
        int(new_tracks[column]): int(old_tracks[row])
        for row, column in zip(*linear_sum_assignment(overlap, maximize=True), strict=True)
        if overlap[row, column]
    }


class _JoinedTracks:
    """Gathers what is found in the stretches' cores. Masks are large, so they are passed on."""

    def __init__(self, scene: Scene) -> None:
        self.zoom = working_zoom(scene)
        self._by_row: list[dict[str, NDArray[Any]]] = []
        self._mask_bytes = 0

    def add(self, stretch: Stretch, rows: Rows, found: Arrays) -> Arrays:
        """`rows` are those of `found`, in the whole scene's terms. Returns the piece to pass on."""
        kept = stretch.keeps(rows[:, 0])
        if not kept.any():
            return {}
        by_row: dict[str, NDArray[Any]] = {"rows": rows[kept]}
        self._by_row.append(by_row)
        if "paths" in found:
            frame, track = found["rows"][kept, :2].T
            by_row["path_rows"] = found["paths"][track - 1, frame] * self.zoom[[0, 1, 1]]
        if "masks" not in found:
            return {}
        masks = [_scaled_mask(mask, self.zoom) for mask in found_masks(found, kept)]
        by_row["mask_boxes"] = np.array([mask.box for mask in masks], np.int32)
        offsets = self._mask_bytes + packed_offsets(by_row["mask_boxes"])
        by_row["mask_offsets"], self._mask_bytes = offsets[:-1], int(offsets[-1])
        return {"masks": pack_masks(masks)}

    def finish(self, people: int) -> Arrays:
        """The last piece: all that has a value for each row, by track and then by frame."""
        if not self._by_row:
            no_rows = np.zeros((0, 6), np.int32)
            return {"rows": no_rows, "mask_boxes": no_rows[:, 2:], "masks": pack_masks([])}
        joined = {
            name: np.concatenate([by_row[name] for by_row in self._by_row])
            for name in self._by_row[0]
        }
        order = np.lexsort(joined["rows"][:, :2].T)
        order = order[longest_tracks(joined["rows"], people)[order]]
        return {name: values[order] for name, values in joined.items()}


def _scaled_boxes(boxes: NDArray[Any], zoom: Floats) -> NDArray[np.int32]:
    """Rounded outwards, so that a box inside the frame stays inside it, and never vanishes."""
    slack = 1e-6  # for a product that rounding has put just past a whole number
    top_left = np.floor(boxes[:, :2] * zoom + slack)
    bottom_right = np.ceil((boxes[:, :2] + boxes[:, 2:]) * zoom - slack)
    return np.hstack([top_left, bottom_right - top_left]).astype(np.int32)


def _scaled_mask(mask: Patch, zoom: Floats) -> Patch:
    if not mask.data.size:
        return NOBODY
    left, top, width, height = _scaled_boxes(np.array([mask.box]), zoom)[0].tolist()
    return crop_mask(cv2.resize(mask.data * np.uint8(255), (width, height)) > 127, left, top)
