"""Sends a subject along a path on a set, and films the walk."""

from typing import NamedTuple

import numpy as np

from mupeg_bench.compositing.segmented_walk import SegmentedWalk
from mupeg_builders.draws import Draws
from mupeg_builders.simulator.common.exact import Floats, rotate, rotation_matrices
from mupeg_builders.simulator.common.skeleton import FORWARD, PELVIS, YAW
from mupeg_builders.simulator.population import UNCHANGING, Population
from mupeg_builders.simulator.rendering.backdrop import render_backdrop
from mupeg_builders.simulator.rendering.renderer import Renderer
from mupeg_builders.simulator.rendering.textures import draw_textures
from mupeg_builders.simulator.subject import Subject, draw_subject
from mupeg_builders.simulator.walker import Walker, draw_walker
from mupeg_builders.simulator.world.camera import Camera
from mupeg_builders.simulator.world.lighting import Lighting, draw_lighting
from mupeg_builders.simulator.world.paths import Path, StraightPath, Trajectory
from mupeg_builders.simulator.world.sets import Set
from mupeg_eval.errors import InputError

MIN_DISTANCE = 0.75  # metres before the camera: the renderer does not clip what is behind it

SIDE_CAMERA = Camera()
HALL = Set()
ACROSS_THE_VIEW = StraightPath()


class StagedWalk(NamedTuple):
    """All that is drawn for one walk, ready to be rendered."""

    walker: Walker  # with one sample a frame
    trajectory: Trajectory
    textures: Floats
    lighting: Lighting


def render_walk(
    seed: int,
    subject: str,
    walk: str,
    scenario: str,
    size: tuple[int, int] | None = None,
    *,
    camera: Camera = SIDE_CAMERA,
    set: Set = HALL,
    path: Path = ACROSS_THE_VIEW,
    population: Population = UNCHANGING,
) -> SegmentedWalk:
    """Film one walk of one simulated person.

    The same arguments give the same frames, and the same masks on any machine. The defaults are
    those of `open-v1`: a level camera that sees the walk from the side, in a hall.

    Args:
        seed: With `subject`, it decides the person: body, gait, posture and haircut.
        subject: Any name for the person.
        walk: Any name for the walk. It decides all else: clothes, colours, lighting, that day's
            gait, and the line that is taken on the path.
        scenario: `normal`, `bag` or `coat`.
        size: The width and height in pixels, in place of the camera's own, which is 320×240
            unless it is changed. Any 4:3 size from 40×30 up shows the same view.
        camera: Its height, pitch, field of view, size, frame rate and noise.
        set: The floor and the wall behind the walk.
        path: Where the person walks, such as a `StraightPath` with some heading.
        population: What people wear, and how they change between days. Each walk has its own day.

    Returns:
        The walk, whose `len()` is its number of frames. `backdrop` is the empty set in RGB.
        `masks[t]` is the person in frame `t`, cut to their box: clothes, hair and bag, but no
        shadow. It is empty until they come into view. `pixels[t]` is the person and their shadow,
        to be laid over the backdrop. `fps` and `noise` are the camera's.

    Raises:
        InputError: The scenario is unknown, the size is not 4:3 or is too small, or the camera
            cannot see a whole person on the path.

    Example:
        >>> from mupeg_builders.simulator import Camera, StraightPath, render_walk
        >>> walk = render_walk(seed=7, subject="ada", walk="ada-1", scenario="bag")
        >>> walk.backdrop.shape, walk.fps
        ((240, 320, 3), 25)

        The same person, walking obliquely under a raised camera:

        >>> camera = Camera(height=4, pitch=25, size=(160, 120), fps=30)
        >>> path = StraightPath(heading=40)
        >>> walk = render_walk(7, "ada", "ada-2", "coat", camera=camera, path=path)
        >>> walk.backdrop.shape, walk.fps
        ((120, 160, 3), 30)
    """
    if size is not None:
        camera = camera.replace(size=size)
    draws = Draws(seed, "walk", subject, walk)
    person = draw_subject(seed, subject, population).on_day(walk)
    return film(stage_walk(person, draws, scenario, camera, set, path), camera, set)


def stage_walk(
    subject: Subject,
    draws: Draws,
    scenario: str,
    camera: Camera = SIDE_CAMERA,
    film_set: Set = HALL,
    path: Path = ACROSS_THE_VIEW,
) -> StagedWalk:
    """Draw one walk of any subject, such as one given another's body."""
    trajectory = path.draw(draws, camera, film_set, subject.preferred_speed)
    textures = draw_textures(draws)
    lighting = draw_lighting(draws)
    walker = draw_walker(draws, subject, scenario, trajectory.length)
    return StagedWalk(walker.at_frame_rate(camera.fps), trajectory, textures, lighting)


def film(staged: StagedWalk, camera: Camera = SIDE_CAMERA, film_set: Set = HALL) -> SegmentedWalk:
    """Render the walk's frames, up to the last in which the person is seen."""
    backdrop = render_backdrop(camera, film_set, staged.lighting)
    renderer = Renderer(staged.walker.mesh, staged.textures, staged.lighting, camera, backdrop)
    rotations, translations = place_on_ground(staged.walker, staged.trajectory)
    if -translations[:, PELVIS, 2].max() < MIN_DISTANCE:
        raise InputError("The path runs into the camera, or behind it. Move it further away.")
    frames = [renderer.render(*pose) for pose in zip(rotations, translations, strict=True)]
    seen = [time for time, (_, mask) in enumerate(frames) if mask.width]
    if not seen:
        raise InputError("The camera never sees the walker. Move the path, or raise the size.")
    pixels, masks = zip(*frames[: seen[-1] + 1], strict=True)
    return SegmentedWalk(backdrop, masks, pixels, camera.fps, camera.noise)


def place_on_ground(walker: Walker, trajectory: Trajectory) -> tuple[Floats, Floats]:
    """Each bone's rotation and translation in the world. The walker's x axis is the tangent."""
    tangents = trajectory.tangents(walker.pelvis[:, FORWARD])
    angles = np.zeros((len(walker.pelvis), 1, 3))
    angles[:, 0, YAW] = tangents.heading
    turns = rotation_matrices(angles)

    rotations, translations = walker.bone_transforms()
    turned_axes = rotate(turns[:, :, None], rotations.swapaxes(-1, -2))
    translations[..., FORWARD] -= tangents.distance[:, None]
    translations = rotate(turns, translations) + tangents.position[:, None]
    return np.ascontiguousarray(turned_axes.swapaxes(-1, -2)), np.ascontiguousarray(translations)
