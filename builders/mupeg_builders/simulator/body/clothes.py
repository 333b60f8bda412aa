"""Dresses a body: each layer of cloth stands off the skin. In metres."""

from typing import NamedTuple

import numpy as np

from mupeg_builders.simulator.body.outfit import Jacket, Outfit, Skirt
from mupeg_builders.simulator.body.shape import Body
from mupeg_builders.simulator.common.exact import Floats, smoothstep
from mupeg_builders.simulator.common.mesh import (
    UNCOVERED,
    Material,
    Mesh,
)
from mupeg_builders.simulator.common.skeleton import (
    ARM,
    FOOT,
    FORWARD,
    HAND,
    LEFT,
    NECK,
    PELVIS,
    SHANK,
    SIDEWAYS,
    UP,
)

NECKLINE = 0.005  # above the neck joint
NECKLINE_SLOPE = 0.5  # it falls towards the front
COAT_COLLAR = 0.025  # above the neckline
WAISTBAND = 0.2  # above the hips
EDGE_TAPER = 0.02  # beyond its edge, a garment's thickness fades out over this distance
BELOW_ANKLE = 0.015  # lower down, the shoe replaces the foot
MAX_TRUNK_ARM_WEIGHT = 0.3  # a vertex with more of its weight on the arms is not the trunk's
SEAT_HEIGHT = 0.1  # the body is widest between the hips and this far below them
THIGH_COVER_ABOVE_HEM = 0.08
SEAT_COVER = 0.18  # under a skirt, the body has its colour this far below the hips


class Extent(NamedTuple):
    """How far a slice of the body reaches from its upright axis."""

    back: float
    front: float
    half_width: float


def dress(body: Body, outfit: Outfit) -> Mesh:
    """The clothed body. The feet are left out, for shoes to take their place."""
    coverage = _coverage(body, outfit)
    vertices = body.vertices + _cloth_offsets(body, outfit, coverage)
    if outfit.coat:  # a thigh that presses through the skirt must look like coat
        hem = THIGH_COVER_ABOVE_HEM - skirt_length(body, outfit.coat.skirt)
        coverage[:, Material.COAT] = _upper_coverage(body, hem, sleeves=1, collar=COAT_COLLAR)
    if outfit.jacket and outfit.jacket.opening:
        beside_gap = _beside_opening(body, outfit.jacket)
        coverage[:, Material.COAT] = np.minimum(coverage[:, Material.COAT], beside_gap)
    shoe_top = body.joints[FOOT[LEFT], UP] - BELOW_ANKLE
    above_shoes = (body.vertices[:, UP][body.triangles] > shoe_top).any(axis=1)
    return Mesh(vertices, body.triangles[above_shoes], body.weights, coverage)


def _coverage(body: Body, outfit: Outfit) -> Floats:
    heights = body.vertices[:, UP]
    hips = body.joints[PELVIS, UP]
    cuffs = hips - outfit.trouser_legs * body.leg_length
    if outfit.skirt:
        cuffs = hips - SEAT_COVER
    trousers = np.minimum(heights - cuffs, hips + WAISTBAND - heights)

    coverage = np.full((len(heights), len(Material)), UNCOVERED)
    coverage[:, Material.SHOES] = outfit.shoe_height - heights
    coverage[:, Material.TROUSERS] = np.where(body.arm_weight > 0.5, UNCOVERED, trousers)
    coverage[:, Material.TOP] = _upper_coverage(body, outfit.hem, outfit.sleeves, collar=0)
    if outfit.coat:
        coverage[:, Material.COAT] = _upper_coverage(body, hem=0, sleeves=1, collar=COAT_COLLAR)
    if outfit.jacket:
        hem = outfit.jacket.hem
        coverage[:, Material.COAT] = _upper_coverage(body, hem, sleeves=1, collar=COAT_COLLAR)
    return coverage


def _upper_coverage(body: Body, hem: float, sleeves: float, collar: float) -> Floats:
    """How far each vertex lies inside a top or a coat."""
    forward, heights, _ = body.vertices.T
    shoulder, wrist, hips, neck = body.joints[[ARM[LEFT], HAND[LEFT], PELVIS, NECK], UP]
    neckline = neck + NECKLINE - NECKLINE_SLOPE * (forward - body.joints[NECK, FORWARD])
    cuff = shoulder - sleeves * (shoulder - wrist)
    lower_edge = np.where(body.arm_weight > 0.5, cuff, hips + hem)
    return np.asarray(np.minimum(heights - lower_edge, neckline - heights + collar))


def _beside_opening(body: Body, jacket: Jacket) -> Floats:
    """How far each vertex lies outside the gap down the front of an open jacket."""
    forward, _, sideways = body.vertices.T
    behind_neck = body.joints[NECK, FORWARD] - forward
    return np.asarray(np.maximum(np.abs(sideways) - jacket.opening, behind_neck))


def _cloth_offsets(body: Body, outfit: Outfit, coverage: Floats) -> Floats:
    """From each vertex of the skin to the outermost garment over it."""
    layers = {Material.TROUSERS: outfit.trousers, Material.TOP: outfit.top}
    if outermost := outfit.coat or outfit.jacket:
        layers[Material.COAT] = outermost.cloth
    offsets = np.zeros_like(body.vertices)
    for material, garment in layers.items():
        worn = smoothstep(coverage[:, material], -EDGE_TAPER, 0)[:, None]
        garment_offsets = garment.thickness * body.normals + garment.looseness * body.slack
        offsets += worn * (garment_offsets - offsets)
    return offsets


def trunk_extent(body: Body, dressed: Mesh, low: float, high: float) -> Extent:
    """Of the dressed body between two heights, leaving out the arms."""
    heights = body.vertices[:, UP]
    on_trunk = body.arm_weight < MAX_TRUNK_ARM_WEIGHT
    slab = dressed.vertices[on_trunk & (heights >= low) & (heights <= high)]
    return Extent(slab[:, FORWARD].min(), slab[:, FORWARD].max(), slab[:, SIDEWAYS].max())


def seat_half_width(body: Body, dressed: Mesh) -> float:
    """What the hands must pass as they swing."""
    hips = body.joints[PELVIS, UP]
    return trunk_extent(body, dressed, hips - SEAT_HEIGHT, hips).half_width


def skirt_length(body: Body, skirt: Skirt) -> float:
    """From the hips to the hem."""
    return skirt.length * float(body.joints[PELVIS, UP] - body.joints[SHANK[LEFT], UP])
