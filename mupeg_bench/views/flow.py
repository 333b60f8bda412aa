"""The MuPeG paper's input: 25 maps of Farnebäck's optical flow, 60×60 round the person."""

from itertools import pairwise
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from mupeg_bench.cache.array_files import Arrays, Pieces
from mupeg_bench.cache.steps import Step
from mupeg_bench.masks.patch import Frames
from mupeg_bench.scenes import Scene
from mupeg_bench.stretches import is_long, working_videos
from mupeg_bench.views.view import TrackView, View, box_tracks
from mupeg_eval.tracks import WINDOW_FRAMES

SIDE = 60
UNIT = 1 / 256  # of a pixel of the small maps, in which flow is stored
_OVERSAMPLING = 2  # flow is measured at this many times the maps' size
_MAX_STORED = np.iinfo(np.int16).max
_MIDDLE_FRAME = WINDOW_FRAMES // 2
_FARNEBACK: dict[str, Any] = {
    "pyr_scale": 0.5,
    "levels": 3,
    "winsize": 5,
    "iterations": 3,
    "poly_n": 5,
    "poly_sigma": 1.1,
    "flags": 0,
}


def optical_flow(frames: Frames) -> NDArray[np.int16]:
    """From each frame to the next: (frames, 2, 60, width), rightwards and downwards, in `UNIT`s."""
    height, width = frames[0].shape[:2]
    map_width = max(1, round(SIDE * width / height))
    fine_width, fine_height = _OVERSAMPLING * map_width, _OVERSAMPLING * SIDE
    greys = (
        _resized(cv2.cvtColor(frame, cv2.COLOR_RGB2GRAY), fine_width, fine_height)
        for frame in frames
    )
    maps = np.zeros((len(frames), 2, SIDE, map_width), np.int16)
    flow = np.zeros((fine_height, fine_width, 2), np.float32)
    for index, (before, after) in enumerate(pairwise(greys)):
        cv2.calcOpticalFlowFarneback(before, after, flow, **_FARNEBACK)
        small = _resized(flow, map_width, SIDE) / (_OVERSAMPLING * UNIT)
        maps[index] = small.round().clip(-_MAX_STORED, _MAX_STORED).transpose(2, 0, 1)
    return maps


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
