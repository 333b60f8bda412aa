"""Finds which triangle each sample of the picture sees.

Without `fastmath`, Numba neither reorders nor fuses floating-point operations, and whether a
triangle covers a sample is decided in whole numbers. A triangle's corners are called a, b and c.
Indices are made unsigned, since Numba tests each signed one for counting from the end.
"""

from typing import NamedTuple

import numpy as np
from numpy import uint64
from numpy.typing import NDArray

from mupeg_bench.jit import jit
from mupeg_bench.masks.patch import Image, Patch, crop_mask
from mupeg_builders.simulator.common.exact import Floats, Ints
from mupeg_builders.simulator.rendering.window import Window
from mupeg_builders.simulator.world.camera import Camera, Lens, project_point

SAMPLES = 3  # along each side of a pixel; odd, so that a majority is never tied
SAMPLES_PER_PIXEL = SAMPLES * SAMPLES
MAJORITY = SAMPLES_PER_PIXEL // 2 + 1
# Vertices are placed on the screen in whole units.
UNITS_PER_SAMPLE = 16
UNITS_PER_PIXEL = SAMPLES * UNITS_PER_SAMPLE
# Samples that are tested at once. LLVM turns a loop of 16 into vector instructions, but unrolls a
# shorter one into branches, which takes five times as long. A pixel's samples lie together in
# memory, column by column, so a block is a squat patch of the picture and suits small triangles.
BLOCK = 16
BLOCK_COLUMNS = BLOCK // SAMPLES
_BLOCK_X, _BLOCK_Y = np.multiply(np.divmod(np.arange(BLOCK), SAMPLES), float(UNITS_PER_SAMPLE))
NO_TRIANGLE = -1

Faces = NDArray[np.int32]


class Projection(NamedTuple):
    """Vertices on the screen."""

    screen: Ints  # (vertex, 2): x and y in units
    depths: Floats
    bounds: Window  # it may reach outside the frame


class Raster(NamedTuple):
    """What each sample of a window sees, by the pixel's row and column and then by sample."""

    window: Window
    screen: Ints
    depths: Floats  # infinite where there is no triangle
    faces: Faces

    @property
    def origin(self) -> tuple[int, int]:
        """The x and y of the top left sample, in units."""
        return first_sample(self.window)

    def coverage(self) -> Image:
        """How many of each pixel's samples see a triangle."""
        return _count_covered(self.faces)


def project(camera: Camera, points: Floats) -> Projection:
    """Where the camera sees these points, which must lie before it."""
    screen, depths, bounds = _project(points, *camera.lens, camera.size[0] * UNITS_PER_PIXEL)
    return Projection(screen, depths, Window(*bounds))


def raster_of(screen: Ints, depths: Floats, triangles: Ints, window: Window) -> Raster:
    """Rasterise a mesh in a window that is not empty."""
    shape = (*window.shape, SAMPLES_PER_PIXEL)
    nearest, faces = _rasterise(screen, depths, triangles, window.shape, first_sample(window))
    return Raster(window, screen, nearest[:-BLOCK].reshape(shape), faces[:-BLOCK].reshape(shape))


def coarse_raster_of(projection: Projection, triangles: Ints, window: Window) -> Raster:
    """A raster whose samples are the pixels of the frame, and which holds those of `window`."""
    left, top, right, bottom = window
    coarse = Window(left // SAMPLES, top // SAMPLES, -(-right // SAMPLES), -(-bottom // SAMPLES))
    screen = (projection.screen + SAMPLES // 2) // SAMPLES
    return raster_of(screen, projection.depths, triangles, coarse)


def first_sample(window: Window) -> tuple[int, int]:
    """The x and y of the window's top left sample, in units."""
    inset = UNITS_PER_SAMPLE // 2
    return window.left * UNITS_PER_PIXEL + inset, window.top * UNITS_PER_PIXEL + inset


def majority_mask(coverage: Image, window: Window) -> Patch:
    """The pixels that are mostly covered, cut to their box."""
    return crop_mask(coverage >= MAJORITY, window.left, window.top)


_project_point = jit(inline="always")(project_point)


@jit(error_model="numpy")
def _project(
    points: Floats,
    height: float,
    sine: float,
    cosine: float,
    focal_length: float,
    axis_row: float,
    units_across: int,
) -> tuple[Ints, Floats, tuple[int, int, int, int]]:
    lens = Lens(height, sine, cosine, focal_length, axis_row)
    screen = np.empty((len(points), 2), np.int64)
    depths = np.empty(len(points))
    left = top = np.iinfo(np.int64).max
    right = bottom = np.iinfo(np.int64).min
    for index in range(len(points)):
        across, down, depths[index] = _project_point(
            lens, points[index, 0], points[index, 1], points[index, 2]
        )
        x, y = int(np.rint(across * units_across)), int(np.rint(down * units_across))
        screen[index, 0], screen[index, 1] = x, y
        left, top, right, bottom = min(left, x), min(top, y), max(right, x), max(bottom, y)
    pixel = UNITS_PER_PIXEL
    return screen, depths, (left // pixel, top // pixel, right // pixel + 1, bottom // pixel + 1)


@jit(inline="always")
def corners(screen: Ints, triangles: Ints, face: int) -> tuple[int, int, int, int, int, int]:
    """The x and y of a, and then those of b and of c, measured from a."""
    a, b, c = uint64(triangles[face, 0]), uint64(triangles[face, 1]), uint64(triangles[face, 2])
    ax, ay = screen[a, 0], screen[a, 1]
    return ax, ay, screen[b, 0] - ax, screen[b, 1] - ay, screen[c, 0] - ax, screen[c, 1] - ay


@jit(inline="always")
def _samples_spanned(a: int, to_b: int, to_c: int, count: int) -> tuple[int, int]:
    """The start and stop of the samples between three coordinates, out of `count`."""
    start = -(-(a + min(0, to_b, to_c)) // UNITS_PER_SAMPLE)
    stop = (a + max(0, to_b, to_c)) // UNITS_PER_SAMPLE + 1
    return max(start, 0), min(stop, count)


@jit(inline="always")
def _worth_drawing(
    screen: Ints, triangles: Ints, shape: tuple[int, int], origin: tuple[int, int]
) -> NDArray[np.uint32]:
    """The triangles that face the camera and span a sample, found without a branch."""
    kept = np.empty(len(triangles), np.uint32)
    count = 0
    for face in range(len(triangles)):
        ax, ay, bx, by, cx, cy = corners(screen, triangles, face)
        first_column, end_column = _samples_spanned(ax - origin[0], bx, cx, shape[1])
        first_row, end_row = _samples_spanned(ay - origin[1], by, cy, shape[0])
        kept[uint64(count)] = face
        count += (cx * by > bx * cy) & (first_column < end_column) & (first_row < end_row)
    return kept[:count]


@jit(error_model="numpy")
def _rasterise(
    screen: Ints, depths: Floats, triangles: Ints, shape: tuple[int, int], origin: tuple[int, int]
) -> tuple[Floats, Faces]:
    """Each sample's nearest depth and triangle, flattened, and then a spare block of each."""
    rows, columns = SAMPLES * shape[0], SAMPLES * shape[1]
    nearest = np.full(rows * columns + BLOCK, np.inf)
    seen = np.full(rows * columns + BLOCK, NO_TRIANGLE, np.int32)
    for face in _worth_drawing(screen, triangles, (rows, columns), origin):
        ax, ay, bx, by, cx, cy = corners(screen, triangles, face)
        ax, ay = ax - origin[0], ay - origin[1]
        first_column, end_column = _samples_spanned(ax, bx, cx, columns)
        first_row, end_row = _samples_spanned(ay, by, cy, rows)
        area = float(cx * by - bx * cy)
        depth_a = depths[uint64(triangles[face, 0])]
        slope_b = (depths[uint64(triangles[face, 1])] - depth_a) / area
        slope_c = (depths[uint64(triangles[face, 2])] - depth_a) / area
        for column in range(first_column, end_column, BLOCK_COLUMNS):
            in_window = SAMPLES * (columns - column)  # further samples belong to the next row
            for row in range(first_row - first_row % SAMPLES, end_row, SAMPLES):
                x, y = column * UNITS_PER_SAMPLE - ax, row * UNITS_PER_SAMPLE - ay
                # Barycentric weights, times the area: whole numbers, which a float holds exactly.
                block_b, block_c = float(cx * y - cy * x), float(by * x - bx * y)
                for lane in range(BLOCK):
                    weight_b = block_b + (cx * _BLOCK_Y[lane] - cy * _BLOCK_X[lane])
                    weight_c = block_c + (by * _BLOCK_X[lane] - bx * _BLOCK_Y[lane])
                    inside = (weight_b >= 0) & (weight_c >= 0) & (weight_b + weight_c <= area)
                    depth = depth_a + weight_b * slope_b + weight_c * slope_c
                    sample = uint64(row * columns + SAMPLES * column) + uint64(lane)
                    old_depth, old_face = nearest[sample], seen[sample]
                    wins = inside & (depth < old_depth) & (lane < in_window)
                    nearest[sample] = depth if wins else old_depth
                    seen[sample] = np.int32(face) if wins else old_face
    return nearest, seen


@jit()
def _count_covered(faces: Faces) -> Image:
    coverage = np.empty(faces.shape[:2], np.uint8)
    counts, samples = coverage.ravel(), faces.ravel()
    for pixel in range(len(counts)):
        count = 0
        for sample in range(SAMPLES_PER_PIXEL):
            count += samples[uint64(SAMPLES_PER_PIXEL * pixel + sample)] != NO_TRIANGLE
        counts[pixel] = count
    return coverage
