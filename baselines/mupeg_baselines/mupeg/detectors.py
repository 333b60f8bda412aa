"""The person detectors that `--detector` chooses from."""

from collections.abc import Callable, Sequence
from functools import cache, partial
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray

from mupeg_baselines.detection.inference import BUNDLED_DETECTOR
from mupeg_baselines.detection.people import people_in_scene
from mupeg_baselines.detection.stock import Detector, People, detr, people_among, people_in_frames
from mupeg_baselines.weights import Weights
from mupeg_bench.cache.steps import Arrays, Step
from mupeg_bench.extras import require
from mupeg_bench.masks.patch import Image
from mupeg_bench.nn.devices import chosen_device
from mupeg_bench.nn.networks import downloading
from mupeg_bench.scenes import Scene
from mupeg_bench.views.tracking import found_tracks

Corners = NDArray[Any]  # rows of left, top, right and bottom

DEFAULT_DETECTOR = "finder"
_MIN_CONFIDENCE = 0.95
_MIN_VISIBILITY = 0.25  # of a whole body, for the bundled detector, which gives no confidence


class DetectorChoice(NamedTuple):
    """The step's `boxes` are rows of frame, left, top, width and height."""

    step: Step
    training: str
    frames_a_second: float  # roughly, on one core


def _boxes(scene: Scene, frames: NDArray[Any], corners: Corners) -> Arrays:
    """Rounded and cut to the frame, as a tracker's are."""
    no_track = np.zeros(len(corners))
    rows = np.column_stack([frames, no_track, corners])
    rows[:, 4:] -= rows[:, 2:4]
    return {"boxes": np.delete(found_tracks(scene, rows)["rows"], 1, axis=1)}


def _run_bundled(weights: Weights, scene: Scene) -> Arrays:
    people = people_in_scene(weights, scene)
    kept = people[people[:, -1] > _MIN_VISIBILITY]
    return _boxes(scene, kept[:, 0], kept[:, 1:5])


def _run_stock(detector: Detector, scene: Scene) -> Arrays:
    frames, people = people_in_frames(detector, scene)
    return _boxes(scene, frames, people[:, :4])


def detr_people(frame: Image, confidence: float = _MIN_CONFIDENCE) -> Corners:
    """The people in one frame, the surest first."""
    return detr([frame], confidence)[0][:, :4]


@cache
def _load_faster_rcnn(device: str) -> tuple[Any, int]:
    require("torch", "torchvision")
    from torchvision.models import detection

    weights = detection.FasterRCNN_ResNet50_FPN_Weights.COCO_V1
    with downloading("Faster R-CNN"):
        model = detection.fasterrcnn_resnet50_fpn(weights=weights)
    return model.eval().to(device), weights.meta["categories"].index("person")


@torch.inference_mode()
def _faster_rcnn_batch(frames: Sequence[Image]) -> list[People]:
    device = chosen_device()
    model, person_label = _load_faster_rcnn(device)
    images = [torch.tensor(frame, device=device).permute(2, 0, 1) / 255 for frame in frames]
    return [people_among(objects, person_label, _MIN_CONFIDENCE) for objects in model(images)]


def _step(owner: str, compute: Callable[[Scene], Arrays]) -> Step:
    return Step(f"{owner}'s detections", "video", compute, runs_network=True)


_DETR = partial(detr, confidence=_MIN_CONFIDENCE)
DETECTORS = {
    DEFAULT_DETECTOR: DetectorChoice(
        _step("finder", partial(_run_bundled, BUNDLED_DETECTOR)), "open-v1", 500
    ),
    "detr": DetectorChoice(_step("DETR", partial(_run_stock, _DETR)), "COCO", 0.5),
    "faster-rcnn": DetectorChoice(
        _step("Faster R-CNN", partial(_run_stock, _faster_rcnn_batch)), "COCO", 0.3
    ),
}
