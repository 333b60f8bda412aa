"""Puts an outfit on a body, and joins all that is worn and carried into one mesh."""

from dataclasses import dataclass

from mupeg_builders.simulator.body.bags import bag_meshes
from mupeg_builders.simulator.body.clothes import coat_skirt, dress, seat_half_width
from mupeg_builders.simulator.body.hair import Haircut, with_hair
from mupeg_builders.simulator.body.outfit import Outfit
from mupeg_builders.simulator.body.shape import Body
from mupeg_builders.simulator.body.shoes import shoe, sole_ends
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


def dress_figure(body: Body, haircut: Haircut, outfit: Outfit) -> Figure:
    """The body in its clothes, with hair, shoes, and any coat's skirt or bag."""
    dressed = dress(body, outfit)
    meshes = with_hair(body, dressed, haircut, outfit)
    meshes += [shoe(body, side, outfit.sole_thickness) for side in (LEFT, RIGHT)]
    if outfit.coat:
        meshes.append(coat_skirt(body, dressed, outfit.coat))
    if outfit.bag:
        meshes += bag_meshes(body, dressed, outfit.bag)
    ends = sole_ends(body, outfit.sole_thickness)
    return Figure(outfit, join(meshes), ends, seat_half_width(body, dressed))
