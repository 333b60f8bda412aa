"""Estimates the empty background of footage from a fixed camera."""

from collections.abc import Sequence

import cv2
import numpy as np

from mupeg_bench.patch import Image, Patch

_SAMPLES = 25


def estimate_backdrop(frames: Image, masks: Sequence[Patch] | None = None) -> Image:
    """Each pixel's median over time, leaving out where `masks` say that the person is.

    Without masks, a walker must cover each pixel for less than half of the time.
    """
    picks = np.unique(np.linspace(0, len(frames) - 1, _SAMPLES).round().astype(int))
    samples = [frames[pick].copy() for pick in picks]
    if masks is not None:
        _blank_out(samples, [masks[pick] for pick in picks])
    return _median(samples)


def _blank_out(samples: list[Image], masks: list[Patch]) -> None:
    """Turn covered pixels black and white in turn: those cancel, and leave the others' median."""
    height, width = samples[0].shape[:2]
    covered = np.zeros((len(samples), height, width), np.bool_)
    for cover, mask in zip(covered, masks, strict=True):
        if mask.data.size:
            cover[mask.region] = mask.data
            margin = np.ones((mask.height // 16 | 1,) * 2, np.uint8)
            cv2.dilate(cover.view(np.uint8), margin, cover.view(np.uint8))
    # Two clear samples are needed to outvote an odd one out.
    covered &= covered.sum(axis=0) < len(samples) - 1
    white = np.zeros((height, width), np.bool_)
    for sample, cover in zip(samples, covered, strict=True):
        sample[cover] = 255 * white[cover, None]
        white ^= cover


def _median(samples: list[Image]) -> Image:
    """Found one bit at a time, which keeps to whole-image byte operations and so is quick."""
    median = np.zeros_like(samples[0])
    for bit in (128, 64, 32, 16, 8, 4, 2, 1):
        trial, count = median | np.uint8(bit), np.zeros_like(median)
        for sample in samples:
            count += (sample >= trial).view(np.uint8)
        median |= (count > len(samples) // 2).view(np.uint8) * np.uint8(bit)
    return median
