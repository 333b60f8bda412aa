import numpy as np

from mupeg_bench.compositing.joints import COCO_NAMES, mirrored_joints, visible_joints
from mupeg_bench.masks.patch import Patch


def test_joints_out_of_the_frame_or_behind_something_are_withheld():
    full = Patch(0, 10, np.ones((20, 8), bool))
    upper_half = full._replace(data=full.data & (np.arange(20) < 10)[:, None])
    # On the body, just off it, and out of the frame: above the waist and then below it.
    pose = np.float32([[4, 15], [8.6, 15], [-0.1, 15], [4, 20.1], [8.6, 25], [4, 30.2]])
    seen = visible_joints(
        np.stack([pose, pose]), 3, {3: full, 4: full}, {3: full, 4: upper_half}, (40, 30)
    )
    assert np.flatnonzero(np.isfinite(seen[3]).all(axis=1)).tolist() == [0, 1, 3, 4]
    np.testing.assert_array_equal(seen[4][:2], pose[:2])
    assert np.isnan(seen[4][2:]).all()


def test_a_mirror_exchanges_left_and_right():
    poses = np.random.default_rng(0).integers(0, 40, (3, 17, 2)).astype(np.float32)
    mirrored = mirrored_joints(poses, 40)
    left, right = COCO_NAMES.index("left_wrist"), COCO_NAMES.index("right_wrist")
    np.testing.assert_array_equal(mirrored[:, left], (40, 0) + poses[:, right] * (-1, 1))
    np.testing.assert_array_equal(mirrored_joints(mirrored, 40), poses)
