"""Turns a camera's frames, or a dataset's silhouettes, into footage."""

from collections.abc import Iterable, Sequence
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
    gathered = []
    for frame in frames:
        gathered.append(frame)
        if len(gathered) > MAX_FRAMES or len(gathered) * frame.nbytes > MAX_BYTES:
            raise InputError(
                f"{origin}: a walk may have at most {MAX_FRAMES:,} frames, and 4 GB of them. "
                "Give its first and last frame."
            )
    if not gathered:
        raise InputError(f"{origin} has no frames where the walk should be. Check the file.")
    return gathered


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


def given_mask(image: Image, size: tuple[int, int] | None = None) -> Patch:
    """A grey mask image, drawn as 0 and 1 or as black and white, perhaps lossily."""
    brightest = int(image.max())
    if not brightest:
        return NOBODY
    mask = image > (0 if brightest == 1 else 127)
    if size is not None and size != image.shape[::-1]:
        mask = cv2.resize(mask * np.uint8(255), size, interpolation=cv2.INTER_AREA) > 127
    return crop_mask(mask)


def silhouettes(masks: Sequence[Patch], size: tuple[int, int], fps: float) -> Footage:
    return Footage(np.zeros((size[1], size[0], 3), np.uint8), masks, None, fps)
