"""A backpack, a bag on a shoulder strap, or a case in the hand. Lengths are metres."""

from collections.abc import Sequence
from typing import NamedTuple

from mupeg_builders.simulator.body.clothes import trunk_extent
from mupeg_builders.simulator.body.outfit import Bag
from mupeg_builders.simulator.body.shape import Body
from mupeg_builders.simulator.common.exact import smoothstep
from mupeg_builders.simulator.common.mesh import Material, Mesh, Ring, blend_to_bone, tube
from mupeg_builders.simulator.common.skeleton import ARM, CHEST, HAND, PELVIS, RIGHT, UP

Point = tuple[float, float, float]


class Box(NamedTuple):
    """A bag's size, along the walker's axes."""

    length: float
    height: float
    width: float


class SizeRange(NamedTuple):
    """The smallest bag of a kind, and what the largest adds to it."""

    smallest: Box
    growth: Box

    def at(self, size: float) -> Box:
        """The bag of this size, from 0 to 1."""
        sides = zip(self.smallest, self.growth, strict=True)
        return Box(*(least + growth * size for least, growth in sides))


# Down a bag from its top (0) to its bottom (1): how much of its full girth it has.
PROFILE = ((0, 0.6), (0.08, 0.85), (0.3, 0.97), (0.9, 1), (1, 0.85))
STRAP_RADIUS = 0.014

BACKPACK = SizeRange(smallest=Box(0.1, 0.35, 0.3), growth=Box(0.06, 0.1, 0))
BACKPACK_CONTACT = 0.25  # it rests on this much of the back, from the shoulders down
BACKPACK_SINK = 0.025  # into the clothes
BACKPACK_ABOVE_SHOULDER = 0.01

SHOULDER_BAG = SizeRange(smallest=Box(0.25, 0.2, 0.1), growth=Box(0.12, 0.1, 0))
SHOULDER_BAG_CONTACT = 0.1  # it rests on the body this far above and below the hips
SHOULDER_BAG_SINK = 0.02
SHOULDER_BAG_FORWARD = -0.06
SHOULDER_BAG_ABOVE_HIPS = 0.13
SHOULDER_STRAP_SPREAD = 0.35  # each end from the bag's middle, in bag lengths
SHOULDER_STRAP_BLEND = 0.1  # this far below the shoulder, the strap is wholly the chest's

HAND_BAG = SizeRange(smallest=Box(0.3, 0.24, 0.1), growth=Box(0.12, 0.09, 0))
GRIP_BELOW_WRIST = 0.1
HAND_BAG_BELOW_WRIST = 0.18
HANDLE_SPREAD = 0.06
HANDLE_SINK = 0.01


def bag_meshes(body: Body, dressed: Mesh, bag: Bag, padding: float) -> list[Mesh]:
    """The bag, fitted to the dressed body, and straps that pass over this much padding."""
    if bag.kind == "backpack":
        return _backpack(body, dressed, bag, padding)
    if bag.kind == "shoulder":
        return _shoulder_bag(body, dressed, bag, padding)
    return _hand_bag(body, bag)


def _pouch(top: Point, box: Box, bone: int) -> Mesh:
    x, y, z = top
    rings = [
        Ring(x, y - down * box.height, z, girth * box.length / 2, girth * box.width / 2)
        for down, girth in PROFILE
    ]
    return tube(rings, bone, Material.BAG, boxy=True)


def _strap(points: Sequence[Point], bone: int) -> Mesh:
    return tube([Ring(*point, STRAP_RADIUS, STRAP_RADIUS) for point in points], bone, Material.BAG)


def _backpack(body: Body, dressed: Mesh, bag: Bag, padding: float) -> list[Mesh]:
    shoulder_x, shoulder_y, shoulder_z = body.joints[ARM[RIGHT]]
    back, front, side = trunk_extent(body, dressed, shoulder_y - BACKPACK_CONTACT, shoulder_y)
    box = BACKPACK.at(bag.size)
    top = (back - box.length / 2 + BACKPACK_SINK, shoulder_y + BACKPACK_ABOVE_SHOULDER, 0)

    # The right strap's outline, in two pieces that both run down from the top of the shoulder.
    chest_x = (shoulder_x + front) / 2 + padding
    over_shoulder = (shoulder_x - 0.01, shoulder_y + 0.085 + padding, 0.6 * shoulder_z)
    pack_top = (back, shoulder_y - 0.02, 0.5 * shoulder_z)
    collarbone = (chest_x + 0.005, shoulder_y + 0.02, 0.65 * shoulder_z)
    chest = (chest_x + 0.015, shoulder_y - 0.1, 0.8 * shoulder_z)
    under_arm = (shoulder_x, shoulder_y - 0.22, side)
    pack_bottom = (back, shoulder_y - box.height + 0.04, 0.13)
    pieces = [over_shoulder, pack_top], [over_shoulder, collarbone, chest, under_arm, pack_bottom]
    straps = [
        _strap([(x, y, sign * z) for x, y, z in piece], CHEST)
        for piece in pieces
        for sign in (-1, 1)
    ]
    return [_pouch(top, box, CHEST), *straps]


def _shoulder_bag(body: Body, dressed: Mesh, bag: Bag, padding: float) -> list[Mesh]:
    shoulder_x, shoulder_y, shoulder_z = body.joints[ARM[bag.side]]
    hips = body.joints[PELVIS, UP]
    box = SHOULDER_BAG.at(bag.size)
    extent = trunk_extent(body, dressed, hips - SHOULDER_BAG_CONTACT, hips + SHOULDER_BAG_CONTACT)
    outward = 1 if bag.side == RIGHT else -1
    bag_z = (extent.half_width + box.width / 2 - SHOULDER_BAG_SINK) * outward
    top = hips + SHOULDER_BAG_ABOVE_HIPS

    meshes = [_pouch((SHOULDER_BAG_FORWARD, top, bag_z), box, PELVIS)]
    for end in (-SHOULDER_STRAP_SPREAD * box.length, SHOULDER_STRAP_SPREAD * box.length):
        over_shoulder = (shoulder_x, shoulder_y + 0.08 + padding, 0.7 * shoulder_z)
        below_shoulder = (shoulder_x + 0.6 * end, shoulder_y - 0.03, 0.85 * shoulder_z)
        on_bag = (SHOULDER_BAG_FORWARD + end, top - 0.03, bag_z)
        strap = _strap([over_shoulder, below_shoulder, on_bag], PELVIS)
        on_chest = smoothstep(strap.vertices[:, UP], top, shoulder_y - SHOULDER_STRAP_BLEND)
        meshes.append(blend_to_bone(strap, CHEST, on_chest))
    return meshes


def _hand_bag(body: Body, bag: Bag) -> list[Mesh]:
    hand = HAND[bag.side]
    x, wrist, z = body.joints[hand]
    grip = (x, wrist - GRIP_BELOW_WRIST, z)
    top = wrist - HAND_BAG_BELOW_WRIST
    handles = [
        _strap([grip, (x + end, top - HANDLE_SINK, z)], hand)
        for end in (-HANDLE_SPREAD, HANDLE_SPREAD)
    ]
    return [_pouch((x, top, z), HAND_BAG.at(bag.size), hand), *handles]
