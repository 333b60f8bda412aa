"""Masks from SAM 2.1, prompted with boxes: a real scene's true ones, or a walker's found one."""

import math
import sys
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import permutations, tee
from pathlib import Path
from time import perf_counter

import numpy as np
from numpy.typing import ArrayLike

from mupeg_bench.masks.following import Segmentation
from mupeg_bench.masks.patch import NOBODY, Frames, Image, Patch, crop_mask
from mupeg_bench.nn.devices import segmenter_device
from mupeg_bench.nn.segmenter.segmenting import load_following
from mupeg_builders.segmenters.registry import Segmenter
from mupeg_builders.segmenters.sam2_model import TILES, PixelBox, Prompt, load_model, mask_logits
from mupeg_eval.errors import InputError

_TYPICAL_WALK = 100  # frames
_MARGIN = 0.05  # of the walker's height: how far their mask may leave the box that was found


def check() -> None:
    """Load the model now, so that a missing extra or a failed download stops a build early."""
    load_model(segmenter_device())


def announce(boxes: int) -> None:
    """Say how long the masks of that many boxes will take, from timing one sheet of them."""
    check()
    blank = Prompt(np.zeros((1, 1, 3), np.uint8), (0, 0, 1, 1))
    began = perf_counter()
    list(mask_logits([blank] * TILES))
    minutes = (perf_counter() - began) * math.ceil(boxes / TILES) / 60
    duration = f"{minutes / 60:.1f} hours" if minutes > 90 else f"{math.ceil(minutes)} min"
    print(
        f"sam2 will take about {duration} on {segmenter_device()}, for about {boxes:,} masks. "
        "A GPU (--device cuda) is much faster. If stopped, the build goes on when run again.",
        file=sys.stderr,
    )


def announce_walks(walks: int) -> None:
    """The same for walks, whose lengths are not known until they are read."""
    announce(walks * _TYPICAL_WALK)


def masks_in_boxes(frames: Iterable[tuple[Image, ArrayLike]]) -> Iterator[list[Patch]]:
    """For each RGB frame and its boxes (left, top, width, height), a mask inside each box.

    No pixel is in two masks. Frames are read only as far ahead as it takes to fill a sheet.
    """
    ahead, behind = tee(_prompts(frame, boxes) for frame, boxes in frames)
    all_logits = mask_logits(prompt for prompts in ahead for prompt in prompts if prompt)
    for prompts in behind:
        logits = [_cut(next(all_logits), prompt.box) if prompt else NOBODY for prompt in prompts]
        yield _exclusive(logits)


def _prompts(frame: Image, boxes: ArrayLike) -> list[Prompt | None]:
    """Each box in whole pixels of the frame, or None if nothing is left of it."""
    height, width = frame.shape[:2]
    prompts: list[Prompt | None] = []
    for box in np.reshape(boxes, (-1, 4)):
        corners = np.round([box[:2], box[:2] + box[2:]]).clip(0, (width, height))
        left, top, right, bottom = corners.astype(int).ravel().tolist()
        has_area = right > left and bottom > top
        prompts.append(Prompt(frame, (left, top, right - left, bottom - top)) if has_area else None)
    return prompts


def _cut(patch: Patch, box: PixelBox) -> Patch:
    left, top, width, height = box
    covered = patch.under(Patch(left, top, np.empty((height, width), np.bool_)))
    return Patch(max(left, patch.left), max(top, patch.top), covered)


def _exclusive(logits: list[Patch]) -> list[Patch]:
    """A pixel goes to the person with the highest logit, or to the first of several such."""
    masks = [patch._replace(data=patch.data > 0) for patch in logits]
    for own, other in permutations(range(len(logits)), 2):
        ours, theirs = logits[own].under(logits[other]), logits[other].under(logits[own])
        if ours.size:
            masks[own].under(masks[other])[...] &= ours >= theirs if own < other else ours > theirs
    return [crop_mask(mask.data, mask.left, mask.top) for mask in masks]


def load(weights: Path | None) -> Segmenter:
    """For single walkers, whose boxes the default network finds."""
    if weights is not None:
        raise InputError("sam2 takes no --weights. It downloads its own.")
    check()
    return partial(_segment, load_following())


def _segment(find_walker: Segmenter, frames: Frames, background: Image) -> Segmentation:
    found = find_walker(frames, background)
    return found._replace(masks=redrawn(frames, found.masks))


def redrawn(frames: Frames, masks: Sequence[Patch]) -> list[Patch]:
    """Each frame's mask of one person, drawn afresh from its box alone. Empty ones stay so."""
    prompts = [
        Prompt(frame, mask.box) for frame, mask in zip(frames, masks, strict=True) if mask.data.size
    ]
    new_masks = map(_walker_mask, prompts, mask_logits(prompts))
    return [next(new_masks) if mask.data.size else NOBODY for mask in masks]


def _walker_mask(prompt: Prompt, logits: Patch) -> Patch:
    left, top, width, height = prompt.box
    margin = round(_MARGIN * height)
    near = _cut(logits, (left - margin, top - margin, width + 2 * margin, height + 2 * margin))
    return crop_mask(near.data > 0, near.left, near.top)
