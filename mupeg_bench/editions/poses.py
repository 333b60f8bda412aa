"""Turns stored joints into what the tier `pose` serves."""

import numpy as np
from numpy.typing import NDArray

from mupeg_bench.editions.scene_record import ByTrackAndFrame
from mupeg_eval.errors import InputError

COCO_JOINTS = 17


def dense_poses(
    joints: ByTrackAndFrame[NDArray[np.floating]], length: int
) -> tuple[NDArray[np.float32], NDArray[np.bool_]]:
    """Poses of (people, frames, 17, 3), and who is present in each frame, by rising track id.

    A joint is x, y and 1. One that is withheld is three zeros, as in COCO's own files.
    """
    poses = np.zeros((len(joints), length, COCO_JOINTS, 3), np.float32)
    present = np.zeros((len(joints), length), np.bool_)
    for person, track in enumerate(sorted(joints)):
        if not (frames := list(joints[track])):
            continue
        points = np.array(list(joints[track].values()))
        if points.shape[1:] != (COCO_JOINTS, 2):
            raise InputError(f"Tier pose needs 17 joints of x and y, not {points.shape[1:]}.")
        known = np.isfinite(points).all(axis=2, keepdims=True)
        poses[person, frames] = np.where(known, np.dstack([points, known]), 0)
        present[person, frames] = True
    return poses, present
