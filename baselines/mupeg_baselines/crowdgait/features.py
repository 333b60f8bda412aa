"""What the recogniser keeps of each track: the embedder's features, and the body's path."""

from functools import partial

import numpy as np
import torch

from mupeg_baselines.crowdgait.embedder import STRIP_FEATURES, STRIPS, Embedder, load_encoder
from mupeg_baselines.crowdgait.paths import BodyPath, heads_right
from mupeg_baselines.crowdgait.silhouettes import aligned_silhouette
from mupeg_baselines.crowdgait.tracker import paths_from_masks
from mupeg_baselines.detection.cells import Array
from mupeg_baselines.weights import Weights
from mupeg_bench.nn.devices import chosen_device
from mupeg_bench.nn.networks import one_thread
from mupeg_bench.scenes import Scene
from mupeg_bench.views.in_view import body_in_view
from mupeg_bench.views.tracking import Masks, TrackedScene
from mupeg_bench.views.view import FRAME_FACTS, TrackView, View

# The columns of a frame's sample. Only a frame that starts a frame pair has features.
PATH = slice(3)
HAS_FEATURES = 3
FEATURES = slice(4, None)
_SAMPLE_SIZE = FEATURES.start + STRIPS * (STRIP_FEATURES + 1)

_TRAINING_FPS = 25
_BATCH_SIZE = 32
_BATCH_MULTIPLE = 8  # batches come in few sizes, since each new one is planned afresh
_FLOAT16_LIMIT = 6e4


def features_view(detector: Weights, embedder: Weights) -> View:
    """The view whose samples have the columns PATH, HAS_FEATURES and FEATURES."""
    return View(
        "gait features", "masks", partial(_encode_scene, detector, embedder), runs_network=True
    )


def pair_gap(fps: float) -> int:
    """The frames between the two of a pair, so that they are as far apart as in training."""
    return max(1, round(fps / _TRAINING_FPS))


def _encode_scene(detector: Weights, embedder: Weights, scene: Scene) -> list[TrackView]:
    if not (masks := scene.masks()):
        return []
    paths = scene.paths() if isinstance(scene, TrackedScene) else None
    if paths is None:
        paths = paths_from_masks(detector, masks, scene.shape)
    encoder = load_encoder(embedder, chosen_device())
    tracks = []
    for track, path in zip(masks, paths, strict=True):
        centre, top, bottom = path.T
        facts = np.zeros(len(path), FRAME_FACTS)
        facts["present"][list(masks[track])] = True
        facts["in_view"] = facts["present"] & body_in_view(centre, bottom - top, scene.shape[2])
        samples = _samples(encoder, masks, track, path, pair_gap(scene.fps))
        tracks.append(TrackView(scene.id, track, samples, facts))
    return tracks


def _samples(encoder: Embedder, masks: Masks, track: int, path: BodyPath, gap: int) -> Array:
    own_masks = masks[track]
    starts = [frame for frame in own_masks if frame % (2 * gap) == 0 and frame + gap in own_masks]
    samples = np.zeros((len(path), _SAMPLE_SIZE), np.float16)
    samples[:, PATH] = path.clip(-_FLOAT16_LIMIT, _FLOAT16_LIMIT)
    samples[starts, HAS_FEATURES] = 1
    for first in range(0, len(starts), _BATCH_SIZE):
        batch = starts[first : first + _BATCH_SIZE]
        frame_pairs = [_frame_pair(masks, track, path, start, start + gap) for start in batch]
        samples[batch, FEATURES] = _encode(encoder, np.array(frame_pairs))
    return samples


def _frame_pair(masks: Masks, track: int, path: BodyPath, first: int, second: int) -> list[Array]:
    others = [own[first] for other, own in masks.items() if other != track and first in own]
    rightwards = heads_right(path)
    return [
        aligned_silhouette([masks[track][first]], path[first], rightwards),
        aligned_silhouette([masks[track][second]], path[second], rightwards),
        aligned_silhouette(others, path[first], rightwards),
    ]


def _encode(encoder: Embedder, frame_pairs: Array) -> Array:
    padding = -len(frame_pairs) % _BATCH_MULTIPLE
    padded = torch.from_numpy(np.pad(frame_pairs, [(0, padding), (0, 0), (0, 0), (0, 0)]))
    with torch.inference_mode(), one_thread():
        encoded = encoder.encode(padded.to(encoder.strips.device, encoder.strips.dtype) / 255)
    return encoded[: len(frame_pairs)].flatten(1).half().cpu().numpy()
