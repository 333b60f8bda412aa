"""Gives a rasterised person their colours and their shading."""

from typing import Any

import numpy as np
from numpy import uint64
from numpy.typing import NDArray

from mupeg_bench.jit import jit
from mupeg_bench.masks.patch import Image
from mupeg_builders.simulator.common.exact import Floats, Ints, ordered_sum
from mupeg_builders.simulator.common.mesh import Mesh, face_normals, skin, vertex_normals
from mupeg_builders.simulator.common.skeleton import SIDEWAYS, UP
from mupeg_builders.simulator.rendering.raster import (
    MAJORITY,
    NO_TRIANGLE,
    SAMPLES,
    SAMPLES_PER_PIXEL,
    UNITS_PER_SAMPLE,
    Faces,
    Projection,
    Raster,
    coarse_raster_of,
    corners,
)
from mupeg_builders.simulator.rendering.textures import TEXELS_PER_METRE, TEXTURE_SIZE
from mupeg_builders.simulator.rendering.window import Window

TEXTURE_SHEAR = 0.5  # so that the front and the back of the body are not streaked from the side
TEXTURE_ORIGIN = 4  # metres: it keeps texture coordinates positive
# Rows and columns from a pixel, nearest first.
NEIGHBOURS = ((0, 0), (0, -1), (0, 1), (-1, 0), (1, 0), (-1, -1), (-1, 1), (1, -1), (1, 1))

# All that a sample needs to know of its triangle, side by side in memory.
FACET = np.dtype(
    [
        *((name, float) for name in ("ax", "ay", "bx", "by", "cx", "cy", "inverse_area")),
        ("light", float, 3),  # at each corner, as are the next three
        ("u", float, 3),  # texels across the texture
        ("v", float, 3),  # and down it
        ("inside_outer", float, 3),  # above 0 within the edge of the outer material
        ("inner", np.uint32),
        ("outer", np.uint32),
    ],
    align=True,
)
Facets = NDArray[np.void]


class Painter:
    """Paints one mesh, in any pose.

    Args:
        mesh: The dressed person.
        textures: One for each material.
        texture_points: Where each corner of each triangle lies on its texture, in metres.
        gains: The camera's, for each column of the frame and each colour.
    """

    def __init__(self, mesh: Mesh, textures: Floats, texture_points: Floats, gains: Floats) -> None:
        self._mesh = mesh
        self._texels = textures.ravel()
        self._gains = gains
        self._normals = vertex_normals(mesh.vertices, mesh.triangles)
        self._facets = _textured_facets(mesh, texture_points)

    def normals(self, rotations: Floats) -> Floats:
        """The way that each vertex faces, when the bones are turned thus."""
        unmoved = np.zeros(rotations.shape[:2])
        return skin(self._normals, *self._mesh.influences, rotations, unmoved)

    def paint(self, pixels: Image, raster: Raster, coverage: Image, light: Floats) -> None:
        """Draw over the window's `pixels` where there is `coverage`. `light` is each vertex's."""
        _place_facets(self._facets, raster.screen, raster.origin, self._mesh.triangles, light)
        sums = _sum_samples(raster.faces, coverage, self._facets, self._texels)
        gains = self._gains[raster.window.left : raster.window.right]
        _resolve(sums, coverage, gains, pixels)

    def cut_out(self, person: Projection, window: Window, coverage: Image, light: Floats) -> Image:
        """The window's colours times their opacity, and the opacity, from one sample a pixel."""
        raster = coarse_raster_of(person, self._mesh.triangles, window)
        _place_facets(self._facets, raster.screen, raster.origin, self._mesh.triangles, light)
        corner = (window.top % SAMPLES, window.left % SAMPLES)
        gains = self._gains[window.left : window.right]
        return _sample_once(raster.faces, corner, coverage, self._facets, self._texels, gains)


def mapped_from_the_side(mesh: Mesh) -> Floats:
    """Texture points without seams, for a person who is seen only from the side."""
    x, y, z = mesh.vertices.T
    in_metres = np.stack([x + TEXTURE_SHEAR * z + TEXTURE_ORIGIN, TEXTURE_ORIGIN - y], axis=1)
    return np.asarray(in_metres[mesh.triangles])


def mapped_all_round(mesh: Mesh) -> Floats:
    """Texture points that streak from no view: each triangle is mapped along its nearest axis."""
    facing = np.abs(face_normals(mesh.vertices, mesh.triangles)).argmax(axis=1)[:, None]
    x, y, z = np.moveaxis(mesh.vertices[mesh.triangles], -1, 0)
    across = np.where(facing == SIDEWAYS, x, z)
    up = np.where(facing == UP, x, y)
    return np.stack([TEXTURE_ORIGIN + across, TEXTURE_ORIGIN - up], axis=2)


def _textured_facets(mesh: Mesh, texture_points: Floats) -> Facets:
    """The parts of the facets that no pose changes. A triangle shows two materials at most."""
    coverage = mesh.coverage[mesh.triangles]  # (triangle, corner, material)
    layers = np.arange(coverage.shape[2])
    outer = ((coverage > 0).any(axis=1) * layers).max(axis=1)
    mostly_covered = ordered_sum(coverage.swapaxes(0, 1)) > 0

    facets = np.zeros(len(coverage), FACET)
    facets["outer"] = outer
    facets["inner"] = ((mostly_covered & (layers < outer[:, None])) * layers).max(axis=1)
    facets["inside_outer"] = coverage[np.arange(len(coverage)), :, outer]
    facets["u"], facets["v"] = np.moveaxis(TEXELS_PER_METRE * texture_points, -1, 0)
    return facets


@jit(error_model="numpy")
def _place_facets(
    facets: Facets, screen: Ints, origin: tuple[int, int], triangles: Ints, light: Floats
) -> None:
    for face in range(len(triangles)):
        ax, ay, bx, by, cx, cy = corners(screen, triangles, face)
        facet = facets[face]
        facet.ax, facet.ay = ax - origin[0], ay - origin[1]
        facet.bx, facet.by, facet.cx, facet.cy = bx, by, cx, cy
        facet.inverse_area = 1 / (cx * by - bx * cy)
        for corner in range(3):
            facet.light[corner] = light[uint64(triangles[face, corner])]


@jit(inline="always")
def _blend(weights: tuple[float, float, float], at_corners: Floats) -> float:
    return float(
        weights[0] * at_corners[0] + weights[1] * at_corners[1] + weights[2] * at_corners[2]
    )


@jit(error_model="numpy")
def _sum_samples(faces: Faces, coverage: Image, facets: Facets, texels: Floats) -> Floats:
    """The sum of the colours of each covered pixel's samples. Other pixels are left unset."""
    sums = np.empty((*coverage.shape, 3))
    for row in range(coverage.shape[0]):
        for column in range(coverage.shape[1]):
            if not coverage[row, column]:
                continue
            red, green, blue = 0.0, 0.0, 0.0
            for down in range(SAMPLES):
                for across in range(SAMPLES):
                    sample_row, sample_column = row * SAMPLES + down, column * SAMPLES + across
                    face = faces[row, column, SAMPLES * across + down]
                    if face != NO_TRIANGLE:
                        light, texel = _look_up(facets[uint64(face)], sample_row, sample_column)
                        red += light * texels[uint64(texel)]
                        green += light * texels[uint64(texel + 1)]
                        blue += light * texels[uint64(texel + 2)]
            sums[row, column, 0], sums[row, column, 1], sums[row, column, 2] = red, green, blue
    return sums


@jit(inline="always")
def _look_up(facet: Any, sample_row: int, sample_column: int) -> tuple[float, int]:
    """A sample's brightness, and where its texel's red lies in the flattened textures."""
    x = sample_column * UNITS_PER_SAMPLE - facet.ax
    y = sample_row * UNITS_PER_SAMPLE - facet.ay
    weight_b = (facet.cx * y - facet.cy * x) * facet.inverse_area
    weight_c = (facet.by * x - facet.bx * y) * facet.inverse_area
    weights = (1 - weight_b - weight_c, weight_b, weight_c)
    material = facet.outer if _blend(weights, facet.inside_outer) > 0 else facet.inner
    row = int(_blend(weights, facet.v)) % TEXTURE_SIZE
    column = int(_blend(weights, facet.u)) % TEXTURE_SIZE
    return _blend(weights, facet.light), 3 * (
        (material * TEXTURE_SIZE + row) * TEXTURE_SIZE + column
    )


@jit(error_model="numpy")
def _resolve(sums: Floats, coverage: Image, gains: Floats, pixels: Image) -> None:
    for row in range(coverage.shape[0]):
        for column in range(coverage.shape[1]):
            covered = np.int64(coverage[row, column])
            if not covered:
                continue
            averaged = covered if covered >= MAJORITY else SAMPLES_PER_PIXEL
            for channel in range(3):
                background = (averaged - covered) * pixels[row, column, channel]
                person = sums[row, column, channel] * gains[column, channel]
                value = (person + background) / averaged
                pixels[row, column, channel] = int(min(max(value, 0.0) + 0.5, 255.0))


@jit(error_model="numpy")
def _sample_once(
    faces: Faces,
    corner: tuple[int, int],
    coverage: Image,
    facets: Facets,
    texels: Floats,
    gains: Floats,
) -> Image:
    """`faces` is a coarse raster, and `corner` is the row and column at which the window begins.

    A pixel at the edge, whose middle sees no triangle, takes the colour of a neighbour.
    """
    cutout = np.zeros((*coverage.shape, 4), np.uint8)
    light, texel = 0.0, 0
    for row in range(coverage.shape[0]):
        for column in range(coverage.shape[1]):
            if not coverage[row, column]:
                continue
            for down, across in NEIGHBOURS:
                sample_row, sample_column = corner[0] + row + down, corner[1] + column + across
                face = _face_at(faces, sample_row, sample_column)
                if face != NO_TRIANGLE:
                    light, texel = _look_up(facets[uint64(face)], sample_row, sample_column)
                    break
            opacity = coverage[row, column] * (1 / SAMPLES_PER_PIXEL)
            for channel in range(3):
                value = light * texels[uint64(texel + channel)] * gains[column, channel]
                cutout[row, column, channel] = int(opacity * min(max(value, 0.0), 255.0) + 0.5)
            cutout[row, column, 3] = int(opacity * 255 + 0.5)
    return cutout


@jit(inline="always")
def _face_at(faces: Faces, row: int, column: int) -> int:
    if not (0 <= row < SAMPLES * faces.shape[0] and 0 <= column < SAMPLES * faces.shape[1]):
        return NO_TRIANGLE
    sample = SAMPLES * (column % SAMPLES) + row % SAMPLES
    return int(faces[uint64(row // SAMPLES), uint64(column // SAMPLES), uint64(sample)])
