"""One person's part in a scene: all that filming needs to know of them."""

from typing import NamedTuple

from mupeg_builders.simulator.body.keypoints import Keypoints
from mupeg_builders.simulator.common.exact import Floats
from mupeg_builders.simulator.common.mesh import Mesh


class Actor(NamedTuple):
    """A dressed person, whose bones are placed in the world once for each frame."""

    mesh: Mesh
    keypoints: Keypoints
    rotations: Floats  # (frame, bone, 3, 3)
    translations: Floats  # (frame, bone, 3)
    textures: Floats  # one for each material
    start: int = 0  # the scene's frame of the first pose
