"""One walk in three dimensions: a dressed subject, and their motion."""

from dataclasses import dataclass, replace

import numpy as np

from mupeg_builders.draws import Draws
from mupeg_builders.simulator.body.dressing import Figure
from mupeg_builders.simulator.body.keypoints import Keypoints
from mupeg_builders.simulator.common.exact import Floats, interpolate, rotate, rotation_matrices
from mupeg_builders.simulator.common.mesh import Mesh
from mupeg_builders.simulator.common.skeleton import FORWARD, HORIZONTAL, YAW, forward_kinematics
from mupeg_builders.simulator.motion import posture
from mupeg_builders.simulator.motion.foot_planting import plant_feet
from mupeg_builders.simulator.motion.gait import TICKS_PER_SECOND, draw_paced_steps, draw_steps
from mupeg_builders.simulator.motion.legs import Legs
from mupeg_builders.simulator.motion.steering import PACES, steer
from mupeg_builders.simulator.motion.stride import metres_a_second
from mupeg_builders.simulator.routes.route import RUN_UP, Route
from mupeg_builders.simulator.subject import Subject
from mupeg_builders.simulator.world.floor import AWAY, RIGHT

DISTANCE_MARGIN = 1.2  # a factor, for steps that come out shorter than drawn
WARM_UP_DISTANCE = 3.0  # metres
START_PHASE = (0.5, 1.5)  # strides that are taken before the walk begins
LATEST_START = 120  # ticks into a route's run-up: about a stride, so that nobody starts in step


@dataclass(frozen=True)
class Walker:
    """An animated mesh. It is drawn with one sample a tick."""

    mesh: Mesh
    keypoints: Keypoints
    joints: Floats  # at rest
    phase: Floats  # strides since a left heel strike, at each sample
    angles: Floats  # (sample, bone, angle)
    pelvis: Floats  # (sample, 3)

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
    """A walk of `distance` metres along the x axis, which passes the origin in full stride."""
    body = subject.body
    figure = subject.dress(draws, scenario)
    stride = subject.draw_stride(draws)
    drawn_distance = DISTANCE_MARGIN * distance + WARM_UP_DISTANCE
    steps = draw_steps(draws, stride, body.leg_length, drawn_distance)
    posture.narrow_step_width(steps.angles, body)
    angles, pelvis = plant_feet(steps, Legs(body.joints, *figure.sole_ends))
    _pose_above_the_legs(draws, angles, subject, figure)

    first = int((steps.phase < draws.uniform(*START_PHASE)).sum())
    pelvis = pelvis - pelvis[first] * HORIZONTAL
    last = int((pelvis[:, FORWARD] < distance).sum())
    kept = slice(first, last + 1)
    motion = steps.phase[kept], angles[kept], pelvis[kept]
    return Walker(figure.mesh, figure.keypoints, body.joints, *motion)


def follow_route(
    draws: Draws, subject: Subject, scenario: str, stride: Floats, route: Route
) -> Walker:
    """A walk in the world, through all of the route's scene. `stride` is at their own speed."""
    body = subject.body
    figure = subject.dress(draws, scenario)
    start = draws.below(LATEST_START)
    positions, headings = route.positions[start:], route.headings[start:]
    paces = route.speeds[start:] / metres_a_second(stride, body.leg_length)

    steps = draw_paced_steps(draws, stride, body.leg_length, np.clip(paces, *PACES))
    posture.narrow_step_width(steps.angles, body)
    line = np.stack([positions[:, RIGHT], np.zeros(len(paces)), -positions[:, AWAY]], axis=1)
    amplitude = np.minimum(paces / PACES[0], 1)
    angles, pelvis = steer(steps, Legs(body.joints, *figure.sole_ends), line, headings, amplitude)
    _pose_above_the_legs(draws, angles, subject, figure)
    angles[..., YAW] += headings[:, None]

    kept = slice(RUN_UP - start, route.scene.stop - start)
    motion = steps.phase[kept], angles[kept], pelvis[kept]
    return Walker(figure.mesh, figure.keypoints, body.joints, *motion)


def _pose_above_the_legs(draws: Draws, angles: Floats, subject: Subject, figure: Figure) -> None:
    posture.pose_trunk(draws, angles, subject.posture, figure.outfit)
    posture.pose_head(draws, angles, subject.posture)
    posture.pose_arms(draws, angles, subject.body, figure.outfit, figure.hip_half_width)
    posture.swing_skirt(angles, figure.outfit)
