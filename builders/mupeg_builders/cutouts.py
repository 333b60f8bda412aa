"""Segmented walks kept on disk during a build, so that each is decoded and segmented once."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mupeg_bench.files import whole_file
from mupeg_bench.footage import Footage
from mupeg_bench.patch import Patch
from mupeg_bench.store.masks import pack_masks, unpack_masks


def save_walk(path: Path, walk: Footage) -> None:
    arrays: dict[str, Any] = {
        "backdrop": walk.backdrop,
        "camera": [walk.fps, walk.noise],
        "boxes": _boxes(walk.masks),
        "masks": pack_masks(walk.masks),
    }
    if walk.pixels is not None:
        people = [whole.under(mask) for whole, mask in zip(walk.pixels, walk.masks, strict=True)]
        arrays |= {
            "person": np.concatenate([pixels.ravel() for pixels in people]).astype(np.uint8),
            "pixel_boxes": _boxes(walk.pixels),
            "pixels": np.concatenate([it.data.ravel() for it in walk.pixels]).astype(np.uint8),
        }
    with whole_file(path) as partial, partial.open("wb") as file:
        np.savez(file, **arrays)


def load_walk(path: Path, person_only: bool) -> Footage:
    """With `person_only`, read just the pixels that pasting needs."""
    with np.load(path) as arrays:
        boxes, pixels = arrays["boxes"], None
        if "person" in arrays:
            pixels = (
                _split(arrays["person"], boxes)
                if person_only
                else _split(arrays["pixels"], arrays["pixel_boxes"])
            )
        fps, noise = arrays["camera"].tolist()
        return Footage(arrays["backdrop"], unpack_masks(arrays["masks"], boxes), pixels, fps, noise)


def _boxes(patches: Sequence[Patch]) -> NDArray[np.int32]:
    return np.array([patch.box for patch in patches], np.int32)


def _split(pixels: NDArray[np.uint8], boxes: NDArray[np.int32]) -> list[Patch]:
    parts = np.split(pixels, np.cumsum(3 * boxes[:, 2] * boxes[:, 3], dtype=np.int64)[:-1])
    return [
        Patch(left, top, part.reshape(height, width, 3))
        for part, (left, top, width, height) in zip(parts, boxes.tolist(), strict=True)
    ]
