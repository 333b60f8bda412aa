"""Gives the head eyes and hair. Long hair is loose, or in a ponytail or a bun. In metres."""

from dataclasses import dataclass, replace

import numpy as np

from mupeg_builders.draws import Draws
from mupeg_builders.simulator.body.head import Head
from mupeg_builders.simulator.body.outfit import Outfit
from mupeg_builders.simulator.body.shape import Body
from mupeg_builders.simulator.common.distributions import bernoulli
from mupeg_builders.simulator.common.exact import Floats, interpolate, norm, smoothstep
from mupeg_builders.simulator.common.mesh import (
    Material,
    Mesh,
    Ring,
    blend_to_bone,
    tube,
)
from mupeg_builders.simulator.common.skeleton import CHEST, HEAD, SIDEWAYS, UP

LONG_HAIR_LENGTH = (0.04, 0.25)
HAIR_THICKNESS = (0.004, 0.02)
# From the back of the head (0) to the nose (1): how far below the crown hair grows, in head depths.
HAIRLINE = np.array([[0.0, 0.88], [0.3, 0.8], [0.42, 0.5], [0.62, 0.45], [0.72, 0.24], [1.0, 0.18]])
HAIRLINE_TAPER = (-0.005, 0.04)  # hair thickens between these distances inside the hairline
NAPE_BELOW_CROWN = 0.85  # in head depths
ON_CHEST_BLEND = (0.05, -0.1)  # between these heights over the nape, hair passes to the chest
FEMALE_LONG_HAIR_PROBABILITY = 0.7
MALE_LONG_HAIR_PROBABILITY = 0.08
COVERED_HAIR_THICKNESS = 0.004  # under a hat or a hood
BUN_RADIUS = 0.03
BUN_GROWTH = 0.08  # of its radius, for each metre of hair
# From the nape (0) to the crown (1): where a bun's middle is, in head depths ahead of the back of
# the head and below the crown.
BUN_PLACES = np.array([[0.0, 0.02, 0.7], [0.5, -0.06, 0.3], [1.0, 0.2, -0.02]])
BALL = ((0.95, 0.35), (0.45, 0.9), (-0.45, 0.9), (-0.95, 0.35))  # heights and girths, in radii

EYE_RADIUS = 0.014
EYE_SQUASH = (0.7, 1.3, 0.7)  # an eye is wider than it is tall


@dataclass(frozen=True)
class Haircut:
    """What a subject's hair keeps from walk to walk."""

    length: float  # below the nape; 0 for short hair
    thickness: float


def draw_long_hair(draws: Draws, female: bool) -> bool:
    """Whether someone of this sex has long hair."""
    return bernoulli(draws, FEMALE_LONG_HAIR_PROBABILITY if female else MALE_LONG_HAIR_PROBABILITY)


def draw_haircut(draws: Draws, long_hair: bool) -> Haircut:
    """A long or a short one."""
    length = draws.uniform(*LONG_HAIR_LENGTH) if long_hair else 0.0
    return Haircut(length, draws.uniform(*HAIR_THICKNESS))


def with_hair(
    body: Body, head: Head, dressed: Mesh, haircut: Haircut, outfit: Outfit
) -> list[Mesh]:
    """The dressed body with eyes and a scalp of hair, and then any hair that hangs from it."""
    covered = outfit.hat or outfit.hood_up
    thickness = COVERED_HAIR_THICKNESS if covered else haircut.thickness * outfit.hair_volume
    coverage = dressed.coverage.copy()
    coverage[:, Material.HAIR] = _scalp_coverage(body, head)
    coverage[:, Material.EYES] = _eye_coverage(body, head)
    lift = thickness * smoothstep(coverage[:, Material.HAIR], *HAIRLINE_TAPER)
    vertices = dressed.vertices + lift[:, None] * body.normals
    with_scalp = replace(dressed, vertices=vertices, coverage=coverage)
    if not haircut.length or outfit.hood_up:
        return [with_scalp]
    return [with_scalp, _long_hair(head, haircut.length, thickness, outfit)]


def _long_hair(head: Head, length: float, thickness: float, outfit: Outfit) -> Mesh:
    if outfit.bun is not None:
        return tube(_bun(head, outfit.bun, length), HEAD, Material.HAIR)
    nape = head.crown - NAPE_BELOW_CROWN * head.depth
    if outfit.hair_tied:
        rings = _ponytail(head.back - thickness, head.crown, nape, length)
    else:
        rings = _loose_hair(head.back - thickness, head.crown, nape, length, thickness)
        if outfit.hat:  # the top of the hair would come through it
            rings = rings[1:]
    hanging = tube(rings, HEAD, Material.HAIR)
    start, end = ON_CHEST_BLEND
    on_chest = smoothstep(hanging.vertices[:, UP], nape + start, nape + end)
    return blend_to_bone(hanging, CHEST, on_chest)


def _scalp_coverage(body: Body, head: Head) -> Floats:
    hairline = head.depth * interpolate(head.towards_nose(body.vertices), *HAIRLINE.T)
    return np.asarray(hairline - (head.crown - body.vertices[:, UP]))


def _eye_coverage(body: Body, head: Head) -> Floats:
    on_right_side = body.vertices.copy()
    on_right_side[:, SIDEWAYS] = np.abs(on_right_side[:, SIDEWAYS])
    return EYE_RADIUS - norm((on_right_side - head.right_eye) * EYE_SQUASH)


def _bun(head: Head, place: float, length: float) -> list[Ring]:
    """Its outline: a ball, which is larger for longer hair."""
    ((ahead, below),) = interpolate(np.array([place]), BUN_PLACES[:, 0], BUN_PLACES[:, 1:])
    x, y = head.back + ahead * head.depth, head.crown - below * head.depth
    radius = BUN_RADIUS + BUN_GROWTH * length
    return [Ring(x, y + up * radius, 0, girth * radius, girth * radius) for up, girth in BALL]


def _ponytail(back: float, crown: float, nape: float, length: float) -> list[Ring]:
    """Its outline, from the hair band to the tip."""
    fullest = crown - 0.09
    tip = nape - 0.7 * length + 0.03
    return [
        Ring(back + 0.02, crown - 0.06, 0, x_radius=0.015, z_radius=0.015),
        Ring(back - 0.01, fullest, 0, x_radius=0.028, z_radius=0.025),
        Ring(back - 0.025, (fullest + tip) / 2, 0, x_radius=0.024, z_radius=0.026),
        Ring(back - 0.025, tip, 0, x_radius=0.008, z_radius=0.01),
    ]


def _loose_hair(
    back: float, crown: float, nape: float, length: float, thickness: float
) -> list[Ring]:
    """Its outline, from the crown to the ends. Longer hair leans out over the back."""
    half_width = 0.08 + thickness
    ends = nape - length
    return [
        Ring(back + 0.08, crown - 0.04, 0, x_radius=0.06, z_radius=0.06),
        Ring(back + 0.065, crown - 0.1, 0, x_radius=0.068, z_radius=half_width),
        Ring(back + 0.055, nape, 0, x_radius=0.06, z_radius=half_width),
        Ring(back + 0.05 - 0.2 * length, (nape + ends) / 2, 0, x_radius=0.05, z_radius=0.085),
        Ring(back + 0.045 - 0.3 * length, ends, 0, x_radius=0.03, z_radius=0.07),
    ]
