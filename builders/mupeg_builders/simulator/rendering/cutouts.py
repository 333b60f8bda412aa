"""Renders an actor apart from their place: the masks, pixels and shadows that are composited."""

from collections.abc import Iterator, Sequence
from itertools import islice
from math import ceil
from typing import NamedTuple

import cv2
import numpy as np

from mupeg_bench.compositing.segmented_walk import NO_PIXELS
from mupeg_bench.masks.patch import NOBODY, Image, Patch
from mupeg_builders.simulator.actor import Actor
from mupeg_builders.simulator.common.exact import Floats, norm, smooth
from mupeg_builders.simulator.places.place import Place
from mupeg_builders.simulator.rendering.outline import Outline
from mupeg_builders.simulator.rendering.painter import Painter, mapped_all_round
from mupeg_builders.simulator.rendering.raster import (
    SAMPLES_PER_PIXEL,
    Projection,
    majority_mask,
    project,
)
from mupeg_builders.simulator.rendering.scenery import floor_distances, sunlit
from mupeg_builders.simulator.rendering.shadows import on_the_floor
from mupeg_builders.simulator.rendering.textures import softened
from mupeg_builders.simulator.rendering.window import Window
from mupeg_builders.simulator.world.lighting import Lighting
from mupeg_eval.errors import InputError

NEAREST = 0.2  # metres before the camera: nothing is clipped, so nothing may be behind it
BLUR_REACH = 2  # deviations
SHADE_SMOOTHING = 3  # passes over time, as a limb moves into the shade
FADING_FRAMES = 8


class Silhouette(NamedTuple):
    """An actor in one frame."""

    points: Floats  # the vertices, in the world
    projection: Projection
    window: Window  # with room for the blur
    coverage: Image | None  # of the window's pixels, unless it is empty

    def mask(self) -> Patch:
        """Cut to its box."""
        return NOBODY if self.coverage is None else majority_mask(self.coverage, self.window)


def silhouettes(place: Place, actor: Actor, outline: Outline) -> Iterator[Silhouette]:
    """One for each of the actor's poses."""
    camera = place.camera
    for pose in zip(actor.rotations, actor.translations, strict=True):
        points = actor.mesh.posed(*pose)
        projection = project(camera, points)
        if not projection.depths.min() > NEAREST:
            raise InputError("Someone walks into the camera, or behind it. Keep them further away.")
        window = _with_room(projection.bounds, place.blur, camera.size)
        coverage = None if window.empty else outline.coverage(projection.screen, window)
        yield Silhouette(points, projection, window, coverage)


class Colourist:
    """Gives an actor's silhouettes their pixels and their shadows.

    Args:
        place: Its things shade the actor, and its lens blurs them.
        actor: Who is painted.
        outline: That of the actor's mesh.
        lighting: The place's, at the scene's exposure.
        joints: The actor's keypoints in the world: (frame, keypoint, 3).
    """

    def __init__(
        self, place: Place, actor: Actor, outline: Outline, lighting: Lighting, joints: Floats
    ) -> None:
        self._place, self._outline, self._lighting = place, outline, lighting
        self._rotations = actor.rotations
        mesh, camera = actor.mesh, place.camera
        pixel = float(np.median(floor_distances(joints))) / (camera.focal_length * camera.size[0])
        textures, gains = softened(actor.textures, pixel), lighting.gains(camera.size[0])
        self._painter = Painter(mesh, textures, mapped_all_round(mesh), gains)
        # A vertex is in the sun when the joint nearest to it is.
        self._nearest_joints = norm(mesh.vertices[:, None] - actor.keypoints.points).argmin(axis=1)
        in_the_sun = sunlit(place, joints.reshape(-1, 3)).reshape(joints.shape[:2])
        self._sunlit = smooth(in_the_sun, SHADE_SMOOTHING)

    def pixels(self, frame: int, silhouette: Silhouette) -> Patch:
        """Red, green and blue, each times the opacity, and then the opacity."""
        _, projection, window, coverage = silhouette
        if coverage is None:
            return NO_PIXELS
        normals = self._painter.normals(self._rotations[frame])
        light = self._lighting.shade(normals, self._sunlit[frame].take(self._nearest_joints))
        cutout = self._painter.cut_out(projection, window, coverage, light)
        return self._blurred(cutout, window, self._place.blur)

    def shadow(self, silhouette: Silhouette) -> Patch:
        """How much of the direct light is kept from the floor, from 0 to 255."""
        camera, softness = self._place.camera, self._place.weather.softness
        points = on_the_floor(silhouette.points, self._lighting.towards_lamp)
        np.minimum(points[:, 2], -NEAREST, out=points[:, 2])
        projection = project(camera, points)
        window = _with_room(projection.bounds, softness, camera.size)
        if window.empty:
            return NOBODY
        coverage = self._outline.coverage(projection.screen, window)
        return self._blurred(coverage * (255 // SAMPLES_PER_PIXEL), window, softness)

    def _blurred(self, image: Image, window: Window, blur: float) -> Patch:
        width = self._place.camera.size[0]
        side = 2 * _reach(blur, width) + 1
        return Patch(window.left, window.top, cv2.GaussianBlur(image, (side, side), blur * width))


def faded_off_stage(shadows: Sequence[Patch], masks: Sequence[Patch]) -> list[Patch]:
    """A walk that begins or ends out of view may have its shadow in view, which must not jump."""
    faded = list(shadows)
    for frames in (range(len(masks)), reversed(range(len(masks)))):
        for step, frame in enumerate(islice(frames, FADING_FRAMES)):
            if masks[frame].width and not step:
                break
            fainter = faded[frame].data * (step / FADING_FRAMES)
            faded[frame] = faded[frame]._replace(data=fainter.astype(np.uint8))
    return faded


def _reach(blur: float, width: int) -> int:
    return ceil(BLUR_REACH * blur * width)


def _with_room(bounds: Window, blur: float, size: tuple[int, int]) -> Window:
    return bounds.grown(_reach(blur, size[0])).clipped(size)
