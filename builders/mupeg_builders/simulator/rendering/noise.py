"""Sensor noise for simulated scenes. It is added last, so it says nothing of who was pasted."""

from collections.abc import Iterable, Iterator
from functools import cache

import cv2
import numpy as np
from numpy.typing import NDArray

from mupeg_bench.masks.patch import Image
from mupeg_builders.draws import Draws

_CHANNELS = 3


def with_noise(frames: Iterable[Image], deviation: float, draws: Draws) -> Iterator[Image]:
    """Add grey noise of that standard deviation to each frame, in place."""
    for frame in frames:
        # A random stretch of one long strip of noise costs far less than fresh noise.
        start = _CHANNELS * draws.below(frame.size)
        brighter, darker = (
            strip[start : start + frame.size].reshape(frame.shape)
            for strip in _strips(frame.size, round(deviation, 1))
        )
        cv2.add(frame, brighter, dst=frame)
        cv2.subtract(frame, darker, dst=frame)
        yield frame


@cache
def _strips(size: int, deviation: float) -> tuple[NDArray[np.uint8], NDArray[np.uint8]]:
    """What to add and what to subtract. Each is long enough for a frame from any start."""
    pixels = (_CHANNELS + 1) * size // _CHANNELS
    noise = np.random.default_rng(0).normal(0, deviation, pixels).round().repeat(_CHANNELS)
    return noise.clip(0, 255).astype(np.uint8), (-noise).clip(0, 255).astype(np.uint8)
