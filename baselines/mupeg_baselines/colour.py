"""A colour histogram of the visible person. It shows how far clothes alone get."""

from collections.abc import Mapping

import cv2
import numpy as np

from mupeg_baselines.baseline import Baseline
from mupeg_baselines.classic.templates import NearestTemplate
from mupeg_bench.masks.patch import NOBODY, Image, Patch
from mupeg_bench.scenes import Scene
from mupeg_bench.views.in_view import box_in_view
from mupeg_bench.views.view import FRAME_FACTS, TrackView, View

_BINS_PER_CHANNEL = 8
_BINS = _BINS_PER_CHANNEL**3


def histogram(frame: Image, mask: Patch) -> Image:
    """The RGB histogram of a mask's pixels, as bytes.

    It holds the square roots of the bins' shares, so that Euclidean distance is Hellinger's.
    """
    counts = cv2.calcHist(
        images=[frame[mask.region]],
        channels=[0, 1, 2],
        mask=mask.data.view(np.uint8),
        histSize=[_BINS_PER_CHANNEL] * 3,
        ranges=[0, 256] * 3,
    ).ravel()
    return np.asarray(np.round(255 * np.sqrt(counts / counts.sum())), np.uint8)


def _without_histograms(scene: Scene, track: int, masks: Mapping[int, Patch]) -> TrackView:
    length, _, frame_width = scene.shape
    facts = np.zeros(length, FRAME_FACTS)
    for frame, mask in masks.items():
        facts["present"][frame] = True
        facts["box"][frame] = mask.box
    facts["in_view"] = box_in_view(facts["box"], frame_width)
    return TrackView(scene.id, track, np.zeros((length, _BINS), np.uint8), facts)


def _scene_histograms(scene: Scene) -> list[TrackView]:
    masks = scene.masks()
    tracks = [_without_histograms(scene, track, own) for track, own in masks.items()]
    for time, frame in enumerate(scene.frames() if tracks else ()):
        for track in tracks:
            if (mask := masks[track.track].get(time, NOBODY)).data.size:
                track.samples[time] = histogram(frame, mask)
    return tracks


HISTOGRAM = View("histogram", "masks", _scene_histograms)
BASELINE = Baseline("colour", NearestTemplate(HISTOGRAM), frames_a_second=2500)
