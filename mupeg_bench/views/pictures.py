"""Views in colour: crops round a person, and whole frames. Channels come first, as in PyTorch."""

from dataclasses import replace

import cv2
import numpy as np

from mupeg_bench.cache.array_files import Arrays, Pieces
from mupeg_bench.cache.steps import Step
from mupeg_bench.masks.patch import Image
from mupeg_bench.scenes import Scene
from mupeg_bench.stretches import is_long
from mupeg_bench.views.view import TrackView, View, box_tracks, frames_from
from mupeg_eval.tracks import WINDOW_FRAMES

CROP_HEIGHT, CROP_WIDTH = 128, 64


def crop(frame: Image, left: int, top: int, width: int, height: int) -> Image:
    """The box, stretched to 128×64 as person re-identification does."""
    method = cv2.INTER_AREA if height > 2 * CROP_HEIGHT else cv2.INTER_LINEAR
    pixels = frame[top : top + height, left : left + width]
    return np.asarray(cv2.resize(pixels, (CROP_WIDTH, CROP_HEIGHT), interpolation=method), np.uint8)


def _crops(scene: Scene) -> list[TrackView]:
    shape = scene.shape[0], CROP_HEIGHT, CROP_WIDTH, 3
    tracks = [replace(track, samples=np.zeros(shape, np.uint8)) for track in box_tracks(scene)]
    boxes = [track.facts["box"].tolist() for track in tracks]
    for time, frame in enumerate(scene.frames() if tracks else ()):
        for track, track_boxes in zip(tracks, boxes, strict=True):
            if any(box := track_boxes[time]):
                track.samples[time] = crop(frame, *box)
    return tracks


def _channels_first(track: TrackView, start: int) -> Image:
    return frames_from(track.samples, start).transpose(0, 3, 1, 2)


def _decoded(scene: Scene) -> Arrays | Pieces:
    if is_long(scene.shape):
        return ({"samples": frame[None]} for frame in scene.frames())
    return {"samples": scene.video()}


def _whole_frames(track: TrackView, start: int) -> Image:
    frames = track.samples[start : start + WINDOW_FRAMES]
    # Frames that were just decoded are nobody else's, and need no copy. The cache's are read-only.
    if not frames.flags.writeable or len(frames) < WINDOW_FRAMES:
        frames = frames_from(frames, 0)
    return frames.transpose(0, 3, 1, 2)


CROP = View("crop", "boxes", _crops, _channels_first)
FRAMES = View(
    "frames",
    "boxes",
    box_tracks,
    _whole_frames,
    shared=Step("decoded frames", "video", _decoded),
    cached=False,
    with_boxes=True,
)
