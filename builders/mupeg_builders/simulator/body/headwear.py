"""Hats and hoods. Lengths are metres, and a pair gives the smallest and the largest size's."""

from dataclasses import replace

import numpy as np

from mupeg_builders.simulator.body.clothes import trunk_extent
from mupeg_builders.simulator.body.head import Head
from mupeg_builders.simulator.body.outfit import Hat, Hood, Range
from mupeg_builders.simulator.body.shape import Body
from mupeg_builders.simulator.common.exact import smoothstep
from mupeg_builders.simulator.common.mesh import Material, Mesh, Ring, blend_to_bone, tube
from mupeg_builders.simulator.common.skeleton import ARM, CHEST, FORWARD, HEAD, LEFT, NECK, UP

HAT_CLOTH = Material.BAG  # the one cloth that is painted over hair
FOREHEAD = 0.9  # in head depths from the back of the head
SKULL_HALF_WIDTH = 0.38  # in head depths
HAT_EASE = 0.012  # from the skull, for flattened hair and the cloth
HAT_BAND_BELOW_CROWN = {"woolly": 0.47, "cap": 0.4, "brimmed": 0.38}  # in head depths
HAT_TILT = {"woolly": 0.25, "cap": 0.12, "brimmed": 0.08}  # the front rises by this slope
HAT_ABOVE_CROWN = {"woolly": (0.015, 0.055), "cap": (0.012, 0.025), "brimmed": (0.02, 0.045)}
# Down a hat from its top (0) to its band (1): how much of its full girth it has.
DOME = ((0, 0.35), (0.15, 0.72), (0.45, 0.97), (1, 1))
FLAT_TOP = ((0, 0.7), (0.12, 0.86), (1, 1))
PEAK_LENGTH = (0.055, 0.08)
BRIM_WIDTH = (0.03, 0.07)
BRIM_THICKNESS = 0.014  # any thinner, and it would flicker in and out of the masks

HOOD_EASE = (0.02, 0.045)
HOOD_ON_CHEST_BLEND = (0.07, -0.01)  # between these heights over the neck joint
LOWERED_HOOD_THICKNESS = (0.035, 0.07)
LOWERED_HOOD_LENGTH = (0.12, 0.19)
UPPER_BACK = 0.1  # a lowered hood rests on this much of the back, from the shoulders down


def _at(sizes: Range, size: float) -> float:
    smallest, largest = sizes
    return smallest + size * (largest - smallest)


def _skull(head: Head, height: float, ease: float) -> Ring:
    """A ring that goes round the widest part of the skull, with this much to spare."""
    x_radius = FOREHEAD * head.depth / 2
    z_radius = SKULL_HALF_WIDTH * head.depth
    return Ring(head.back + x_radius, height, 0, x_radius + ease, z_radius + ease)


def hat_meshes(head: Head, hat: Hat) -> list[Mesh]:
    """Its crown, and any peak or brim."""
    band = _skull(head, head.crown - HAT_BAND_BELOW_CROWN[hat.kind] * head.depth, HAT_EASE)
    top = head.crown + _at(HAT_ABOVE_CROWN[hat.kind], hat.size)
    crown = [
        Ring(band.x, top - down * (top - band.y), 0, girth * band.x_radius, girth * band.z_radius)
        for down, girth in (FLAT_TOP if hat.kind == "brimmed" else DOME)
    ]
    parts = [crown]
    if hat.kind == "cap":
        ahead = band.x + _at(PEAK_LENGTH, hat.size)
        parts.append(_brim(band._replace(x=ahead, z_radius=band.z_radius - HAT_EASE)))
    if hat.kind == "brimmed":
        width = _at(BRIM_WIDTH, hat.size)
        parts.append(_brim(_skull(head, band.y, HAT_EASE + width)))
    return [_tilted(tube(rings, HEAD, HAT_CLOTH), band, top, HAT_TILT[hat.kind]) for rings in parts]


def _brim(edge: Ring) -> list[Ring]:
    upper = edge._replace(
        y=edge.y + BRIM_THICKNESS,
        x_radius=edge.x_radius - BRIM_THICKNESS,
        z_radius=edge.z_radius - BRIM_THICKNESS,
    )
    return [upper, edge]


def _tilted(mesh: Mesh, band: Ring, top: float, slope: float) -> Mesh:
    """Slant the band, and leave the top level over the skull."""
    vertices = mesh.vertices.copy()
    share = smoothstep(vertices[:, UP], top, band.y)
    vertices[:, UP] += share * slope * (vertices[:, FORWARD] - band.x)
    return replace(mesh, vertices=vertices)


def hood_mesh(body: Body, head: Head, dressed: Mesh, hood: Hood) -> Mesh:
    """Over the head, or lying on the upper back."""
    shoulder = body.joints[ARM[LEFT], UP]
    back = trunk_extent(body, dressed, shoulder - UPPER_BACK, shoulder).back
    neck_x, neck_y, _ = body.joints[NECK]
    if not hood.up:
        return tube(_lowered_hood(neck_x, neck_y, back, hood.size), CHEST, Material.COAT)
    rings = _raised_hood(head, neck_x, neck_y, back, _at(HOOD_EASE, hood.size))
    mesh = tube(rings, HEAD, Material.COAT)
    on_chest = smoothstep(mesh.vertices[:, UP], *np.add(neck_y, HOOD_ON_CHEST_BLEND))
    return blend_to_bone(mesh, CHEST, on_chest)


def _between(back: float, front: float, height: float, half_width: float) -> Ring:
    return Ring((back + front) / 2, height, 0, (front - back) / 2, half_width)


def _raised_hood(head: Head, neck_x: float, neck_y: float, back: float, ease: float) -> list[Ring]:
    """Its outline, from the top down. Below the brow it falls back, so that the face shows."""
    depth, crown = head.depth, head.crown
    behind = head.back - ease
    half_width = SKULL_HALF_WIDTH * depth + ease
    brow = head.back + FOREHEAD * depth + ease / 2
    cheek = head.back + 0.74 * depth
    return [
        _between(head.back + 0.2 * depth, brow - 0.3 * depth, crown + ease, 0.35 * half_width),
        _between(behind + 0.02, brow - 0.02, crown - 0.015, 0.8 * half_width),
        _between(behind, brow, crown - 0.3 * depth, half_width),
        _between(behind, cheek, crown - 0.45 * depth, half_width + 0.005),
        _between(behind + 0.005, cheek, crown - depth, half_width),
        _between(back + 0.03, neck_x + 0.07, neck_y - 0.04, half_width),
    ]


def _lowered_hood(neck_x: float, neck_y: float, back: float, size: float) -> list[Ring]:
    """Its outline, from round the neck to its point between the shoulder blades."""
    behind = back - _at(LOWERED_HOOD_THICKNESS, size) / 2
    length = _at(LOWERED_HOOD_LENGTH, size)
    return [
        _between(neck_x - 0.1, neck_x + 0.02, neck_y + 0.05, 0.07),
        _between(behind + 0.01, neck_x + 0.04, neck_y + 0.015, 0.11),
        _between(behind - 0.01, neck_x, neck_y - 0.4 * length, 0.115),
        _between(behind + 0.01, back + 0.04, neck_y - length, 0.05),
    ]
