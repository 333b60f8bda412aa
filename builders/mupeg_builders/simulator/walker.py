"""One walk in three dimensions: a dressed subject, and their motion along their own x axis."""

from dataclasses import dataclass, replace

import numpy as np

from mupeg_builders.draws import Draws
from mupeg_builders.simulator.common.exact import Floats, interpolate, rotate, rotation_matrices
from mupeg_builders.simulator.common.mesh import Mesh
from mupeg_builders.simulator.common.skeleton import FORWARD, HORIZONTAL, forward_kinematics
from mupeg_builders.simulator.motion import posture
from mupeg_builders.simulator.motion.foot_planting import plant_feet
from mupeg_builders.simulator.motion.gait import TICKS_PER_SECOND, draw_steps
from mupeg_builders.simulator.motion.legs import Legs
from mupeg_builders.simulator.subject import Subject

DISTANCE_MARGIN = 1.2  # a factor, for steps that come out shorter than drawn
WARM_UP_DISTANCE = 3.0  # metres
START_PHASE = (0.5, 1.5)  # strides that are taken before the walk begins


@dataclass(frozen=True)
class Walker:
    """An animated mesh. It is drawn with one sample a tick."""

    mesh: Mesh
    joints: Floats  # at rest
    phase: Floats  # strides since a left heel strike, at each sample
    angles: Floats  # (sample, bone, angle)
    pelvis: Floats  # (sample, 3); it starts over the origin

    def at_frame_rate(self, fps: int) -> "Walker":
        """With one sample a frame, in place of one a tick."""
        ticks = np.arange(len(self.phase), dtype=np.float64)
        frames = (len(ticks) - 1) * fps // TICKS_PER_SECOND + 1
        frame_ticks = np.arange(frames) * TICKS_PER_SECOND / fps
        return replace(
            self,
            phase=interpolate(frame_ticks, ticks, self.phase),
            angles=interpolate(frame_ticks, ticks, self.angles),
            pelvis=interpolate(frame_ticks, ticks, self.pelvis),
        )

    def bone_transforms(self) -> tuple[Floats, Floats]:
        """The rotation and then the translation that take each bone from rest to its place."""
        rotations = rotation_matrices(self.angles)
        joints = self.pelvis[:, None] + forward_kinematics(self.joints, rotations)
        return rotations, joints - rotate(rotations, self.joints)


def draw_walker(draws: Draws, subject: Subject, scenario: str, distance: float) -> Walker:
    """A walk of `distance` metres, already in its stride at the first tick."""
    body = subject.body
    figure = subject.dress(draws, scenario)
    outfit = figure.outfit

    stride = subject.draw_stride(draws)
    drawn_distance = DISTANCE_MARGIN * distance + WARM_UP_DISTANCE
    steps = draw_steps(draws, stride, body.leg_length, drawn_distance)
    posture.narrow_step_width(steps.angles, body)
    angles, pelvis = plant_feet(steps, Legs(body.joints, *figure.sole_ends))
    posture.pose_trunk(draws, angles, subject.posture, outfit)
    posture.pose_head(draws, angles, subject.posture)
    posture.pose_arms(draws, angles, body, outfit, figure.hip_half_width)
    posture.swing_skirt(angles, outfit)

    first = int((steps.phase < draws.uniform(*START_PHASE)).sum())
    pelvis = pelvis - pelvis[first] * HORIZONTAL
    last = int((pelvis[:, FORWARD] < distance).sum())
    kept = slice(first, last + 1)
    return Walker(figure.mesh, body.joints, steps.phase[kept], angles[kept], pelvis[kept])
