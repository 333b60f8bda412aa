"""The paper's tracker: boxes join by the distance between their ResNet-50 features alone."""

from collections.abc import Iterator
from functools import cache
from itertools import chain, islice
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from scipy.spatial.distance import cdist
from torch.nn import functional

from mupeg_bench.cache.array_files import Arrays, Pieces
from mupeg_bench.cache.steps import Step
from mupeg_bench.extras import require
from mupeg_bench.masks.patch import Image
from mupeg_bench.nn.devices import chosen_device
from mupeg_bench.nn.networks import channels_last, downloading, to_inference_device
from mupeg_bench.scenes import Scene
from mupeg_bench.stretches import MAX_SHORT_FRAMES, is_long
from mupeg_bench.views.long_tracking import longest_tracks
from mupeg_bench.views.pictures import CROP_HEIGHT, CROP_WIDTH, crop
from mupeg_bench.views.tracking import found_tracks, rows_by_frame

RESNET = "timm/resnet50.a1_in1k"
_BATCH_SIZE = 32
# Distances between unit vectors.
_MATCH_DISTANCE = 1.1
_SURE_MATCH_DISTANCE = _MATCH_DISTANCE / 2
_LOST_PENALTY = 2  # the largest distance, so that a lost track always comes after a live one
_MIN_FREE_SHARE = 0.9  # of a fragment's frames, which the group that it joins must not have yet
_MEMORY_FRAMES = MAX_SHORT_FRAMES  # for which a lost track can be found again
_UNASSIGNED = -1


def l2_tracker(detector: Step) -> Step:
    """The tracker, on the boxes of one of `DETECTORS`."""
    features = Step("ResNet-50 features", "video", _features, (detector,), runs_network=True)
    return Step("L2 tracks", "video", _track, (detector, features))


@cache
def _load_resnet(device: str) -> Any:
    require("torch", "timm")
    import timm

    with downloading(RESNET):
        network = timm.create_model(f"hf-hub:{RESNET}", pretrained=True, num_classes=0)
    return channels_last(to_inference_device(network.eval(), device))


def _features(scene: Scene, detections: Arrays) -> Arrays | Pieces:
    boxes = detections["boxes"]
    network = _load_resnet(chosen_device())
    no_features = np.zeros((0, network.num_features), np.float16)
    batches = chain([no_features], _embedded(network, _crops(scene, boxes)))
    if is_long(scene.shape):
        return ({"features": features} for features in batches)
    return {"features": np.concatenate(list(batches))}


def _crops(scene: Scene, boxes: NDArray[np.int32]) -> Iterator[Image]:
    """`boxes` are in order of frame."""
    for frame, own in zip(scene.frames(), rows_by_frame(boxes, scene.shape[0]), strict=True):
        yield from (crop(frame, *box) for _, *box in own.tolist())


@torch.inference_mode()
def _embedded(network: Any, crops: Iterator[Image]) -> Iterator[NDArray[np.float16]]:
    mean = 255 * torch.tensor(network.pretrained_cfg["mean"])
    std = 255 * torch.tensor(network.pretrained_cfg["std"])
    # Batches keep one shape, since each new one is planned afresh.
    padded = np.zeros((_BATCH_SIZE, CROP_HEIGHT, CROP_WIDTH, 3), np.uint8)
    while batch := list(islice(crops, _BATCH_SIZE)):
        padded[: len(batch)] = batch
        inputs = ((torch.from_numpy(padded) - mean) / std).permute(0, 3, 1, 2)
        pooled = network(inputs.to(next(network.parameters())))[: len(batch)]
        yield functional.normalize(pooled.float()).cpu().numpy().astype(np.float16)


def _track(scene: Scene, detections: Arrays, appearance: Arrays) -> Arrays:
    boxes, features = detections["boxes"], appearance["features"]
    frames = boxes[:, 0]
    tracks = associate(frames, features)
    if scene.people and not is_long(scene.shape):
        tracks = merge_fragments(frames, features.astype(np.float32), tracks, scene.people)
    rows = np.insert(boxes, 1, tracks + 1, axis=1)[tracks != _UNASSIGNED]
    return found_tracks(scene, rows[longest_tracks(rows, scene.people)])


def associate(frames: NDArray[Any], features: NDArray[Any]) -> NDArray[np.intp]:
    """Each box's track. The nearest pairs join first, and the last frame's before lost tracks'.

    `frames` are in order.
    """
    frames = np.ascontiguousarray(frames, np.int64)
    tracks = np.full(len(frames), _UNASSIGNED)
    last_boxes: list[int] = []  # of the tracks that are remembered
    count = 0
    for frame in np.unique(frames):
        boxes = np.arange(*np.searchsorted(frames, [frame, frame + 1]))
        last_boxes = [box for box in last_boxes if frame - frames[box] <= _MEMORY_FRAMES]
        distances = cdist(features[last_boxes], features[boxes])
        is_lost = frames[last_boxes] < frame - 1
        costs = distances + _LOST_PENALTY * is_lost[:, None]
        matched = set()
        for row, column in zip(*np.unravel_index(costs.argsort(None), costs.shape), strict=True):
            box = boxes[column]
            both_free = row not in matched and tracks[box] == _UNASSIGNED
            if both_free and distances[row, column] < _MATCH_DISTANCE:
                tracks[box] = tracks[last_boxes[row]]
                last_boxes[row] = box
                matched.add(row)
        for box in boxes[tracks[boxes] == _UNASSIGNED]:
            tracks[box] = count
            count += 1
            last_boxes.append(box)
    return tracks


def merge_fragments(
    frames: NDArray[Any], features: NDArray[Any], tracks: NDArray[np.intp], people: int
) -> NDArray[np.intp]:
    """One group a person: from the longest down, a track joins the nearest that has room for it."""
    groups = np.full(len(tracks), _UNASSIGNED)
    count = 0
    for track in np.argsort(-np.bincount(tracks), kind="stable"):
        own = tracks == track
        members = [groups == group for group in range(count)]
        centroids = [features[boxes].mean(axis=0) for boxes in members]
        offsets = np.reshape(centroids, (count, features.shape[1])) - features[own].mean(axis=0)
        distances = np.linalg.norm(offsets, axis=1)
        free = [own & ~np.isin(frames, frames[boxes]) for boxes in members]
        needed = _MIN_FREE_SHARE * own.sum()
        nearest = next((group for group in distances.argsort() if free[group].sum() > needed), None)
        is_sure = nearest is not None and distances[nearest] < _SURE_MATCH_DISTANCE
        if count < people and not is_sure:
            groups[own] = count
            count += 1
        elif nearest is not None:
            groups[free[nearest]] = nearest
    return groups
