"""Shoes, whose flat soles lie below the rest pose's floor. Lengths are metres."""

from dataclasses import replace

import numpy as np

from mupeg_builders.simulator.body.outfit import Outfit
from mupeg_builders.simulator.body.shape import Body
from mupeg_builders.simulator.common.exact import Floats, smoothstep
from mupeg_builders.simulator.common.mesh import Material, Mesh, Ring, blend_to_bone, tube
from mupeg_builders.simulator.common.skeleton import FOOT, FORWARD, TOES, UP

LEATHER_THICKNESS = 0.009
TOE_BLEND = 0.015  # the shoe bends within this distance of the ball of the foot


def _heel_and_tip(body: Body, outfit: Outfit) -> tuple[float, float]:
    forward = body.vertices[body.bone_weight(*FOOT, *TOES) > 0.5, FORWARD]
    leather = LEATHER_THICKNESS + outfit.shoe_bulk
    return forward.min() - leather, forward.max() + leather


def _shoe_rings(body: Body, side: int, outfit: Outfit) -> list[Ring]:
    heel, tip = _heel_and_tip(body, outfit)
    _, ankle, z = body.joints[FOOT[side]]
    length = tip - heel
    outline = [  # height, back, front, half width
        (ankle + 0.012, heel + 0.012, heel + 0.45 * length, 0.036),
        (0.7 * ankle, heel + 0.004, heel + 0.62 * length, 0.042),
        (0.45 * ankle, heel, heel + 0.9 * length, 0.046),
        (0.2 * ankle, heel, tip, 0.048),
        (-outfit.sole_thickness, heel, tip, 0.048),
    ]
    return [
        Ring((back + front) / 2, height, z, (front - back) / 2, half_width + outfit.shoe_bulk / 2)
        for height, back, front, half_width in outline
    ]


def shoe(body: Body, side: int, outfit: Outfit) -> Mesh:
    """The left or the right one, which bends with the toes."""
    mesh = tube(_shoe_rings(body, side, outfit), FOOT[side], Material.SHOES)
    coverage = mesh.coverage.copy()
    coverage[:, Material.SOLES] = -mesh.vertices[:, UP]
    ball = body.joints[TOES[side], FORWARD]
    on_toes = smoothstep(mesh.vertices[:, FORWARD], ball - TOE_BLEND, ball + TOE_BLEND)
    return blend_to_bone(replace(mesh, coverage=coverage), TOES[side], on_toes)


def sole_ends(body: Body, outfit: Outfit) -> tuple[Floats, Floats]:
    """The heels and the tips of the soles, in the rest pose: (side, 3) each."""
    heels, tips = (
        np.array([(end, -outfit.sole_thickness, z) for _, _, z in body.joints[FOOT]])
        for end in _heel_and_tip(body, outfit)
    )
    return heels, tips
