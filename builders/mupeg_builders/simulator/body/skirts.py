"""The skirt of a coat, and a skirt that is worn alone. In metres."""

from dataclasses import replace

import numpy as np

from mupeg_builders.simulator.body.clothes import SEAT_HEIGHT, Extent, skirt_length, trunk_extent
from mupeg_builders.simulator.body.outfit import Skirt
from mupeg_builders.simulator.body.shape import Body
from mupeg_builders.simulator.common.exact import Floats, interpolate, smoothstep
from mupeg_builders.simulator.common.mesh import Material, Mesh, Ring, blend_to_bone, tube
from mupeg_builders.simulator.common.skeleton import (
    COAT_BACK,
    COAT_FRONT,
    LEFT,
    PELVIS,
    RIGHT,
    THIGH,
    UP,
    WAIST,
)

# Heights are from the hips.
SKIRT_UPPER_RINGS = (0.16, 0.06)
SKIRT_PANELS = 5  # between the hips and the hem
SKIRT_TOP = 0.2
SKIRT_TUCKED_ABOVE = 0.1  # a higher ring is hidden inside the coat's body
SKIRT_TUCK = -0.03
SKIRT_CLEARANCE = 0.006
SKIRT_SIDE_CLEARANCE = 0.01  # more, at the sides
SKIRT_LOOK_BELOW = 0.05  # a ring also clears the body this far below it
SKIRT_WAIST_BLEND = 0.03  # from here to its top, the skirt passes from the pelvis to the waist
SKIRT_SWING_BLEND = (0.08, -0.12)  # between these, it passes to the two bones that swing
SKIRT_FRONT_BLEND = (-0.1, 0.1)  # between these, forwards, from the back bone to the front one

# A skirt that is worn alone comes out from under the top.
LONE_SKIRT_TOP = 0.05
LONE_SKIRT_TUCK = -0.02
LONE_SKIRT_SWING_BLEND = (0.05, -0.08)
LONE_SKIRT_FRONT_BLEND = 0.5  # of a ring's radius, either side of its middle
LONE_SKIRT_SIDE_BLEND = (0.75, 1.1)  # of a ring's half width: further out, it follows that thigh


def coat_skirt(body: Body, dressed: Mesh, skirt: Skirt) -> Mesh:
    """The front is pushed by whichever thigh leads, and the back by the one that trails."""
    hips = body.joints[PELVIS, UP]
    levels = [hips + above for above in SKIRT_UPPER_RINGS] + _panel_heights(body, skirt)
    rings = [_coat_ring(body, dressed, skirt, height) for height in levels]
    mesh = tube(rings, PELVIS, Material.COAT)
    forward, heights, _ = mesh.vertices.T
    on_waist = smoothstep(heights, hips + SKIRT_WAIST_BLEND, hips + SKIRT_TOP)
    swinging = smoothstep(heights, *np.add(hips, SKIRT_SWING_BLEND))
    in_front = smoothstep(forward, *SKIRT_FRONT_BLEND)
    return _swing_with_legs(blend_to_bone(mesh, WAIST, on_waist), swinging, in_front)


def _panel_heights(body: Body, skirt: Skirt) -> list[float]:
    hips, length = body.joints[PELVIS, UP], skirt_length(body, skirt)
    return [hips - length * panel / SKIRT_PANELS for panel in range(SKIRT_PANELS + 1)]


def _coat_ring(body: Body, dressed: Mesh, skirt: Skirt, height: float) -> Ring:
    """Cloth hangs straight from the widest part of the body above it, and flares."""
    hips = body.joints[PELVIS, UP]
    lowest = max(height, hips - SEAT_HEIGHT) - SKIRT_LOOK_BELOW
    extent = trunk_extent(body, dressed, lowest, hips + SKIRT_TOP)
    tucked = height > hips + SKIRT_TUCKED_ABOVE
    return _ring_round(extent, height, SKIRT_TUCK if tucked else _clearance(body, skirt, height))


def _clearance(body: Body, skirt: Skirt, height: float) -> float:
    below_hips = float(body.joints[PELVIS, UP]) - height
    return SKIRT_CLEARANCE + skirt.flare * below_hips / skirt_length(body, skirt)


def _ring_round(extent: Extent, height: float, clearance: float) -> Ring:
    back, front, half_width = extent
    x_radius = (front - back) / 2 + clearance
    z_radius = half_width + clearance + SKIRT_SIDE_CLEARANCE
    return Ring((back + front) / 2, height, 0, x_radius, z_radius)


def _swing_with_legs(mesh: Mesh, swinging: Floats, in_front: Floats) -> Mesh:
    weights = mesh.weights * (1 - swinging[:, None])
    weights[:, COAT_FRONT] = swinging * in_front
    weights[:, COAT_BACK] = swinging * (1 - in_front)
    return replace(mesh, weights=weights)


def lone_skirt(body: Body, dressed: Mesh, skirt: Skirt) -> Mesh:
    """Light cloth, which wraps both legs: each of its sides also moves with the thigh there."""
    hips = body.joints[PELVIS, UP]
    seat = trunk_extent(body, dressed, hips - SEAT_HEIGHT, hips + LONE_SKIRT_TOP)
    rings = [_ring_round(seat, hips + LONE_SKIRT_TOP, LONE_SKIRT_TUCK)]
    for height in _panel_heights(body, skirt):
        rings.append(_ring_round(seat, height, _clearance(body, skirt, height)))
    mesh = tube(rings, PELVIS, Material.TROUSERS)

    forward, heights, sideways = mesh.vertices.T
    levels = np.array(rings[::-1])
    middle, _, _, x_radius, z_radius = interpolate(heights, levels[:, UP], levels).T
    swinging = smoothstep(heights, *np.add(hips, LONE_SKIRT_SWING_BLEND))
    in_front = smoothstep(
        (forward - middle) / x_radius, -LONE_SKIRT_FRONT_BLEND, LONE_SKIRT_FRONT_BLEND
    )
    mesh = _swing_with_legs(mesh, swinging, in_front)
    for side, outward in ((LEFT, -sideways), (RIGHT, sideways)):
        beside = smoothstep(outward / z_radius, *LONE_SKIRT_SIDE_BLEND)
        mesh = blend_to_bone(mesh, THIGH[side], swinging * beside)
    return mesh
