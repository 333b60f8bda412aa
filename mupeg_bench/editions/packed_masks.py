"""Masks cut to their boxes and packed eight pixels to a byte."""

from collections.abc import Callable, Iterable, Iterator

import numpy as np
from numpy.typing import NDArray

from mupeg_bench.masks.patch import Patch

_FRAMES_AT_ONCE = 100


def pack_masks(masks: Iterable[Patch]) -> NDArray[np.uint8]:
    """Each mask's pixels in reading order, starting on a new byte."""
    return np.concatenate([np.zeros(0, np.uint8), *(np.packbits(mask.data) for mask in masks)])


def packed_offsets(boxes: NDArray[np.int32]) -> NDArray[np.int64]:
    """The byte at which each box's mask starts, and lastly that at which they all end."""
    areas = boxes[:, 2].astype(np.int64) * boxes[:, 3]
    return np.concatenate([[0], np.cumsum((areas + 7) // 8)])


def unpack_masks(packed: NDArray[np.uint8], boxes: NDArray[np.int32]) -> list[Patch]:
    """The masks that `pack_masks` packed, given their boxes."""
    bits = np.unpackbits(packed).view(np.bool_)
    masks, offset = [], 0
    for left, top, width, height in boxes.tolist():
        area = width * height
        masks.append(Patch(left, top, bits[offset : offset + area].reshape(height, width)))
        offset += (area + 7) // 8 * 8  # the next mask starts on a new byte
    return masks


def masks_by_frame(
    read: Callable[[int, int], dict[int, dict[int, Patch]]], length: int
) -> Iterator[dict[int, Patch]]:
    """Each frame's masks by track. `read(start, stop)` is asked for a few frames at a time."""
    for start in range(0, length, _FRAMES_AT_ONCE):
        frames = range(start, min(start + _FRAMES_AT_ONCE, length))
        masks = {track: own for track, own in read(frames.start, frames.stop).items() if own}
        for frame in frames:
            yield {track: own[frame] for track, own in masks.items() if frame in own}
