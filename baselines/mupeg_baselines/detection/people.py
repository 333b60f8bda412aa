"""The bundled detector's boxes in each frame of a scene of any length."""

from functools import partial

import numpy as np

from mupeg_baselines.detection.inference import BUNDLED_DETECTOR, detect
from mupeg_baselines.detection.network import BOTTOM, LEFT, RIGHT, TOP
from mupeg_baselines.weights import Weights
from mupeg_bench.cache.steps import Arrays, Step
from mupeg_bench.masks.patch import Image
from mupeg_bench.scenes import Scene
from mupeg_bench.stretches import is_long, working_videos, working_zoom
from mupeg_eval.arrays import Floats


def people_in_scene(weights: Weights, scene: Scene) -> Floats:
    """Rows of frame, left, top, right, bottom and the share of a whole body that is seen."""
    if not is_long(scene.shape):
        return _people_in_video(weights, scene.video())
    found = []
    for stretch, video in working_videos(scene):
        rows = _people_in_video(weights, video)
        rows[:, 0] += stretch.frames.start
        rows[:, 1:5] *= np.tile(working_zoom(scene), 2)
        found.append(rows[stretch.keeps(rows[:, 0].astype(np.intp))])
    return np.concatenate(found)


def _people_in_video(weights: Weights, video: Image) -> Floats:
    detections = detect(video, weights).detections()
    corners = detections.votes[:, [LEFT, TOP, RIGHT, BOTTOM]]
    return np.column_stack([detections.frame, corners, detections.visibility])


def _detections(weights: Weights, scene: Scene) -> Arrays:
    """Boxes are cut to the frame, as the true ones are."""
    frame, corners, visibility = np.hsplit(people_in_scene(weights, scene), [1, 5])
    _, height, width = scene.shape
    top_left, bottom_right = np.hsplit(corners.clip(0, [width, height] * 2), 2)
    size = bottom_right - top_left
    rows = np.hstack([frame, top_left, size, np.minimum(visibility, 1)])
    return {"detections": rows[(size >= 1).all(axis=1)]}


DETECTOR = Step(
    "public detections",
    "video",
    partial(_detections, BUNDLED_DETECTOR),
    training="open-v1",
    runs_network=True,
)
"""Its `detections` are rows of frame, left, top, width, height and a confidence from 0 to 1.

The network gives no confidence, so the share of a whole body that is seen stands in for one.
"""
