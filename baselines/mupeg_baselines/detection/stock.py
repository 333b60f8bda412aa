"""Runs stock detectors, which see one frame at a time, and DETR among them."""

from collections.abc import Callable, Sequence
from functools import cache
from itertools import islice
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from mupeg_bench.extras import require
from mupeg_bench.masks.patch import Image
from mupeg_bench.nn.devices import CPU, chosen_device
from mupeg_bench.nn.networks import downloading
from mupeg_bench.scenes import Scene

People = NDArray[np.float32]  # rows of left, top, right, bottom and confidence
Detector = Callable[[list[Image]], list[People]]

DETR = "facebook/detr-resnet-50"
_ACCELERATOR_BATCH = 8  # frames


def people_in_frames(detector: Detector, scene: Scene) -> tuple[NDArray[np.intp], People]:
    """Each detection's frame, and the detections. Only one batch of frames is held at once."""
    frames = scene.frames()
    batch_size = 1 if chosen_device() == CPU else _ACCELERATOR_BATCH
    people = []
    while batch := list(islice(frames, batch_size)):
        people += detector(batch)
    return np.repeat(np.arange(len(people)), list(map(len, people))), np.concatenate(people)


def people_among(objects: dict[str, torch.Tensor], person_label: int, confidence: float) -> People:
    """From one frame's `boxes`, `labels` and `scores`: the people who score above `confidence`."""
    kept = (objects["labels"] == person_label) & (objects["scores"] > confidence)
    return torch.column_stack([objects["boxes"][kept], objects["scores"][kept]]).cpu().numpy()


@cache
def _load_detr(device: str) -> tuple[Any, Any]:
    require("torch", "transformers", "timm")
    from transformers import AutoImageProcessor, AutoModelForObjectDetection

    with downloading(DETR):
        model = AutoModelForObjectDetection.from_pretrained(DETR, use_safetensors=True)
        return AutoImageProcessor.from_pretrained(DETR), model.to(device)


@torch.inference_mode()
def detr(frames: Sequence[Image], confidence: float, rows: int | None = None) -> list[People]:
    """The people in frames of one size, the surest first.

    The frames are scaled to `rows` rows. By default the model's own preprocessing makes their
    shorter side 800 pixels.
    """
    processor, model = _load_detr(chosen_device())
    height, width = frames[0].shape[:2]
    resizing = {"size": {"height": rows, "width": round(width * rows / height)}} if rows else {}
    inputs = processor([frame.copy() for frame in frames], return_tensors="pt", **resizing)
    outputs = model(**inputs.to(model.device))
    sizes = [(height, width)] * len(frames)
    people = []
    for objects in processor.post_process_object_detection(outputs, confidence, sizes):
        order = objects["scores"].argsort(descending=True)
        surest_first = {name: values[order] for name, values in objects.items()}
        people.append(people_among(surest_first, model.config.label2id["person"], confidence))
    return people
