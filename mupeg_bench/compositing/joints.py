"""COCO's 17 joints in the picture: mirroring them, and withholding those that cannot be seen.

A pose is an array of (joint, 2): x and y in pixels from the frame's top left corner, so that the
middle of the first pixel is (0.5, 0.5). A withheld joint is NaN.
"""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from mupeg_bench.masks.patch import Patch

Joints = NDArray[np.float32]

_PAIRS = ("eye", "ear", "shoulder", "elbow", "wrist", "hip", "knee", "ankle")
COCO_NAMES = ("nose", *(f"{side}_{name}" for name in _PAIRS for side in ("left", "right")))
OTHER_SIDE = [0, *(joint + 1 if joint % 2 else joint - 1 for joint in range(1, len(COCO_NAMES)))]


def mirrored_joints(joints: Joints, frame_width: int) -> Joints:
    """Poses of shape (..., 17, 2) in the mirror image, where a left hand is a right one."""
    mirrored = joints[..., OTHER_SIDE, :]
    mirrored[..., 0] = frame_width - mirrored[..., 0]
    return mirrored


def visible_joints(
    joints: Joints,
    start: int,
    full: Mapping[int, Patch],
    visible: Mapping[int, Patch],
    size: tuple[int, int],
) -> dict[int, Joints]:
    """One track's poses by frame, without the joints that are out of the frame or behind something.

    Args:
        joints: The walk's poses, (frame, 17, 2).
        start: The scene's frame at which the walk begins.
        full: The track's whole masks, by the scene's frame.
        visible: What can be seen of each, cut to the same box.
        size: The frame's width and height.
    """
    return {
        frame: _withhold(joints[frame - start], mask, visible[frame], size)
        for frame, mask in full.items()
    }


def _withhold(pose: Joints, full: Patch, visible: Patch, size: tuple[int, int]) -> Joints:
    """A joint is seen where the body's pixel nearest to it is: a nose may lie just off the mask."""
    seen = np.asarray(((pose >= 0) & (pose < size)).all(axis=1))
    if not np.array_equal(full.data, visible.data):
        rows, columns = np.nonzero(full.data)
        x, y = (pose - (full.left + 0.5, full.top + 0.5)).T
        nearest = (np.square(columns - x[:, None]) + np.square(rows - y[:, None])).argmin(axis=1)
        seen &= visible.data[rows[nearest], columns[nearest]]
    return np.where(seen[:, None], pose, np.nan).astype(np.float32)
