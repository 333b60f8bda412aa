"""Puts an outfit on a body, and joins all that is worn and carried into one mesh."""

from dataclasses import dataclass

from mupeg_builders.simulator.body.bags import bag_meshes
from mupeg_builders.simulator.body.clothes import dress, seat_half_width
from mupeg_builders.simulator.body.hair import Haircut, with_hair
from mupeg_builders.simulator.body.head import measure_head
from mupeg_builders.simulator.body.headwear import hat_meshes, hood_mesh
from mupeg_builders.simulator.body.keypoints import Keypoints, coco_joints
from mupeg_builders.simulator.body.outfit import Outfit
from mupeg_builders.simulator.body.shape import Body
from mupeg_builders.simulator.body.shoes import shoe, sole_ends
from mupeg_builders.simulator.body.skirts import coat_skirt, lone_skirt
from mupeg_builders.simulator.common.exact import Floats
from mupeg_builders.simulator.common.mesh import Mesh, join
from mupeg_builders.simulator.common.skeleton import LEFT, RIGHT


@dataclass(frozen=True)
class Figure:
    """A dressed body in the rest pose, with the measures that its motion needs."""

    outfit: Outfit
    mesh: Mesh
    sole_ends: tuple[Floats, Floats]  # the heels and the tips: (side, 3) each
    hip_half_width: float  # what the hands must pass as they swing
    keypoints: Keypoints


def dress_figure(body: Body, haircut: Haircut, outfit: Outfit) -> Figure:
    """The body in its clothes, with hair, shoes, and any skirt, hood, hat or bag."""
    dressed = dress(body, outfit)
    head = measure_head(body)
    meshes = with_hair(body, head, dressed, haircut, outfit)
    meshes += [shoe(body, side, outfit) for side in (LEFT, RIGHT)]
    hip_half_width = seat_half_width(body, dressed)
    if outfit.coat:
        meshes.append(coat_skirt(body, dressed, outfit.coat.skirt))
    if outfit.skirt:
        meshes.append(lone_skirt(body, dressed, outfit.skirt))
        hip_half_width += outfit.skirt.flare / 2
    if outfit.hood:
        meshes.append(hood_mesh(body, head, dressed, outfit.hood))
    if outfit.hat:
        meshes += hat_meshes(head, outfit.hat)
    if outfit.bag:
        meshes += bag_meshes(body, dressed, outfit.bag, outfit.padding)
    return Figure(outfit, join(meshes), sole_ends(body, outfit), hip_half_width, coco_joints(body))
