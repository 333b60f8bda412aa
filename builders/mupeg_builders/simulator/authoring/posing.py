"""Brings an Anny body into the simulator's rest pose, and hangs loose clothes on it."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial import ConvexHull
from scipy.spatial.transform import Rotation

from mupeg_builders.simulator import skeleton as bones
from mupeg_builders.simulator.exact import DEGREE, TURN, Floats, ease, unit
from mupeg_builders.simulator.skeleton import UP

# Where each of our bones starts in Anny's `game_engine` rig.
JOINTS = [
    *("pelvis", "spine_01", "spine_03", "neck_01", "head", "pelvis", "pelvis"),
    *(
        f"{limb}_{side}"
        for limb in ("thigh", "calf", "foot", "ball", "upperarm", "lowerarm", "hand")
        for side in "lr"
    ),
]
STRAIGHTENED = {"thigh": "calf", "calf": "foot", "upperarm": "lowerarm", "lowerarm": "hand"}
FINGERS = ("index", "middle", "ring", "pinky")
CLOSED = ("thumb_01", "index_01", "ring_01", "pinky_01")
FINGER_CURL = 20 * DEGREE
# The rig's knee is near the kneecap; the one in motion capture lies between the epicondyles.
KNEE_SETBACK = np.array([0.015, 0, 0])
TROUSER_CUFF, SLEEVE_CUFF = 0.08, 0.042  # radii


@dataclass(frozen=True)
class Rig:
    names: list[str]
    parents: list[int]
    weights: Floats  # (vertex, Anny's bone)

    def our_weights(self) -> Floats:
        """A bone that we lack hands its vertices to the nearest ancestor that we have."""
        ours = np.zeros((len(self.weights), bones.BONES))
        for bone, weights in enumerate(self.weights.T):
            while self.names[bone] not in JOINTS and self.parents[bone] >= 0:
                bone = self.parents[bone]
            name = self.names[bone]
            ours[:, JOINTS.index(name) if name in JOINTS else bones.PELVIS] += weights
        return ours


def pose_at_rest(rig: Rig, vertices: Floats, heads: Floats) -> tuple[Floats, Floats]:
    """Vertices and our joints, with the soles on the floor and the hips over the origin."""
    head = {
        name: at - KNEE_SETBACK * name.startswith("calf")
        for name, at in zip(rig.names, heads, strict=True)
    }
    turns: dict[str, Rotation] = {}
    moved: dict[str, Floats] = {}
    posed = np.zeros_like(vertices)
    for name, parent_index, weights in zip(rig.names, rig.parents, rig.weights.T, strict=True):
        turn, moved[name] = Rotation.identity(), head[name]
        if parent_index >= 0:
            parent = rig.names[parent_index]
            turn = turns[parent]
            moved[name] = moved[parent] + turn.apply(head[name] - head[parent])
        part, side = name.split("_")[0], name[-1]
        if part in STRAIGHTENED:
            along = turn.apply(head[f"{STRAIGHTENED[part]}_{side}"] - head[name])
            turn = Rotation.align_vectors([0, -1, 0], along)[0] * turn
        elif part == "foot":
            turn = Rotation.identity()
        elif name.startswith(CLOSED):  # Anny's hands are splayed
            middle = turn.apply(head[f"middle_02_{side}"] - head[f"middle_01_{side}"])
            along = turn.apply(head[f"{part}_02_{side}"] - head[name])
            turn = Rotation.align_vectors(middle, along)[0] ** 0.7 * turn
        if part in FINGERS:
            knuckles = unit(head[f"index_01_{side}"] - head[f"pinky_01_{side}"])
            turn = turn * Rotation.from_rotvec(knuckles * FINGER_CURL * (1 if side == "r" else -1))
        turns[name] = turn
        posed += weights[:, None] * (moved[name] + turn.apply(vertices - head[name]))

    joints = np.stack([moved[name] for name in JOINTS])
    hips = joints[bones.THIGH].mean(axis=0)
    joints[[bones.PELVIS, bones.COAT_FRONT, bones.COAT_BACK]] = hips
    origin = np.array([hips[0], posed[:, UP].min(), 0])
    return posed - origin, joints - origin


def out_to_hull(vertices: Floats, points: Floats, axis: Floats) -> Floats:
    """How far each vertex moves, straight out from an upright axis, to meet the points' hull."""
    planes = ConvexHull(points).equations
    outward = (vertices - axis) * [1, 0, 1]
    approach = unit(outward) @ planes[:, :3].T
    gaps = -(vertices @ planes[:, :3].T + planes[:, 3])
    reach = np.where(approach > 0.3, gaps / np.maximum(approach, 0.3), np.inf).min(axis=1)
    return np.asarray(unit(outward) * np.clip(reach, 0, 0.07)[:, None])


def drape(vertices: Floats, joints: Floats, weights: Floats) -> Floats:
    """Each vertex's way out to loose cloth, which bridges the hollows of the trunk and limbs."""
    heights = vertices[:, UP]
    trunk = weights[:, [bones.PELVIS, bones.WAIST, bones.CHEST]].sum(axis=1)
    seat = weights[:, bones.THIGH].sum(axis=1) * (heights > joints[bones.PELVIS, UP] - 0.06)
    hull = vertices[trunk + seat > 0.6]
    shoulders = joints[bones.ARM[0], UP]
    share = trunk * ease(heights, shoulders + 0.04, shoulders - 0.04)
    slack = share[:, None] * out_to_hull(vertices, hull, hull.mean(axis=0))

    around = np.linspace(0, TURN, 12, endpoint=False)
    circle = np.stack([np.cos(around), 0 * around, np.sin(around)], axis=1)
    for upper, lower, end, radius in (
        (bones.THIGH, bones.SHANK, bones.FOOT, TROUSER_CUFF),
        (bones.ARM, bones.FOREARM, bones.HAND, SLEEVE_CUFF),
    ):
        for side in range(2):
            share = weights[:, upper[side]] + weights[:, lower[side]]
            cuff = joints[end[side]] + radius * circle
            hull = np.concatenate([vertices[share > 0.6], cuff])
            slack += share[:, None] * out_to_hull(vertices, hull, joints[end[side]])
    return np.asarray(slack)
