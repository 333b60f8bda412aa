"""Turns a camera's frames, or a dataset's silhouettes, into footage."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import cv2
import numpy as np

from mupeg_bench.background import estimate_backdrop
from mupeg_bench.footage import Footage
from mupeg_bench.patch import NOBODY, Frames, Image, Patch, crop_mask
from mupeg_builders.segmenters.registry import Segmenter
from mupeg_eval.errors import InputError

MAX_FRAMES, MAX_BYTES = 3000, 4 * 2**30  # of one walk, which is held in memory


def gather(frames: Iterable[Image], origin: Path) -> list[Image]:
    gathered = list(_within_limit(frames, origin, keeps_pixels=True))
    if not gathered:
        raise InputError(f"{origin} has no frames where the walk should be. Check the file.")
    return gathered


def _within_limit(frames: Iterable[Image], origin: Path, keeps_pixels: bool) -> Iterator[Image]:
    for count, frame in enumerate(frames, 1):
        if count > MAX_FRAMES or (keeps_pixels and count * frame.nbytes > MAX_BYTES):
            raise InputError(
                f"{origin}: a walk may have at most {MAX_FRAMES:,} frames, and 4 GB of them. "
                "Give its first and last frame."
            )
        yield frame


def filmed(
    frames: Frames,
    fps: float,
    segmenter: Segmenter,
    backdrop: Image | None = None,
    masks: Sequence[Patch] | None = None,
) -> Footage:
    """Whatever of the empty background and the masks is not given is worked out."""
    if masks is None:
        masks = segmenter(frames, estimate_backdrop(frames) if backdrop is None else backdrop)
    if backdrop is None:
        backdrop = estimate_backdrop(frames, masks)
    return Footage(backdrop, masks, [Patch(0, 0, frame) for frame in frames], fps)


def given_masks(
    images: Iterable[Image], origin: Path, size: tuple[int, int] | None = None
) -> list[Patch]:
    """One walk's mask images: bright on black, whether 1, 255 or a colour, and perhaps lossy."""
    masks, peaks, filled = [], [], []
    for image in _within_limit(images, origin, keeps_pixels=False):
        peaks.append(int(image.max()))
        mask = image > min(127, peaks[-1] // 2)
        if size is not None and size != image.shape[::-1]:
            mask = cv2.resize(mask * np.uint8(255), size, interpolation=cv2.INTER_AREA) > 127
        masks.append(crop_mask(mask))
        filled.append(2 * np.count_nonzero(masks[-1].data) > mask.size)
    # A lossy blank frame holds faint noise, which only the other frames can tell from a mask.
    real = 2 * np.array(peaks) > max(peaks, default=0)
    if 2 * np.count_nonzero(np.logical_and(filled, real)) > len(masks):
        raise InputError(
            f"{origin}: the masks fill most of the picture. Draw people white on black."
        )
    return [mask if is_real else NOBODY for mask, is_real in zip(masks, real, strict=True)]


def silhouettes(masks: Sequence[Patch], size: tuple[int, int], fps: float) -> Footage:
    return Footage(np.zeros((size[1], size[0], 3), np.uint8), masks, None, fps)
