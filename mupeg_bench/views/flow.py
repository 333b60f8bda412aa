"""The MuPeG paper's input: 25 maps of Farnebäck's optical flow, 60×60 round the person."""

from itertools import pairwise
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from mupeg_bench.cache.array_files import Arrays, Pieces
from mupeg_bench.cache.steps import Step
from mupeg_bench.masks.patch import Frames, Image
from mupeg_bench.scenes import Scene
from mupeg_bench.stretches import is_long, working_videos
from mupeg_bench.views.view import TrackView, View, box_tracks
from mupeg_eval.tracks import WINDOW_FRAMES

SIDE = 60
UNIT = 1 / 256  # of a pixel of the small maps, in which flow is stored
_COARSE, _FINE = 2, 4  # flow is measured at this many times the maps' size
_NOISE = 6  # grey levels: the simulated editions' key frames change a still pixel by up to 5
_REACH = 2  # pixels of a map round a change that have flow, so that plain clothes have it too
_MARGIN = 2  # and those beyond them that Farnebäck's method is shown
_MAX_STORED = np.iinfo(np.int16).max
_MIDDLE_FRAME = WINDOW_FRAMES // 2
_FARNEBACK: dict[str, Any] = {
    "pyr_scale": 0.5,
    "levels": 3,
    "winsize": 5,
    "iterations": 3,
    "poly_n": 5,
    "poly_sigma": 1.1,
}


def optical_flow(frames: Frames) -> NDArray[np.int16]:
    """From each frame to the next: (frames, 2, 60, width), rightwards and downwards, in `UNIT`s.

    Where the picture does not change there is no flow, since Farnebäck's method would read noise
    and a codec's key frames as motion.
    """
    height, width = frames[0].shape[:2]
    map_width = max(1, round(SIDE * width / height))
    # Enlarging small frames would add no detail, and would leave holes in plain clothes.
    oversampling = _FINE if height >= _FINE * SIDE else _COARSE
    fine_width, fine_height = oversampling * map_width, oversampling * SIDE
    greys = (
        _resized(cv2.cvtColor(frame, cv2.COLOR_RGB2GRAY), fine_width, fine_height)
        for frame in frames
    )
    maps = np.zeros((len(frames), 2, SIDE, map_width), np.int16)
    for index, (before, after) in enumerate(pairwise(greys)):
        flow = _flow_map(before, after) / UNIT
        maps[index] = flow.round().clip(-_MAX_STORED, _MAX_STORED).transpose(2, 0, 1)
    return maps


def _flow_map(before: Image, after: Image) -> NDArray[np.float32]:
    """Rough flow over the whole map, refined in the boxes that hold a change."""
    scale = len(before) // SIDE
    changed = _changed_pixels(_at_rows(before, _COARSE * SIDE), _at_rows(after, _COARSE * SIDE))
    rough = _farneback(_at_rows(before, SIDE), _at_rows(after, SIDE))
    if scale == _FINE:
        before, after = _with_full_contrast(before, after)
    flow = np.zeros_like(rough)
    for box in _boxes_round(changed):
        fine_box = tuple(slice(scale * span.start, scale * span.stop) for span in box)
        guess = scale * cv2.resize(rough[box], None, fx=scale, fy=scale)
        fine = _farneback(before[fine_box], after[fine_box], guess)
        flow[box] = _at_rows(fine, len(fine) // scale) / scale
    flow[~changed] = 0
    return flow


def _with_full_contrast(before: Image, after: Image) -> tuple[NDArray[Any], NDArray[Any]]:
    """OpenCV damps flow where gradients are faint, and a dim picture's are faint at a fine size."""
    gain = np.float32(255 // max(1, int(np.ptp(before))))
    return gain * before, gain * after


def _changed_pixels(before: Image, after: Image) -> NDArray[np.bool_]:
    """The map's pixels at or near which the picture changed by more than noise does."""
    changed = (cv2.absdiff(before, after) > _NOISE).astype(np.float32)
    return _grown(_at_rows(changed, SIDE) > 0, _REACH)


def _boxes_round(changed: NDArray[np.bool_]) -> list[tuple[slice, ...]]:
    """Rows and columns of boxes that stand side by side, so no pixel is worked on twice."""
    with_margin = _grown(changed, _MARGIN)
    runs, _ = ndimage.label(with_margin.any(axis=0))
    return ndimage.find_objects(with_margin * runs)


def _grown(pixels: NDArray[np.bool_], reach: int) -> NDArray[np.bool_]:
    square = np.ones((2 * reach + 1, 2 * reach + 1), np.uint8)
    return np.asarray(cv2.dilate(pixels.view(np.uint8), square) > 0)


def _farneback(before: Image, after: Image, guess: Any = None) -> NDArray[Any]:
    flags = 0 if guess is None else cv2.OPTFLOW_USE_INITIAL_FLOW
    return cv2.calcOpticalFlowFarneback(before, after, guess, flags=flags, **_FARNEBACK)


def _at_rows(image: NDArray[Any], rows: int) -> NDArray[Any]:
    return _resized(image, image.shape[1] * rows // len(image), rows)


def _resized(image: NDArray[Any], width: int, height: int) -> NDArray[Any]:
    return cv2.resize(image, (width, height), interpolation=cv2.INTER_AREA)


def _scene_flow(scene: Scene) -> Arrays | Pieces:
    return _long_flow(scene) if is_long(scene.shape) else {"samples": optical_flow(scene.video())}


def _long_flow(scene: Scene) -> Pieces:
    for (core, frames), video in working_videos(scene):
        with_next_frame = video[core.start - frames.start :][: len(core) + 1]
        yield {"samples": optical_flow(with_next_frame)[: len(core)]}


def _boxes_on_maps(scene: Scene) -> list[TrackView]:
    """Each track, with its boxes in the maps' pixels, rounded outwards."""
    tracks = box_tracks(scene)
    for track in tracks:
        boxes = track.facts["box"] * (SIDE / scene.shape[1])
        top_left = np.floor(boxes[:, :2])
        bottom_right = np.ceil(boxes[:, :2] + boxes[:, 2:])
        track.facts["box"] = np.hstack([top_left, bottom_right - top_left])
    return tracks


def window_left(track: TrackView, start: int) -> int:
    """The maps' column at which a window begins: the person is centred in its 13th frame."""
    present = np.flatnonzero(track.facts["present"][start : start + WINDOW_FRAMES])
    nearest_to_middle = present[np.abs(present - _MIDDLE_FRAME).argmin()]
    left, _, width, _ = track.facts["box"][start + nearest_to_middle].tolist()
    return int(left + (width - SIDE) // 2)


def copy_window(maps: Any, left: int, top: int, stack: Any) -> None:
    """Fill a blank 60×60 `stack` from `maps`, which it may overhang. Arrays or tensors."""
    covered = maps[..., max(top, 0) : top + SIDE, max(left, 0) : left + SIDE]
    frames, _, height, width = covered.shape
    row, column = max(-top, 0), max(-left, 0)
    stack[:frames, :, row : row + height, column : column + width] = covered


def _stack(track: TrackView, start: int) -> NDArray[np.float32]:
    stack = np.zeros((WINDOW_FRAMES, 2, SIDE, SIDE), np.float32)
    copy_window(track.samples[start : start + WINDOW_FRAMES], window_left(track, start), 0, stack)
    stack *= np.float32(UNIT)
    return stack.reshape(-1, SIDE, SIDE)


def _cropped_stack(track: TrackView, start: int) -> NDArray[np.float32]:
    """The paper's cropping: no flow outside each frame's box."""
    whole = _stack(track, start).reshape(WINDOW_FRAMES, 2, SIDE, SIDE)
    stack = np.zeros_like(whole)
    shift = window_left(track, start)
    boxes = track.facts["box"][start : start + WINDOW_FRAMES].tolist()
    for frame, (left, top, width, height) in enumerate(boxes):
        columns = slice(max(left - shift, 0), max(left + width - shift, 0))
        stack[frame, :, top : top + height, columns] = whole[frame, :, top : top + height, columns]
    return stack.reshape(-1, SIDE, SIDE)


_MAPS = Step("flow maps", "video", _scene_flow)
FLOW = View("flow", "boxes", _boxes_on_maps, _stack, shared=_MAPS)
FLOW_CROP = View("flow-crop", "boxes", _boxes_on_maps, _cropped_stack, shared=_MAPS)
