"""COCO's 17 keypoints, as points that move with the body's bones."""

from dataclasses import dataclass

import numpy as np

from mupeg_builders.simulator.body.head import measure_head
from mupeg_builders.simulator.body.shape import Body
from mupeg_builders.simulator.common.exact import Floats, Ints, rotate
from mupeg_builders.simulator.common.skeleton import ARM, FOOT, FOREARM, HAND, HEAD, SHANK, THIGH

LIMB_BONES = [*ARM, *FOREARM, *HAND, *THIGH, *SHANK, *FOOT]  # each starts at its keypoint
TO_THE_LEFT = (1, 1, -1)


@dataclass(frozen=True)
class Keypoints:
    """Points in the rest pose, each of which moves with one bone."""

    points: Floats
    bones: Ints

    def posed(self, rotations: Floats, translations: Floats) -> Floats:
        """The points, from the bones' transforms in one pose or in many: (..., point, 3)."""
        turned = rotate(rotations[..., self.bones, :, :], self.points)
        return np.asarray(turned + translations[..., self.bones, :])


def coco_joints(body: Body) -> Keypoints:
    """In COCO's order. The face's lie on the skin, and the rest at joint centres."""
    head = measure_head(body)
    eye, ear = head.right_eye, head.right_ear
    face = [head.nose, eye * TO_THE_LEFT, eye, ear * TO_THE_LEFT, ear]
    points = np.concatenate([face, body.joints[LIMB_BONES]])
    return Keypoints(points, np.array([HEAD] * len(face) + LIMB_BONES))
