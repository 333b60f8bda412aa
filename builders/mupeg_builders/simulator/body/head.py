"""The measures of a head, by which hair, hats and keypoints are placed. Lengths are metres."""

from typing import NamedTuple

import numpy as np

from mupeg_builders.simulator.body.shape import Body
from mupeg_builders.simulator.common.exact import Floats
from mupeg_builders.simulator.common.skeleton import FORWARD, HEAD, SIDEWAYS, UP

EYE_BEHIND_NOSE = 0.16  # in head depths
EYE_ABOVE_NOSE = 0.17
EYE_OFF_CENTRE = 0.035
EAR_BEHIND_NOSE = 0.54  # in head depths
EAR_ABOVE_NOSE = 0.1
EAR_DEPTH = 0.008  # from its rim


class Head(NamedTuple):
    """A bare head, in the rest pose."""

    back: float
    crown: float
    nose: Floats
    half_width: float  # over the ears

    @property
    def depth(self) -> float:
        """From the back of the head to the tip of the nose."""
        return float(self.nose[FORWARD] - self.back)

    @property
    def right_eye(self) -> Floats:
        """Its centre."""
        x = self.nose[FORWARD] - EYE_BEHIND_NOSE * self.depth
        y = self.nose[UP] + EYE_ABOVE_NOSE * self.depth
        return np.array([x, y, EYE_OFF_CENTRE])

    @property
    def right_ear(self) -> Floats:
        """Its centre."""
        x = self.nose[FORWARD] - EAR_BEHIND_NOSE * self.depth
        y = self.nose[UP] + EAR_ABOVE_NOSE * self.depth
        return np.array([x, y, self.half_width - EAR_DEPTH])

    def towards_nose(self, points: Floats) -> Floats:
        """How far forward each point is: 0 at the back of the head, and 1 at the nose."""
        return np.asarray((points[:, FORWARD] - self.back) / self.depth)


def measure_head(body: Body) -> Head:
    """From the vertices that move with the head."""
    head = body.vertices[body.bone_weight(HEAD) > 0.5]
    nose = head[head[:, FORWARD].argmax()]
    return Head(head[:, FORWARD].min(), body.height, nose, head[:, SIDEWAYS].max())
