"""Draws a posed mesh and its shadow over a set's backdrop, one frame at a time."""

import cv2
import numpy as np
from numpy import uint64

from mupeg_bench.compositing.segmented_walk import NO_PIXELS
from mupeg_bench.jit import jit
from mupeg_bench.masks.patch import NOBODY, Image, Patch
from mupeg_builders.simulator.common.exact import Floats
from mupeg_builders.simulator.common.mesh import Mesh
from mupeg_builders.simulator.common.skeleton import UP
from mupeg_builders.simulator.rendering.painter import Painter, mapped_from_the_side
from mupeg_builders.simulator.rendering.raster import (
    SAMPLES_PER_PIXEL,
    Projection,
    majority_mask,
    project,
    raster_of,
)
from mupeg_builders.simulator.rendering.shadows import on_the_floor
from mupeg_builders.simulator.rendering.window import Window
from mupeg_builders.simulator.world.camera import Camera
from mupeg_builders.simulator.world.lighting import Lighting

SHADOW_BLUR = 0.004  # deviation, in frame widths
SHADOW_DARKNESS = 1.3  # at the feet, against the lamp's share: they block other light too
SHADOW_HALF_HEIGHT = 0.7  # a part this high above the floor casts half as dark a shadow


class Renderer:
    """Films one mesh, in any pose, before one backdrop.

    A pixel in the mask takes nothing from the set, so it can be pasted elsewhere without a halo.
    """

    def __init__(
        self, mesh: Mesh, textures: Floats, lighting: Lighting, camera: Camera, backdrop: Image
    ) -> None:
        self._mesh = mesh
        self._lighting = lighting
        self._camera = camera
        self._backdrop = backdrop
        self._shadow_blur = SHADOW_BLUR * camera.size[0]
        self._blur_margin = int(3 * self._shadow_blur) + 1
        gains = lighting.gains(camera.size[0])
        self._painter = Painter(mesh, textures, mapped_from_the_side(mesh), gains)

    def render(self, rotations: Floats, translations: Floats) -> tuple[Patch, Patch]:
        """The pixels and the mask of the mesh, with its bones placed thus in the world."""
        points = self._mesh.posed(rotations, translations)
        person = project(self._camera, points)
        shadow = project(self._camera, on_the_floor(points, self._lighting.towards_lamp))
        window = person.bounds.joined(shadow.bounds).grown(self._blur_margin)
        window = window.clipped(self._camera.size)
        if window.empty:
            return NO_PIXELS, NOBODY
        pixels = Patch(window.left, window.top, self._backdrop[window.region].copy())
        floor = window._replace(top=max(shadow.bounds.top - self._blur_margin, 0))
        if not floor.empty:
            self._cast_shadow(pixels, floor, shadow, np.abs(points[:, UP]))
        return pixels, self._paint(pixels, person, rotations)

    def _cast_shadow(
        self, pixels: Patch, floor: Window, shadow: Projection, heights: Floats
    ) -> None:
        """Darken the floor, the more where the part that shades it is near it."""
        lowest = raster_of(shadow.screen, heights, self._mesh.triangles, floor).depths
        darkest = 255 * SHADOW_DARKNESS * self._lighting.direct_share
        darkness = _darkness(lowest, darkest)
        brightness = cv2.bitwise_not(cv2.GaussianBlur(darkness, (0, 0), self._shadow_blur))
        shaded = floor.part_of(pixels)
        cv2.multiply(shaded, cv2.cvtColor(brightness, cv2.COLOR_GRAY2RGB), shaded, scale=1 / 255)

    def _paint(self, pixels: Patch, person: Projection, rotations: Floats) -> Patch:
        """Draw the person over `pixels`, and return their mask."""
        window = person.bounds.clipped(self._camera.size)
        if window.empty:
            return NOBODY
        raster = raster_of(person.screen, person.depths, self._mesh.triangles, window)
        coverage = raster.coverage()
        light = self._lighting.shade(self._painter.normals(rotations))
        self._painter.paint(window.part_of(pixels), raster, coverage, light)
        return majority_mask(coverage, window)


@jit(error_model="numpy")
def _darkness(lowest: Floats, darkest: float) -> Image:
    """Each pixel's, given the height of the lowest part that shades each of its samples."""
    samples = (darkest * SHADOW_HALF_HEIGHT / (SHADOW_HALF_HEIGHT + lowest.ravel())).astype(
        np.uint8
    )
    darkness = np.empty(lowest.shape[0] * lowest.shape[1], np.uint8)
    for pixel in range(len(darkness)):
        total = SAMPLES_PER_PIXEL // 2  # rounds the mean
        for sample in range(SAMPLES_PER_PIXEL):
            total += samples[uint64(SAMPLES_PER_PIXEL * pixel + sample)]
        darkness[pixel] = total // SAMPLES_PER_PIXEL
    return darkness.reshape(lowest.shape[:2])
